import numpy as np
import pytest
import torch

import weak_ner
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


def test_the_average_lags_by_its_share_of_the_steps_and_restarts():
    weight = torch.zeros(1)
    average = WeightAverage([("weight", weight)], share=0.25)
    for _ in range(4000):
        weight += 1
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
