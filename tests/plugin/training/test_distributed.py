import json

import pytest


def test_two_workers_report_what_one_process_measures(small_config, train_config, toy_data, run_allennlp):
    # The numbers of batches are odd: 1 in pretraining, 3 in fine-tuning and 3 in validation.
    extension = """{
        distributed: { cuda_devices: [-1, -1] },
        phases:: [super.phases[0] + { batch_size: 128 }, super.phases[1]],
        optimizer+:: { lr: 0.01 },
        validation_data_loader+: { batch_size: 50 },
    }"""
    folder = train_config(small_config("ours", 3, extension, **toy_data))
    history = json.loads((folder / "history.json").read_text())
    assert [row["phase"] for row in history] == ["pretraining"] * 3 + ["fine-tuning"] * 3
    assert (folder / "out_worker1.log").exists()

    run_allennlp("evaluate", folder / "model.tar.gz", toy_data["validation_data_path"], "--output-file", folder / "one")
    alone, together = (json.loads((folder / name).read_text()) for name in ("one", "metrics.json"))
    assert alone["gold"] == 121 and 0 < alone["f1"] < 1
    assert {name: together[f"best_validation_{name}"] for name in alone} == pytest.approx(alone, rel=1e-4)
