import json
import tarfile

import pytest

import weak_ner
from weak_ner.learning.run_folder import restore_config

SHORT = "{ phases:: [{ name: 'short', data: ['gold'], batch_size: 4, epochs: 2 }] }"


@pytest.fixture
def config(small_config, corpus_file):
    corpus = corpus_file("Ann/B-PER left/O Oslo/B-LOC", "in/O Rome/B-LOC")
    paths = {"train_data_path": {"gold": [corpus]}, "validation_data_path": corpus}
    return lambda extension="{}", **fields: small_config("best", 2, f"{SHORT} + {extension}", **paths | fields)


@pytest.mark.parametrize("field", ["vectors", "pretrained_encoder"])
def test_allennlp_train_archives_no_path_and_leaves_the_runs_own_config(
    field, config, save_tiny_bert, run_allennlp, tmp_path, monkeypatch
):
    at_exit = []
    monkeypatch.setattr("atexit.register", lambda *call: at_exit.append(call))
    (tmp_path / "vectors").write_text("Ann 1 2\n")
    save_tiny_bert(tmp_path / "pretrained_encoder")
    (tmp_path / "recipe.json").write_text(json.dumps(recipe := config(**{field: str(tmp_path / field)})))
    assert run_allennlp("train", tmp_path / "recipe.json", "-s", run := tmp_path / "run") is None
    with tarfile.open(run / "model.tar.gz") as members:
        contents = [members.extractfile(member).read() for member in members if member.isfile()]
    assert not any(tmp_path.name.encode() in content for content in contents)
    assert (restore_config, run) in at_exit
    restore_config(run)
    assert json.loads((run / "config.json").read_text()) == recipe
    facts = weak_ner.load(run / "model.tar.gz").model.settings.facts
    assert (facts["scores"]["gold"], facts["training"]["tokens"]) == (3, 5)


def test_the_temperature_is_a_setting_that_changes_only_confidences(config, train_config, weights_of):
    runs = [train_config(config(f"{{ schedule+:: {{ temperature: {value} }} }}")) for value in (1, 4)]
    assert weights_of(runs[0]) == weights_of(runs[1])
    sharp, soft = (weak_ner.load(run) for run in runs)
    for weights in (*sharp.model.network.tag_scores.parameters(), sharp.model.crf.transitions):
        weights.data /= 4
    text = "Ann left Oslo"
    assert soft.tag(text) == sharp.tag(text) != weak_ner.load(runs[0]).tag(text)


@pytest.mark.parametrize(
    "encoder",
    [
        "{ type: 'gru', hidden_size: 4, bidirectional: true }",
        "{ type: 'stacked_bidirectional_lstm', hidden_size: 4, num_layers: 1 }",
    ],
)
def test_a_stock_encoder_trains_and_loads(encoder, config, train_config, weights_of):
    run = train_config(config(f"{{ network+:: {{ encoder: {encoder} }} }}"))
    tagger = weak_ner.load(run / "model.tar.gz", "cpu")
    loaded = {f"core.{name}": value.numpy().tobytes() for name, value in tagger.model.state_dict().items()}
    assert loaded == weights_of(run)
    assert len(tagger.tag("Ann left Oslo")["tags"]) == 3


def test_a_run_with_only_allennlps_own_trainer_and_loader_gives_an_archive(config, run_allennlp, tmp_path):
    recipe = {key: config()[key] for key in ("model", "dataset_reader", "train_data_path")}
    recipe |= {"data_loader": {"batch_size": 2}, "trainer": {"optimizer": "adam", "num_epochs": 1}}
    recipe["trainer"]["run_confidence_checks"] = False
    (tmp_path / "recipe.json").write_text(json.dumps(recipe))
    assert run_allennlp("train", tmp_path / "recipe.json", "-s", tmp_path / "run") is None
    assert weak_ner.load(tmp_path / "run" / "model.tar.gz").types == ["LOC", "PER"]
