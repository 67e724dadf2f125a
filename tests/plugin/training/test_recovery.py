"""However a run is broken off, `--recover` ends with the weights of an unbroken one."""

import itertools
import json
import multiprocessing
import os
import resource
import signal
import tarfile
from functools import cache

import pytest
import torch

from weak_ner.learning.schedule import Schedule
from weak_ner.network.network_crf import NetworkCrf
from weak_ner.plugin.training import checkpointer


def on_call(number, owner, name, act):
    """Has `act` run before that call of `owner.name`."""
    original, calls = getattr(owner, name), itertools.count(1)

    def counted(*arguments, **options):
        if next(calls) == number:
            act(*arguments)
        return original(*arguments, **options)

    return lambda: setattr(owner, name, counted)


def kill(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def kill_while_writing(state, stream):
    stream.write(b"the start of a checkpoint")
    stream.flush()
    kill()


def press_ctrl_c(*_):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
    signal.raise_signal(signal.SIGINT)


def fill_disk(*_):
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))


@pytest.fixture(scope="module")
def train(run_weak_ner, small_config, toy_data, train_config, tmp_path_factory):
    """`weak-ner train` in a process of its own, on one thread. Gives its exit code and what it printed."""
    scratch = tmp_path_factory.mktemp("recovery")

    @cache
    def arguments(recipe):
        extension = "{ network+:: { encoder+: { hidden_size: 16 } } }"
        if recipe == "best":  # a checkpoint after every step
            extension += """ + {
                trainer+: { checkpointer+: { save_every_num_seconds: 0 } },
                phases:: [one + { epochs: 2, updates: null, batch_size: 32 } for one in super.phases],
            }"""
        (scratch / recipe).write_text(json.dumps(config := small_config(recipe, 3, extension, **toy_data)))
        train_config(config)  # loads the kernels, once for all the processes
        files = [(f"--{kind}", path) for kind, paths in toy_data["train_data_path"].items() for path in paths]
        return ["--recipe", scratch / recipe, "--dev", toy_data["validation_data_path"], *itertools.chain(*files)]

    def child(arguments, sabotage):
        torch.set_num_threads(1)
        checkpointer.MAX_SHARE_OF_TIME = float("inf")  # a checkpoint after every epoch
        sabotage()
        result = run_weak_ner("train", *arguments)
        (scratch / "output").write_text(result.output)
        os._exit(result.exit_code)

    def train(folder, recipe=None, sabotage=lambda: None, *more, wait=True):
        (scratch / "output").write_text("")
        given = ["--out", folder, *(arguments(recipe) if recipe else ["--recover"]), *more]
        process = multiprocessing.get_context("fork").Process(target=child, args=(given, sabotage))
        process.start()
        if not wait:
            return process
        process.join()
        return process.exitcode, (scratch / "output").read_text()

    return train


@pytest.fixture(scope="module")
def unbroken(train, weights_of, tmp_path_factory):
    @cache
    def weights(recipe):
        folder = tmp_path_factory.mktemp("unbroken")
        assert train(folder, recipe)[0] == 0
        return weights_of(folder)

    return weights


def after_epochs(count, act):
    """In the validation that ends the next epoch, so that all of that epoch's work is lost."""
    return on_call(count + 1, NetworkCrf, "decode", act)


@pytest.mark.parametrize(
    "recipe, sabotage, code, said, redone",
    [
        pytest.param("ours", after_epochs(0, kill), -9, "", 6, id="killed before any checkpoint"),
        pytest.param("ours", after_epochs(2, kill), -9, "", 4, id="killed in pretraining"),
        pytest.param("ours", after_epochs(3, kill), -9, "", 3, id="killed between the phases"),
        pytest.param("ours", after_epochs(5, kill), -9, "", 1, id="killed in fine-tuning"),
        pytest.param("ours", on_call(9, torch, "save", kill_while_writing), -9, "", 2, id="killed saving the trainer"),
        pytest.param("ours", on_call(10, torch, "save", kill_while_writing), -9, "", 2, id="killed saving the model"),
        pytest.param("ours", on_call(2, tarfile.TarFile, "add", kill), -9, "", 0, id="killed archiving"),
        pytest.param("ours", after_epochs(4, fill_disk), 1, "resume with --recover", 2, id="disk full"),
        pytest.param(
            "ours",
            on_call(1, tarfile.TarFile, "add", fill_disk),
            1,
            "resume with --recover",
            0,
            id="disk full archiving",
        ),
        pytest.param("ours", after_epochs(0, press_ctrl_c), 130, "--recover", 6, id="Ctrl-C at once"),
        pytest.param("ours", after_epochs(4, press_ctrl_c), 130, "--recover", 2, id="Ctrl-C"),
        pytest.param("dsner", after_epochs(2, kill), -9, "", 1, id="killed with the selector"),
    ],
)
def test_recovery(recipe, sabotage, code, said, redone, train, unbroken, weights_of, tmp_path):
    exit_code, output = train(tmp_path, recipe, sabotage)
    assert exit_code == code
    assert said in output and "Traceback" not in output
    assert not (tmp_path / "model.tar.gz").exists()
    exit_code, output = train(tmp_path)
    assert exit_code == 0, output
    assert output.count("  loss ") == redone
    assert weights_of(tmp_path) == unbroken(recipe)
    assert not [*tmp_path.glob("*_state_*"), *tmp_path.glob(".unfinished*")]


