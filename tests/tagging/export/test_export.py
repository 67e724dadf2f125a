import importlib
import itertools
import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import weak_ner
from weak_ner.corpus.errors import InputError
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.network.batch import Batch
from weak_ner.network.network_crf import NetworkCrf
from weak_ner.network.settings import Settings
from weak_ner.tagging.export.folder import whole_folder
from weak_ner.tagging.export.hugging_face import write_classifier
from weak_ner.tagging.export.package import write_package
from weak_ner.tagging.tagger import Tagger

TEXTS = ["Ann Lee left St. Louis. In Rome we met O'Brien!", "", "Bo", "我们在北京见 😀", "we met " * 600 + "Ann"]
WORDS = ["we", "met", "Ann", "Lee", "left", "北", "京"]
BY_WORD = {"words": {"type": "words", "dim": 8, "pretrained_words": ["Rome"]}, "c": {"type": "character_cnn"}}
BILSTM = {"type": "bilstm", "hidden_size": 8}
NUMBERS = itertools.count()


def random_model(embedders, **settings):
    torch.manual_seed(0)
    model = NetworkCrf(Settings(["LOC", "PER"], WORDS, embedders, **settings))
    model.observe(batch for _, batch in Batch.all_of([WORDS] * 2, 2))
    for name, weights in model.named_parameters():
        if "embedders.transformer" not in name:
            weights.data.normal_(0, 0.5)
    model.network.tag_scores.bias.data[0] = -3  # so that it finds names
    model.use_kernels(False)
    return model.eval()


@pytest.fixture(scope="module")
def encoder(tmp_path_factory, save_tiny_bert):
    folder = save_tiny_bert(tmp_path_factory.mktemp("bert"))
    return random_model({"transformer": {"type": "transformer", "pretrained_file": str(folder)}}, temperature=2)


