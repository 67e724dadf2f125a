import itertools
import json
import re
import tarfile

import numpy as np
import pytest
import torch

import weak_ner
from weak_ner.learning import progress
from weak_ner.learning.edits.contract import MaskEdit
from weak_ner.learning.phase import Phase
from weak_ner.plugin.training.weight_average import WeightAverage


@pytest.mark.parametrize("sentences, expected", [(32, (30, 2)), (3200, (10, 32)), (1_000_000, (3, 32))])
def test_a_phase_fits_its_length_to_the_corpus(sentences, expected):
    assert Phase("p", ["weak"], 30, 32, updates=1000, min_epochs=3).size(sentences) == expected


@pytest.mark.parametrize("weak, repeats", [(0, 1), (6, 3), (1000, 8)])
def test_gold_is_repeated_towards_its_share(weak, repeats):
    gold = np.arange(2 + weak) < 2
    chosen = Phase("p", ["gold", "weak"], 1, 1, gold_share=0.5).sentences(
        {"gold": gold, "weak": ~gold}, np.ones(len(gold)), 1, 0
    )
    assert np.bincount(chosen).tolist() == [repeats] * 2 + [1] * weak


def test_the_epochs_of_a_bounded_phase_go_round_the_weak_data_and_keep_the_gold():
    gold, phase = np.arange(1010) < 10, Phase("p", ["gold", "weak"], 4, 1, max_epoch_tokens=2500)
    epochs = [phase.sentences({"gold": gold, "weak": ~gold}, np.full(1010, 10), 1, epoch) for epoch in range(4)]
    assert [len(sentences) for sentences in epochs] == [260] * 4
    assert np.bincount(np.concatenate(epochs)).tolist() == [4] * 10 + [1] * 1000
    assert epochs[0].max() > 900  # and not the corpus's start


def test_the_default_recipes_work_stops_growing_with_the_corpus(small_config):
    def tokens(sentences):
        total, lengths, gold = 0, np.full(sentences, 100), np.arange(sentences) % 2 == 0
        for settings in small_config("best", 30)["trainer"]["callbacks"][0]["phases"]:
            phase = Phase(**settings | {"unknown": None, "revisions": []})
            chosen = phase.sentences({"gold": gold, "weak": ~gold}, lengths, 1, 0)
            total += lengths[chosen].sum() * phase.size(len(chosen))[0]
        return total

    assert tokens(1_000_000) == tokens(100_000)


def test_progress_lines_foretell_the_whole_run(small_config, train_config, corpus_file, monkeypatch):
    lines, clock = [], itertools.count(step=10)  # each step takes 10 s
    monkeypatch.setattr(progress, "monotonic", lambda: next(clock))
    monkeypatch.setattr(progress.logger, "info", lines.append)
    phases = [{"name": name, "data": ["weak"], "batch_size": 1, "epochs": 2} for name in "ab"]
    paths = {"train_data_path": corpus_file(*["Ann/B-PER sings"] * 5), "validation_data_path": None}
    train_config(small_config(extension=f"{{ phases:: {json.dumps(phases)} }}", **paths))
    assert lines[0] == "  a   1/2  batch 2. The whole run will take about 3 min more."
    assert [re.search("about (.*) more", line)[1] for line in lines[-4:]] == ["90 s", "60 s", "30 s", "0 s"]


@MaskEdit.register("counting", exist_ok=True)
class Counting(MaskEdit):
    def prepare(self, run):
        self.corpus = run.corpus
        run.once("count", lambda: run.reports.setdefault("computed", []).append(np.int64(run.seed)))

    def __call__(self, training, random):
        assert (self.corpus.word_ids[training.batch.places] == training.batch.word_ids).all()


def test_phases_share_an_edits_work_and_the_archive_gets_its_report(small_config, train_config, toy_data):
    extension = "{ phases:: [one + { revisions: [{ type: 'counting' }] } for one in super.phases] }"
    folder = train_config(small_config("ours", 1, extension, seed=5, **toy_data))
    with tarfile.open(folder / "model.tar.gz") as archive:
        assert json.load(archive.extractfile("reports.json"))["computed"] == [5]


def test_the_average_lags_by_its_share_of_the_steps_and_restarts():
    weight = torch.zeros(1, requires_grad=True)
    average = WeightAverage([("weight", weight)], share=0.25)
    for _ in range(4000):
        weight.data += 1
        average.apply()
    average.assign_average_value()
    assert weight.item() == pytest.approx(4000 / 1.25, rel=0.01)
    average.restore()
    average.restart()
    average.assign_average_value()
    assert weight.item() == 4000


def test_temperature_lowers_confidence_and_keeps_the_tags(small_config, train_config, toy_data):
    extensions = (f"{{ schedule:: {{ temperature: {value} }}, optimizer+:: {{ lr: 0.01 }} }}" for value in (1, 3))
    folders = [train_config(small_config("bilstm_crf", 12, extension, **toy_data)) for extension in extensions]
    sure, cooled = (weak_ner.load(folder).tag("we met N3 .") for folder in folders)
    assert cooled["tags"] == sure["tags"]
    assert cooled["entities"][0]["confidence"] < sure["entities"][0]["confidence"]