def test_the_default_recipe_recovers_within_any_epoch(train, unbroken, weights_of, tmp_path):
    """Each process is killed after five steps. An epoch has ten, or two in the gold phase."""
    recipe, outputs = "best", []
    while (ended := train(tmp_path, recipe, on_call(6, Schedule, "end_step", kill)))[0] == -9:
        recipe = None
        assert len(outputs := [*outputs, ended]) < 20, "the run makes no progress"
    assert ended[0] == 0 and len(outputs) > 5
    assert weights_of(tmp_path) == unbroken("best")


def test_a_full_disk_at_the_first_checkpoint_gives_no_advice_to_recover(train, tmp_path):
    code, output = train(tmp_path / "run", "ours", after_epochs(0, fill_disk))
    assert code == 1 and "Is the disk full? Make room, and start the run again." in output
    assert train(tmp_path / "run", "ours")[0] == 0


def test_a_folder_takes_one_run_at_a_time(train, run_weak_ner, run_allennlp, toy_data, tmp_path):
    stop = on_call(2, Schedule, "end_epoch", lambda *_: os.kill(os.getpid(), signal.SIGSTOP))
    first = train(tmp_path, "ours", stop, wait=False)
    try:
        os.waitid(os.P_PID, first.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        for options in (["--recover"], ["--force", "--gold", *toy_data["train_data_path"]["gold"]]):
            assert "another run is training" in run_weak_ner("train", "--out", tmp_path, *options).output
        assert "another run is training" in run_allennlp("train", tmp_path / "config.json", "-s", tmp_path, "--recover")
    finally:
        os.kill(first.pid, signal.SIGCONT)
        first.join()
    assert first.exitcode == 0


def test_a_replaced_model_outlives_a_failed_run(train, weights_of, tmp_path):
    train(folder := tmp_path / "run", "ours")
    earlier = (folder / "model.tar.gz").read_bytes()
    assert train(folder, "ours", after_epochs(0, press_ctrl_c), "--force")[0] == 130
    assert (folder / "model.tar.gz").read_bytes() == earlier
    assert "The earlier run is kept in" in train(folder, "ours", after_epochs(1, press_ctrl_c), "--force")[1]
    assert [path.read_bytes() for path in folder.glob("*/model.tar.gz")] == [earlier]
    assert train(folder)[0] == 0
    assert not [*folder.glob("earlier*")]


@pytest.mark.parametrize("changed", ["train.jsonl", "dev.jsonl"])
def test_a_run_whose_labels_have_changed_is_not_resumed(
    changed, corpus_file, small_config, train_config, run_weak_ner, run_allennlp
):
    corpus, dev = (corpus_file("Ann/B-PER met Bo", name=name) for name in ("train.jsonl", "dev.jsonl"))
    folder = train_config(small_config(train_data_path=corpus, validation_data_path=dev))  # keeps its checkpoint
    corpus_file("Ann met Bo/B-PER", name=changed)
    assert f"{changed} changed after" in run_weak_ner("train", "--out", folder, "--recover").output
    assert f"{changed} changed after" in run_allennlp("train", folder / "config.json", "-s", folder, "--recover")
    corpus_file("Ann/B-PER met Bo", name=changed)
    assert run_allennlp("train", folder / "config.json", "-s", folder, "--recover") is None


def test_an_unfinished_run_is_not_replaced_or_resumed_otherwise(train, tmp_path):
    train(tmp_path, "ours", after_epochs(1, kill))
    assert "holds an unfinished run. Pass --recover" in train(tmp_path, "ours")[1]
    assert "began with other options" in train(tmp_path, "dsner", lambda: None, "--recover")[1]
    assert train(tmp_path, "ours", lambda: None, "--recover")[0] == 0
    assert "has already finished" in train(tmp_path)[1]
