import io
import json
import tarfile
from pathlib import Path

import pytest

import weak_ner
from weak_ner.corpus.errors import InputError
from weak_ner.plugin.settings import ARCHIVE_FORMAT
from weak_ner.tagging import archive as archives

SAMPLES = Path(__file__).parent / "samples"
SAMPLE = SAMPLES / f"format-{ARCHIVE_FORMAT}.tar.gz"
SETTINGS = "vocabulary/setting_labels.txt"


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


@pytest.mark.parametrize("version", range(1, ARCHIVE_FORMAT + 1))
def test_a_stored_archive_of_each_format_still_tags(version):
    results = weak_ner.load(SAMPLES / f"format-{version}.tar.gz").tag(["Ann Lee left Oslo", "in Rome we met Bo"])
    names = [(name["text"], name["label"]) for result in results for name in result["entities"]]
    assert names == [("Ann Lee", "PER"), ("Oslo", "LOC"), ("Rome", "LOC"), ("Bo", "PER")]


def test_a_newer_format_is_refused_by_name(tmp_path, corpus_file, run_weak_ner, run_allennlp):
    members, newer = members_of(SAMPLE), ARCHIVE_FORMAT + 1
    members[SETTINGS] = members[SETTINGS].replace(b"format=%d" % ARCHIVE_FORMAT, b"format=%d" % newer)
    config = json.loads(members["config.json"])
    config["model"]["a_later_option"] = True
    path, corpus = (
        pack(tmp_path / "new.tar.gz", members | {"config.json": json.dumps(config).encode()}),
        corpus_file("a/O"),
    )
    said = f"is in archive format {newer}, and this release reads format {ARCHIVE_FORMAT}"
    assert f"new.tar.gz {said}" in run_weak_ner("tag", path, corpus).output
    assert said in run_allennlp("evaluate", path, corpus)
    assert said in run_allennlp("predict", path, corpus)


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


@pytest.mark.parametrize("member", ["config.json", "weights.th", "vocabulary/type_labels.txt", "vocabulary/tokens.txt"])
@pytest.mark.parametrize("content", [None, b"{"])
def test_a_missing_or_garbled_member_is_reported(member, content, tmp_path):
    members = {name: value for name, value in (members_of(SAMPLE) | {member: content}).items() if value}
    with pytest.raises(InputError, match="model.tar.gz"):
        weak_ner.load(pack(tmp_path / "model.tar.gz", members))


def test_a_run_folder_loads_like_its_archive(archive):
    text = "Ann Lee was born in Oslo."
    assert weak_ner.load(archive.parent).tag(text) == weak_ner.load(archive).tag(text)
