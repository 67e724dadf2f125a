import gc
import inspect
import json
import logging
import os
import pickle
import subprocess
import sys

import pytest

import weak_ner

TEXTS = ["we ate rice for $4 today", "we ate well and left", "they like beans a lot"] * 60
GOLD = [{"tokens": ["we", "ate", "kale", "for", "$", "9"], "tags": ["O", "O", "B-FOOD", "O", "B-PRICE", "I-PRICE"]}]


def test_from_lists_in_memory_to_an_exported_package(tmp_path):
    rules, before = [{"label": "PRICE", "regex": r"\$ ?\d+"}], (dict(os.environ), logging.getLogger().handlers[:])
    corpus = weak_ner.label(TEXTS, dictionary={"FOOD": ["rice", "beans", "kale"]}, rules=rules)
    assert next(iter(corpus)).tags == ["?", "?", "B-FOOD", "?", "B-PRICE", "I-PRICE", "?"] and "rice (60)" in repr(
        corpus
    )
    tagger = weak_ner.train(corpus, out=tmp_path / "run", carry_lists=True)
    assert before[1] == logging.getLogger().handlers and os.environ.get("TQDM_DISABLE") == before[0].get("TQDM_DISABLE")
    assert weak_ner.score(GOLD, tagger).f1 == 1
    nothing = [GOLD[0] | {"tags": ["O"] * 6}]
    assert weak_ner.score(GOLD, nothing, tagger).won == {("kale", "FOOD"): 1, ("$ 9", "PRICE"): 1}

    result = tagger.tag("<img> we ate rice")
    assert json.loads(json.dumps(result)) == result == pickle.loads(pickle.dumps(result))
    assert "&lt;" in result._repr_html_() and "<img" not in result._repr_html_()
    assert "rice <small><b>FOOD" in tagger.tag(TEXTS)._repr_html_()
    weak_ner.export(tmp_path / "run", tmp_path / "package", "menu")
    program = "import menu; print(menu.load().tag('we ate kale')['tags'][2])"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path / "package", text=True) == "B-FOOD\n"
    path = corpus.path
    del corpus
    gc.collect()
    assert not path.parent.exists()


def test_paths_give_what_the_command_gives(fixtures, run_weak_ner, tmp_path):
    text, lists = fixtures / "names" / "text.txt", fixtures / "names" / "lists"
    run_weak_ner("label", text, "--dictionary", lists, "--out", tmp_path / "command.jsonl")
    weak_ner.label([str(text)], tmp_path / "python.jsonl", dictionary=lists)
    assert (tmp_path / "python.jsonl").read_bytes() == (tmp_path / "command.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("texts", "said"), [(["a", None], r"texts\[1\]"), ({"a": 1}, "a list of texts"), ([], "no text")]
)
def test_wrong_data_is_named(texts, said):
    with pytest.raises(weak_ner.InputError, match=said):
        weak_ner.label(texts, dictionary={"X": ["a"]})


def test_a_corpus_lasts_while_it_is_read():
    assert [sentence.tags for sentence in weak_ner.label(["rice now"], dictionary={"X": ["rice"]})] == [["B-X", "?"]]


def test_public_signatures_can_be_inspected_though_their_types_are_imported_late():
    from weak_ner.tagging.tagger import Tagger

    functions = [getattr(weak_ner, name) for name in weak_ner.__all__ if name.islower()]
    for function in (*functions, Tagger.tag, Tagger.tag_tokens, Tagger.tag_inputs):
        assert inspect.signature(function).parameters