@pytest.fixture
def exported(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def export(model, int8=False):
        write_package(model, tmp_path, name := f"tagger_{next(NUMBERS)}", int8)
        importlib.invalidate_caches()
        return importlib.import_module(name).load(threads=1)

    return export


def assert_alike(found, expected):
    assert any(result["entities"] for result in expected)
    near = [
        result | {"entities": [pytest.approx(entity, abs=2e-4) for entity in result["entities"]]} for result in expected
    ]
    assert found == near


def assert_no_path(folder, *paths):
    for file in (file for file in folder.rglob("*") if file.is_file() and file.suffix != ".pyc"):
        for path in (*paths, Path(weak_ner.__file__).parent, sys.prefix):
            assert str(path).encode() not in file.read_bytes(), file


@pytest.mark.parametrize(
    ("embedders", "settings"),
    [
        (BY_WORD, {"encoder": BILSTM, "tokenizer": Tokenizer().fitted_to([["O'Brien", "St.", "Louis"]])}),
        (
            {"words": {"type": "words"}, "bigrams": {"type": "bigrams", "size": 9}},
            {"encoder": BILSTM, "tokenizer": Tokenizer("zh"), "decoding": "mbr", "temperature": 2},
        ),
        (BY_WORD, {"encoder": {"type": "gru", "hidden_size": 6, "num_layers": 2}}),
        (BY_WORD, {"encoder": {"type": "convolutions", "hidden_size": 8, "layers": 2}}),
        (BY_WORD, {"encoder": {"type": "pytorch_transformer", "num_layers": 1, "num_attention_heads": 2}}),
        (BY_WORD, {"feedforward": {"num_layers": 1, "hidden_dims": 4, "activations": "tanh"}}),
    ],
)
def test_each_kind_of_network_tags_as_before(exported, embedders, settings):
    model = random_model(embedders, **settings)
    assert_alike(exported(model).tag(TEXTS), Tagger(model).tag(TEXTS))


def test_an_encoder_tags_as_before_and_in_integers_nearly_so(exported, encoder, tmp_path, tmp_path_factory):
    expected = Tagger(encoder).tag(TEXTS)
    assert_alike(exported(encoder).tag(TEXTS), expected)
    rounded = exported(encoder, int8=True)
    found = rounded.tag(TEXTS)
    tags = [[tag for result in results for tag in result["tags"]] for results in (found, expected)]
    assert found != expected and sum(map(str.__eq__, *tags, strict=True)) > 0.9 * len(tags[0])
    assert_alike([rounded.tag(text) for text in TEXTS], found)
    assert_no_path(tmp_path, tmp_path_factory.getbasetemp())


def test_a_format_1_archive_and_a_pickled_tagger(exported):
    tagger = weak_ner.load(Path(__file__).parents[1] / "samples" / "format-1.tar.gz")
    expected = tagger.tag(TEXTS)
    assert_alike(pickle.loads(pickle.dumps(exported(tagger.model))).tag(TEXTS), expected)


def test_the_command_writes_a_package_that_needs_only_what_it_declares(run_weak_ner, archive, fixtures, tmp_path):
    out = tmp_path / "out"
    result = run_weak_ner("export", archive, "--out", out, "--name", "my_tagger")
    assert result.exit_code == 0, result.output
    sentences = [sentence.tokens for sentence in read_corpus(fixtures / "corpus" / "dev.jsonl")]
    script = """if True:
        import json, multiprocessing, os, sys
        sys.modules.update(dict.fromkeys(["weak_ner", "torch", "spacy", "numba", "allennlp", "onnx", "orjson"]))
        import my_tagger
        tagger, sentences = my_tagger.load(threads=2), json.load(sys.stdin)
        tag = lambda: tagger.tag_tokens(sentences)
        results = tag()
        (child := multiprocessing.get_context("fork").Process(target=lambda: sys.exit(tag() != results))).start()
        child.join()
        assert child.exitcode == 0 and os.environ["ORT_DISABLE_TELEMETRY"]
        print(json.dumps(results))"""
    found = subprocess.check_output([sys.executable, "-c", script], input=json.dumps(sentences).encode(), cwd=out)
    assert_alike(json.loads(found), weak_ner.load(archive).tag_tokens(sentences))
    imported = {
        line.split()[1].partition(".")[0]
        for file in out.rglob("*.py")
        for line in file.read_text().splitlines()
        if line.startswith(("import ", "from ")) and not line.startswith("from . ")
    }
    assert all(f'"{name}' in (out / "pyproject.toml").read_text() for name in imported - sys.stdlib_module_names)
    assert "| All | " in (out / "README.md").read_text()
    assert_no_path(out, archive.parent, fixtures, tmp_path)
    assert "--force" in run_weak_ner("export", archive, "--out", out, "--name", "my_tagger").output


@pytest.mark.parametrize("name", ["my-tagger", "2x", "class", "json", "numpy", "../x", "é", "x_"])
def test_a_bad_name_is_refused(run_weak_ner, tmp_path, name):
    result = run_weak_ner("export", "model.tar.gz", "--out", tmp_path / "out", "--name", name)
    assert result.exit_code == 1 and "my_tagger" in result.output and not any(tmp_path.iterdir())


def test_the_card_lists_the_sources(exported, tmp_path):
    sources = {"lists/towns.txt": {"LOC": {"labels": 1200, "missed": 0.4, "wrong": 0.05}}}
    exported(random_model(BY_WORD, facts={"sources": sources}))
    assert "| towns.txt | LOC | 1,200 | 40.0% | 5.0% |" in (tmp_path / "README.md").read_text()


def test_transformers_loads_an_encoder_without_its_crf(encoder, tmp_path, tmp_path_factory):
    from transformers import pipeline

    write_classifier(encoder, tmp_path, "tagger")
    assert_no_path(tmp_path, tmp_path_factory.getbasetemp())
    words = ["Ann", "Lee", "left", "Rome"]
    pieces = pipeline("token-classification", str(tmp_path), ignore_labels=[])(" ".join(words))
    best = encoder.emissions(next(Batch.all_of([words], 1))[1])[0].argmax(dim=1)
    assert [one["entity"] for one in pieces if "#" not in one["word"]] == [encoder.tag_set.tags[tag] for tag in best]
    long = pipeline("token-classification", str(tmp_path), aggregation_strategy="first", stride=8, ignore_labels=[])
    assert long(text := "we met " * 40 + "Ann")[-1]["end"] == len(text)
    with pytest.raises(InputError, match="--to package"):
        write_classifier(random_model(BY_WORD), tmp_path, "tagger")


def test_a_folder_is_replaced_whole_and_keeps_the_users_files(tmp_path):
    def write(*names, fail=False):
        with whole_folder(tmp_path / "out") as folder:
            for name in names:
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_text("exported")
            if fail:
                raise OSError("the disk is full")

    def left():
        return sorted(str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.name != ".exported-files")

    with pytest.raises(OSError):
        write("old/a", fail=True)
    assert left() == []
    write("old/a")
    (tmp_path / "out" / "notes").write_text("mine")
    with pytest.raises(OSError):
        write("new/a", fail=True)
    with pytest.raises(InputError, match="would be lost"):
        write("notes")
    assert left() == ["out", "out/notes", "out/old", "out/old/a"]
    write("new/a")
    assert left() == ["out", "out/new", "out/new/a", "out/notes"]
