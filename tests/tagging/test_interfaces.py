"""Tagging and evaluating give the same results through Python, `weak-ner` and `allennlp`."""

import json
import shutil

import pytest

import weak_ner
from weak_ner.corpus.reading import read_corpus

INTERFACES = ["python", "weak-ner", "allennlp", "allennlp in batches", "allennlp's dataset reader"]


def read_json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.fixture(scope="module")
def tagger(archive):
    return weak_ner.load(archive)


@pytest.fixture(scope="module")
def sentences(fixtures):
    return [" ".join(sentence.tokens) for sentence in read_corpus(fixtures / "gold.conll")][:30]


@pytest.fixture
def tag(archive, tagger, run_weak_ner, run_allennlp, tmp_path):
    def tag(interface, inputs):
        if interface == "python":
            return [tagger.tag(one) if isinstance(one, str) else tagger.tag_tokens([one])[0] for one in inputs]
        source, out = tmp_path / "inputs.jsonl", tmp_path / "results.jsonl"
        records = ({"sentence" if isinstance(one, str) else "tokens": one} for one in inputs)
        source.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8")
        if interface == "weak-ner":
            assert run_weak_ner("tag", archive, source, "--out", out, "--workers", 1).exit_code == 0
        else:
            options = {"allennlp": [], "allennlp in batches": ["--batch-size", 16]}.get(
                interface, ["--use-dataset-reader"]
            )
            assert run_allennlp("predict", archive, source, "--output-file", out, *options) is None
        return read_json_lines(out)

    return tag


def names_in(result):
    return [(name["start"], name["end"], name["label"]) for name in result["entities"]]


@pytest.mark.parametrize("interface", INTERFACES)
def test_each_input_gets_its_result_whatever_its_neighbours(interface, tag, tagger, sentences):
    odd = [
        "",
        " \t",
        "Ann",
        "👩‍👩‍👧 🇧🇼",
        "ᚠᚢᚦ ᚨᚱ 東京 שלום",
        "<script>x</script> =1+1",
        "a\u2028b\nc\0",
        [],
        ["New York", ""],
    ]
    inputs = [*odd, *sentences, sentences[0].split()]
    results = tag(interface, inputs)
    assert len(results) == len(inputs)
    for given, result, alone in zip(inputs, results, tag("python", inputs), strict=True):
        text = given if isinstance(given, str) else " ".join(given)
        assert "".join("".join(result["words"]).split()) == "".join(text.split())
        assert len(result["tags"]) == len(result["words"])
        assert (result["tags"], names_in(result)) == (alone["tags"], names_in(alone))
        for name, same in zip(result["entities"], alone["entities"], strict=True):
            assert name["text"] == text[name["start"] : name["end"]]
            assert 0 < name["confidence"] == pytest.approx(same["confidence"], abs=2e-4)
    assert sum(len(result["entities"]) for result in results) >= 20


@pytest.mark.parametrize("interface", ["python", "weak-ner", "allennlp"])
def test_all_of_a_long_text_is_tagged(interface, tag, tagger, sentences):
    text = next(one for one in sentences if one.endswith(" .") and tagger.tag(one)["entities"])
    count = 100_000 // (len(text.split()) - 1) + 1
    document, unbroken = "\n\n".join(["😀"] + [text] * 300), text.replace(".", " ") * count
    by_sentence, in_one = tag(interface, [document, unbroken])
    own = names_in(tagger.tag(text))
    shifts = range(3, len(document), len(text) + 2)
    assert names_in(by_sentence) == [(start + shift, end + shift, kind) for shift in shifts for start, end, kind in own]
    assert len(in_one["words"]) > 100_000
    assert all(unbroken[name["start"] : name["end"]] == name["text"] for name in in_one["entities"])
    assert len(in_one["entities"]) > count // 2
    assert in_one["entities"][-1]["end"] > len(unbroken) - 3 * len(text)


def test_the_dataset_reader_takes_what_tag_does(archive, run_weak_ner, run_allennlp, sentences, fixtures, tmp_path):
    (text := tmp_path / "text.txt").write_text("\r\n\r\n".join(sentences), "utf-16")
    for source in (text, fixtures / "gold.conll"):
        run_weak_ner("tag", archive, source, "--out", tmp_path / "ours", "--force", "--workers", 1)
        run_allennlp("predict", archive, source, "--use-dataset-reader", "--output-file", tmp_path / "theirs")
        ours, theirs = (list(map(names_in, read_json_lines(tmp_path / name))) for name in ("ours", "theirs"))
        assert ours == theirs and any(ours)


@pytest.mark.parametrize("line", ["Ann sings", "[1]", '{"sentence": 3}', '{"tokens": [1]}', '{"word": "Ann"}'])
def test_predict_names_a_bad_line(line, archive, run_allennlp, tmp_path):
    (source := tmp_path / "inputs.jsonl").write_text('\ufeff{"sentence": "Ann"}\n' + line, "utf-8")
    assert run_allennlp("predict", archive, source).startswith("Error: input 2: ")


def test_evaluate_agrees_with_score_on_a_moved_archive(archive, run_weak_ner, run_allennlp, fixtures, tmp_path):
    moved, gold = shutil.copy(archive, tmp_path / "moved.tgz"), tmp_path / "gold.conll"
    gold.write_text((fixtures / "gold.conll").read_text("utf-8").rstrip() + "\n\nin O\nMay B-DATE\n", "utf-8")
    outputs = "--output-file", tmp_path / "scores", "--predictions-output-file", tmp_path / "batches"
    assert run_allennlp("evaluate", moved, gold, *outputs, "--batch-size", 32) is None
    scores = json.loads((tmp_path / "scores").read_text())
    assert (scores["gold-DATE"], scores["recall-DATE"]) == (1, 0)
    assert 0.5 < scores["f1"] < scores["f1-known-types"]

    run_weak_ner("tag", moved, gold, "--out", tmp_path / "tagged.jsonl", "--workers", 1)
    table = run_weak_ner("score", gold, tmp_path / "tagged.jsonl").stdout
    assert "DATE" in table
    assert all(f"{100 * scores[name]:.2f}" in table for name in ("precision", "recall", "f1", "f1-known-types"))
    batches, tagged = read_json_lines(tmp_path / "batches"), read_json_lines(tmp_path / "tagged.jsonl")
    evaluated = [pair for batch in batches for pair in zip(batch["batch"], batch["tags"], strict=True)]
    assert sorted(evaluated) == sorted((one["words"], one["tags"]) for one in tagged)


@pytest.mark.parametrize(
    "content, said", [("", "no sentences"), ("Ann B-PER\nsings\nwell O\n", "line 2"), (None, "no such file")]
)
def test_evaluate_names_a_bad_file(content, said, archive, run_allennlp, tmp_path):
    if content is not None:
        (tmp_path / "test.conll").write_text(content)
    message = run_allennlp("evaluate", archive, tmp_path / "test.conll")
    assert "test.conll" in message and said in message
