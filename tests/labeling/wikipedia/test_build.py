import bz2
import errno
import gzip
import lzma
import os
import runpy
from pathlib import Path

import pytest

from weak_ner.corpus.reading import read_corpus
from weak_ner.labeling.wikipedia import sentences
from weak_ner.labeling.wikipedia.dump import parsing, streams

PAGES = {"Kumo": "'''Kumo''' is a town. [[Category:Places]]"} | {
    f"Story {number}": f"On day {number} we went to [[Kumo]]. We left Kumo after {number} days." for number in range(40)
}


def corpus_in(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir() if file.is_file()}


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(streams, "FIRST_CHUNK_BYTES", 500)
    monkeypatch.setattr(streams, "_BLOCK", 500)
    monkeypatch.setattr(streams, "HEAD_BYTES", 500)


@pytest.fixture
def wiki(run, write_wiki):
    """Runs `weak-ner wiki` on some files, with the types of `PAGES`."""
    _, *options = write_wiki(PAGES, {"LOC": {"categories": ["Places"]}})
    return lambda *arguments, out="out": run("wiki", *options, "--out", out, *arguments)


@pytest.fixture
def expected(wiki):
    assert wiki("dump.xml", out="expected").exit_code == 0
    return corpus_in("expected")


def multistream(pieces):
    return b"".join(bz2.compress(piece.encode()) for piece in pieces)


def test_the_fixtures_are_in_step_with_their_generator(run, fixtures, tmp_path):
    runpy.run_path(fixtures / "generate.py")["write_sources"](tmp_path)
    assert corpus_in(tmp_path).items() <= corpus_in(fixtures).items()
    run("wiki", "wiki.xml", "--types", "types.json", "--out", "corpus")
    assert corpus_in("corpus") == corpus_in(fixtures / "corpus"), "run python fixtures/generate.py"


def test_every_packing_of_a_dump_gives_the_same_corpus(wiki, expected, dump_xml, small_parts):
    header, *pages, footer = pieces = dump_xml(PAGES)
    xml = "".join(pieces)
    files = {
        "dump.xml-p1p41.bz2": bz2.compress(xml.encode()),
        "multistream.bz2": multistream(pieces),
        "cut-anywhere.bz2": multistream(xml[start : start + 333] for start in range(0, len(xml), 333)),
        "dump.gz": gzip.compress(xml.replace("\n", "\r\n").encode("utf-8-sig")),
        "dump.xz": lzma.compress(xml.encode("utf-16")),
        "parts/1.xml": "".join([header, *pages[:9], footer]).encode(),
        "parts/2.xml.bz2": multistream([header, *pages[9:], footer]),
    }
    Path("parts").mkdir()
    for name, content in files.items():
        Path(name).write_bytes(content)
    for name in {Path(name).parts[0] for name in files}:
        assert wiki(name, "--force").exit_code == 0
        assert corpus_in("out") == expected, name


def test_processes_and_a_cluster_write_the_same_corpus(wiki, expected, small_parts):
    distributed = pytest.importorskip("distributed")
    wiki("dump.xml", "--workers", "2", out="processes")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        wiki("dump.xml", "--scheduler", cluster.scheduler_address, out="cluster")
    assert corpus_in("processes") == corpus_in("cluster") == expected


@pytest.mark.parametrize("pack", [lambda pieces: "".join(pieces).encode(), multistream])
def test_a_cut_off_dump_says_where_it_ends_and_how_to_go_on(wiki, dump_xml, small_parts, pack):
    pieces = dump_xml(PAGES)
    Path("cut").write_bytes(pack(pieces[:31]) + pack(pieces[31:32])[:20])
    result = wiki("cut")
    assert result.exit_code == 1
    assert 'cut is cut off: it ends after the page "Story 28"' in result.output
    assert "--allow-cut-off" in result.output
    assert corpus_in("out") == {}
    assert "Read 30 articles" in wiki("cut", "--allow-cut-off").output


def test_hostile_pages_are_skipped_counted_and_named(wiki, dump_xml):
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
    xml = "".join(dump_xml(PAGES | {"Deep": "[[" * 10_000 + "]]" * 10_000, "Bomb": "BOMB"})).replace("BOMB", "&e12;")
    Path("hostile.xml").write_text(f'<!DOCTYPE mediawiki [<!ENTITY e0 "ha">{entities}]>{xml}')
    output = wiki("hostile.xml").output
    assert "Read 41 articles" in output
    assert "Skipped pages: 2\n  'Deep': markup nested more than 100 deep\n  'Bomb': undefined entity" in output


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"600:1:Kumo\n", "is not a MediaWiki XML dump"),
        (b"BZh91AY&SY" + b"x" * 99, "is damaged"),
        (gzip.compress(b"<mediawiki>")[:10] + b"\xff" * 99, "is damaged"),
        (b"<mediawiki><page>" + b"x" * 9000, "a page or line of more than"),
        (b"CREATE TABLE `image` (\n", "holds the table image"),
    ],
    ids=["empty", "index", "bz2", "gzip", "endless page", "other table"],
)
def test_other_files_are_refused(wiki, small_parts, monkeypatch, content, message):
    monkeypatch.setattr(streams, "MAX_RECORD_BYTES", 5000)
    Path("other").write_bytes(content)
    assert message in wiki("other").output


def test_outputs_are_kept_without_force_and_inputs_always(wiki, expected):
    assert "--force" in wiki("dump.xml", "--anchors-only", out="expected").output
    assert corpus_in("expected") == expected
    os.rename("dump.xml", "expected/train.jsonl")
    assert "would overwrite the input" in wiki("expected/train.jsonl", "--force", out="expected").output


def test_a_few_labels_are_said_plainly(wiki):
    assert "LOC has only 71 mentions in train" in wiki("dump.xml").output


@pytest.mark.parametrize("module", [parsing, sentences])
def test_after_a_full_disk_the_old_corpus_is_intact_and_the_run_resumes(
    wiki, expected, small_parts, monkeypatch, module
):
    wiki("dump.xml", "--anchors-only")
    earlier, write, written = corpus_in("out"), module.write_whole, []

    def write_until_full(path, content):
        written.append(path.name)
        if len(written) == 7:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    monkeypatch.setattr(module, "write_whole", write_until_full)
    assert "No space left" in wiki("dump.xml", "--force").output
    assert corpus_in("out") == earlier
    assert "Took up the finished parts" in wiki("dump.xml", "--force").output
    assert written.count(written[0]) == 1
    assert corpus_in("out") == expected
    assert len(os.listdir("out")) == 3


def test_a_work_folder_serves_other_settings(wiki, expected):
    wiki("dump.xml", "--work", "work", "--anchors-only", out="anchors")
    assert "Took up" in wiki("dump.xml", "--work", "work").output
    assert corpus_in("out") == expected != corpus_in("anchors")


def test_each_sentence_has_its_place_and_its_sources(fixtures):
    train, dev, test = (list(read_corpus(fixtures / "corpus" / f"{split}.jsonl")) for split in ("train", "dev", "test"))
    places = [(sentence.document, sentence.position) for sentence in train + dev + test]
    assert len(set(places)) == len(places) and min(position for _, position in places) == 0
    assert all(sentence.sources == {"anchor": ("LOC", "ORG", "PER")} for sentence in dev + test)
    assert all({"anchor", "guess"} < sentence.sources.keys() for sentence in train)
