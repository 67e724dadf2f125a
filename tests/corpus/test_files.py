import gzip
import os
import re

import pytest

from weak_ner.corpus import files
from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import atomic_output, check_output, read_lines

PACKED = gzip.compress(b"".join(b"line %d\n" % n for n in range(5000)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PACKED[:-200], "cut off or damaged"),
        (PACKED[:500] + b"\xff" * 50 + PACKED[550:], "cut off or damaged"),
        (b"\x7fELF" + bytes(range(256)), "not a text file"),
        ("é\n".encode() * 200_000 + "café\n".encode("cp1252"), "line 200001: a byte here is not utf-8"),
    ],
    ids=["cut off", "damaged", "binary", "two encodings"],
)
def test_a_file_that_cannot_be_read_says_why(write, content, message):
    with pytest.raises(InputError, match=message):
        list(read_lines(write(content)))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_file_that_is_ascii_for_a_long_time(write, encoding):
    lines = ["the old town"] * 50_000 + ["it’s a café"]
    assert list(read_lines(write("\r\n".join(lines).encode(encoding)))) == lines


def test_a_line_over_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(files, "BLOCK", 16)
    monkeypatch.setattr(files, "MAX_LINE", 100)
    assert list(read_lines(write("a\n" + "b" * 100 + "\nc"))) == ["a", "b" * 100, "c"]
    with pytest.raises(InputError, match="line 2: longer than the limit of 100"):
        list(read_lines(write("a\n" + "b" * 101)))


def test_an_existing_output_needs_force(write):
    with pytest.raises(InputError, match="--force"):
        check_output(write("x"))
    check_output(write("x"), force=True)


def test_an_input_is_never_an_output(write, tmp_path):
    source = write("x")
    os.link(source, tmp_path / "hard")
    (tmp_path / "soft").symlink_to(source)
    for output, inputs in [
        (source, [source]),
        ("hard", [source]),
        ("soft", [source]),
        (".", [source]),
        (source, [tmp_path]),
    ]:
        with pytest.raises(InputError, match="would overwrite the input"):
            check_output(tmp_path / output, inputs, force=True)


def test_a_failed_write_leaves_the_old_output_and_nothing_else(write, tmp_path):
    path = write("old")
    write("from a killed run", ".unfinished-00000007-corpus.txt")
    with pytest.raises(OSError, match="full"), atomic_output(path) as stream:
        stream.write(b"new")
        raise OSError("the disk is full")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_an_output_is_compressed_by_its_name(tmp_path):
    with atomic_output(tmp_path / "new" / "out.gz") as stream:
        stream.write(b"text")
    assert gzip.decompress((tmp_path / "new" / "out.gz").read_bytes()) == b"text"


def test_utf8_with_a_stray_byte_is_refused_at_its_line(write):
    with pytest.raises(InputError, match="line 3: a byte here is not utf-8"):
        list(read_lines(write("Zoë\nSão\n".encode() + b"caf\xe9\n")))


def test_a_legacy_encoding_is_named_with_a_word_that_shows_it(write, caplog):
    assert list(read_lines(write("El café cerró ayer".encode("cp1252")))) == ["El café cerró ayer"]
    assert re.search(r"guessed the encoding \S+, which gives 'café'.*--encoding", caplog.text)
