import json
from typing import NamedTuple

import pytest

from weak_ner.corpus.errors import InputError
from weak_ner.plugin.model import WeakTagger

FIRST = {"name": "first", "data": ["noisy"], "loss": "classifier", "batch_size": 55, "epochs": 9, "patience": 2}
SECOND = {"name": "second", "data": ["high_quality"], "batch_size": 30, "epochs": 9, "patience": 3}


class Seen(NamedTuple):
    steps: list  # each training batch's loss, size and the weights before it
    epochs: list  # the weights after each epoch
    history: list
    metrics: dict
    final: bytes


@pytest.fixture
def run(small_config, train_config, toy_data, weights_of, monkeypatch):
    """Trains through `phases`, with the dev F1 of each epoch dictated by `scores`."""

    def run(phases, scores=(), trainer="{}", **fields):
        steps, epochs, scores = [], [], iter(scores)
        forward, get_metrics = WeakTagger.forward, WeakTagger.get_metrics

        def watched(model, batch, **options):
            if model.training:
                steps.append(
                    (
                        options["loss"],
                        len(batch.lengths),
                        model.core.network.tag_scores.weight.detach().numpy().tobytes(),
                    )
                )
            return forward(model, batch, **options)

        def dictated(model, reset=False):
            if metrics := get_metrics(model, reset):
                epochs.append(model.core.network.tag_scores.weight.detach().numpy().tobytes())
                metrics["f1"] = next(scores)
            return metrics

        monkeypatch.setattr(WeakTagger, "forward", watched)
        monkeypatch.setattr(WeakTagger, "get_metrics", dictated)
        folder = train_config(
            small_config(extension=f"{{ phases:: {json.dumps(phases)}, trainer+: {trainer} }}", **toy_data | fields)
        )
        history, metrics = (json.loads((folder / name).read_text()) for name in ("history.json", "metrics.json"))
        return Seen(steps, epochs, history, metrics, weights_of(folder)["core.network.tag_scores.weight"])

    return run


def test_each_phase_has_its_own_data_loss_patience_and_best_epoch(run):
    seen = run([FIRST, SECOND], [0.5, 0.9, 0.8, 0.9] + [0.1, 0.3, 0.2, 0.2, 0.2])
    assert [row["phase"] for row in seen.history] == ["first"] * 4 + ["second"] * 5
    assert [step[:2] for step in seen.steps] == [("classifier", 55)] * 2 * 4 + [("crf", 30)] * 3 * 5
    assert len(set(seen.epochs)) == 9
    assert seen.steps[2 * 4][2] == seen.epochs[1]  # the second phase starts from the first one's best
    assert seen.final == seen.epochs[5]  # and the archive gets its best, although the first scored higher
    assert (seen.metrics["best_epoch"], seen.metrics["best_validation_f1"]) == (5, 0.3)


def test_patience_waits_until_the_model_begins_to_tag(run):
    seen = run([FIRST], [0, 0, 0, 0, 0.2, 0.1, 0.1])
    assert len(seen.history) == 7
    assert seen.final == seen.epochs[4]


def test_the_trainers_validation_metric_chooses_the_epoch(run):
    seen = run([SECOND | {"epochs": 3}], [0.9, 0.2, 0.5], "{ validation_metric: '-f1' }")
    assert seen.final == seen.epochs[1]


@pytest.mark.parametrize(
    "key, value",
    [("num_epochs", 20), ("patience", 2), ("learning_rate_scheduler", {"type": "exponential", "gamma": 0.5})],
)
def test_a_trainer_key_that_phases_would_ignore_is_refused(run, key, value):
    with pytest.raises(InputError, match=f"trainer.{key} has no effect"):
        run([FIRST], trainer=json.dumps({key: value}))


def test_an_empty_phase_is_skipped_with_a_message(run, toy_data, run_messages):
    seen = run([FIRST, SECOND | {"epochs": 1}], [0.5], train_data_path={"gold": toy_data["train_data_path"]["gold"]})
    assert [row["phase"] for row in seen.history] == ["second"]
    assert "Skipping the phase first: there is no noisy data." in run_messages


def test_a_recipe_with_no_phase_left_is_refused(run, toy_data):
    with pytest.raises(InputError, match="no phase of this recipe has any data"):
        run([FIRST], train_data_path={"gold": toy_data["train_data_path"]["gold"]})


def test_a_small_dev_file_neither_stops_a_phase_nor_picks_an_epoch(run, toy_data, run_messages):
    small = toy_data["train_data_path"]["gold"][0]
    seen = run([FIRST | {"epochs": 5}], [0.9, 0.4, 0.3, 0.2, 0.1], validation_data_path=small)
    assert len(seen.history) == 5
    assert seen.final == seen.epochs[-1]
    assert any("only 40 names" in message for message in run_messages)


def test_without_a_dev_file_every_epoch_runs(run):
    assert len(run([FIRST | {"epochs": 3}, SECOND | {"epochs": 4}], validation_data_path=None).history) == 7


@pytest.mark.parametrize(
    "change, named", [({"loss": "hinge"}, "hinge"), ({"data": ["silver"]}, "silver"), ({"epochs": 0}, "at least 1")]
)
def test_a_mistake_in_a_phase_is_named(run, change, named):
    with pytest.raises(InputError, match=named):
        run([FIRST | change])


@pytest.fixture
def run_messages(monkeypatch):
    """AllenNLP clears the root logger's handlers, among them pytest's."""
    messages = []
    monkeypatch.setattr("weak_ner.learning.schedule.logger.info", messages.append)
    monkeypatch.setattr("weak_ner.learning.checks.logger.info", messages.append)
    return messages
