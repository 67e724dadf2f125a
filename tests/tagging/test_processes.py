"""A tagger leaves its host as it was, and gives the same results in other processes."""

import copy
import json
import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import weak_ner

SAMPLES = Path(__file__).parent / "samples"
HOST = """
import builtins, gc, json, logging, multiprocessing, random, sys
import numpy, torch, weak_ner

def state():
    randoms = torch.get_rng_state().tolist(), numpy.random.get_state()[1].tolist(), random.getstate()
    hooks = builtins.__import__, logging.getLoggerClass(), logging.root.handlers[:], sys.excepthook
    return randoms, hooks, gc.isenabled(), gc.get_freeze_count(), torch.get_num_threads(), torch.is_grad_enabled()

if __name__ == "__main__":
    import spacy
    from weak_ner.cli.main import main

    archive, encoder, path = sys.argv[1:]
    torch.set_num_threads(2)  # as by default on any machine with several cores
    texts, before, found = open(path, encoding="utf-8").read().splitlines()[:60], state(), {}
    tagger, bert = weak_ner.load(archive, "cpu"), weak_ner.load(encoder, "cpu")
    (nlp := spacy.blank("xx")).add_pipe("weak_ner", config={"model": archive})
    tagger.tag(texts * 20), torch.ones(1 << 20).exp()  # OpenMP's threads are now running
    ents = lambda docs: [[(name.start_char, name.end_char, name.label_) for name in doc.ents] for doc in docs]
    expected = list(map(tagger.tag, texts)), list(map(bert.tag, texts[:8])), ents(nlp.pipe(texts))
    main(["tag", archive, path, "--out", "tagged.jsonl", "--workers", "1"], standalone_mode=False)
    found["host"] = state() == before and "allennlp" not in sys.modules
    found["names"] = sum(map(len, expected[2])) > 5
    with multiprocessing.get_context("fork").Pool(2) as pool:
        found["fork"] = (pool.map(tagger.tag, texts), pool.map(bert.tag, texts[:8])) == expected[:2]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        found["spawn"] = pool.map(tagger.tag, texts) == expected[0]
    found["spacy"] = ents(nlp.pipe(texts, n_process=2, batch_size=10)) == expected[2]
    found["parent"] = list(map(tagger.tag, texts)) == expected[0]
    print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def found(archive, fixtures, tmp_path_factory):
    (folder := tmp_path_factory.mktemp("host")).joinpath("host.py").write_text(HOST)
    command = [sys.executable, "host.py", archive, SAMPLES / "format-1-encoder.tar.gz", fixtures / "text.txt"]
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, start_new_session=True) as host:
        try:
            return json.loads(host.communicate(timeout=600)[0].splitlines()[-1])
        except subprocess.TimeoutExpired:
            os.killpg(host.pid, signal.SIGKILL)
            raise


def test_loading_and_tagging_import_no_allennlp_and_change_nothing_in_the_host(found):
    assert found["host"]


@pytest.mark.parametrize("way", ["fork", "spawn", "spacy", "parent"])
def test_workers_give_what_one_process_does_after_it_has_run_on_threads(found, way):
    assert found["names"] and found[way]


@pytest.mark.parametrize("kind", ["", "-characters", "-encoder"])
def test_moved_and_copied_weights_give_the_same(kind):
    tagger, texts = weak_ner.load(SAMPLES / f"format-1{kind}.tar.gz", "cpu"), ["Ann Lee left Oslo", "王明去上海"]
    expected = tagger.tag(texts[0]), tagger.tag(texts)
    for weights in tagger.model.parameters():  # as PyTorch moves them, but what is left behind is sure to be spoilt
        left, weights.data = weights.data, weights.data.clone()
        left.zero_()
    tagger.model.share_memory()
    for one in (tagger, pickle.loads(pickle.dumps(tagger)), copy.deepcopy(tagger)):
        assert (one.tag(texts[0]), one.tag(texts)) == expected
