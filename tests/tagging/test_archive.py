import io
import json
import tarfile
from pathlib import Path

import pytest

import weak_ner
from weak_ner.corpus.errors import InputError
from weak_ner.tagging import archive as archives
from weak_ner.tagging.archive import ARCHIVE_FORMAT, SETTINGS

SAMPLES = Path(__file__).parent / "samples"
SAMPLE = SAMPLES / f"format-{ARCHIVE_FORMAT}.tar.gz"
OLD_SAMPLE = SAMPLES / "format-1.tar.gz"
FOUND = {name: texts for path in SAMPLES.glob("*.json") for name, texts in json.loads(path.read_bytes()).items()}


def members_of(path):
    with tarfile.open(path) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}


def pack(path, members):
    """A member given as a string is a link."""
    with tarfile.open(path, "w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


def edited(sample, member, edit, path):
    members = members_of(sample)
    edit(content := json.loads(members[member]))
    return pack(path, members | {member: json.dumps(content).encode()})


@pytest.mark.parametrize("kind", ["", "-characters", "-encoder"])
@pytest.mark.parametrize("version", range(1, ARCHIVE_FORMAT + 1))
def test_a_stored_archive_finds_what_the_release_that_wrote_it_did(version, kind):
    found = FOUND[sample := f"format-{version}{kind}.tar.gz"]
    assert sum(map(len, found.values())) >= 4
    for result, names in zip(weak_ner.load(SAMPLES / sample, "cpu").tag(list(found)), found.values(), strict=True):
        assert [list(name.values()) for name in result["entities"]] == [pytest.approx(one, abs=2e-3) for one in names]


@pytest.mark.parametrize("sample", [OLD_SAMPLE, SAMPLE])
def test_allennlp_evaluates_and_predicts_with_each_format(sample, corpus_file, run_allennlp, tmp_path):
    corpus, out = corpus_file("Ann/B-PER Lee/I-PER left/O Oslo/B-LOC"), tmp_path / "out.json"
    assert run_allennlp("evaluate", sample, corpus, "--output-file", out) is None
    assert json.loads(out.read_text())["f1"] == 1
    assert run_allennlp("predict", sample, corpus, "--output-file", out) is None
    assert json.loads(out.read_text()) == weak_ner.load(sample).tag("Ann Lee left Oslo")


def test_an_archive_opens_with_training_keys_that_are_gone(corpus_file, run_allennlp, tmp_path):
    unknown = {"unknown": {"type": "evidence", "balance": False, "min_reach": 0}}
    path = edited(OLD_SAMPLE, "config.json", lambda old: old["dataset_reader"].update(unknown), tmp_path / "old.tgz")
    assert run_allennlp("evaluate", path, corpus_file("Ann/B-PER")) is None


def test_a_newer_format_is_refused_by_name(tmp_path, corpus_file, run_weak_ner, run_allennlp):
    newer = {"format": ARCHIVE_FORMAT + 1, "a_later_option": True}
    path, corpus = edited(SAMPLE, SETTINGS, lambda old: old.update(newer), tmp_path / "new.tgz"), corpus_file("a/O")
    said = f"cannot be loaded: it is in archive format {newer['format']}, and this release reads up to {ARCHIVE_FORMAT}"
    assert f"new.tgz {said}" in run_weak_ner("tag", path, corpus).output
    assert said in run_allennlp("evaluate", path, corpus)
    assert said in run_allennlp("predict", path, corpus)


@pytest.mark.parametrize("sample, member", [(OLD_SAMPLE, "config.json"), (SAMPLE, SETTINGS)])
@pytest.mark.parametrize("place", ["encoder", "inside an encoder", "embedder", "activation"])
def test_an_archive_cannot_name_a_class(sample, member, place, tmp_path):
    part = {"type": "logging.FileHandler", "filename": str(tmp_path / "made")}
    change = {
        "encoder": {"encoder": part},
        "inside an encoder": {"encoder": {"type": "compose", "encoders": [part]}},
        "embedder": {"embedders": {"words": part}},
        "activation": {"feedforward": {"num_layers": 1, "hidden_dims": 2, "activations": part}},
    }[place]
    path = edited(sample, member, lambda old: old.get("model", old).update(change), tmp_path / "model.tar.gz")
    with pytest.raises(InputError, match="logging.FileHandler"):
        weak_ner.load(path)
    assert not (tmp_path / "made").exists()


def test_an_archive_cannot_name_a_file_to_read(tmp_path):
    named = {"pretrained_file": str(tmp_path / "absent.txt")}
    path = edited(SAMPLE, SETTINGS, lambda old: old["embedders"]["words"].update(named), tmp_path / "model.tar.gz")
    assert weak_ner.load(path).tag("Ann Lee") == weak_ner.load(SAMPLE).tag("Ann Lee")


@pytest.mark.parametrize("member", ["../outside", "vocabulary/../../outside", "absolute", "link"])
def test_a_member_that_leaves_the_folder_is_refused(member, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    special = {"absolute": {str(scratch / "outside"): b"x"}, "link": {"link": str(scratch), "link/outside": b"x"}}
    path = pack(tmp_path / "model.tar.gz", members_of(SAMPLE) | special.get(member, {member: b"x"}))
    with pytest.raises(InputError, match="is a link or leaves the folder"):
        weak_ner.load(path)
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_MEMBERS"])
def test_an_archive_past_a_limit_is_refused(limit, monkeypatch):
    monkeypatch.setattr(archives, limit, 2)
    with pytest.raises(InputError, match="over the limit"):
        weak_ner.load(SAMPLE)


def test_a_cut_or_damaged_archive_is_named(tmp_path):
    whole = SAMPLE.read_bytes()
    flipped = (
        whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :] for at in range(40, len(whole), len(whole) // 20)
    )
    for content in (b"", b"Ann sings", whole[: len(whole) // 2], whole[:-4], *flipped):
        (tmp_path / "model.tar.gz").write_bytes(content)
        with pytest.raises(InputError, match="model.tar.gz"):
            weak_ner.load(tmp_path / "model.tar.gz")


@pytest.mark.parametrize(
    "sample, member",
    [(SAMPLE, SETTINGS), (SAMPLE, "weights.th")]
    + [(OLD_SAMPLE, name) for name in ("config.json", "vocabulary/type_labels.txt", "vocabulary/tokens.txt")],
)
@pytest.mark.parametrize("content", [None, b"{", b"[]\n"])
def test_a_missing_or_garbled_member_is_reported(sample, member, content, tmp_path):
    members = {name: value for name, value in (members_of(sample) | {member: content}).items() if value}
    with pytest.raises(InputError, match="model.tar.gz"):
        weak_ner.load(pack(tmp_path / "model.tar.gz", members))


def test_a_run_folder_loads_like_its_archive(archive):
    text = "Ann Lee was born in Oslo."
    assert weak_ner.load(archive.parent).tag(text) == weak_ner.load(archive).tag(text)
