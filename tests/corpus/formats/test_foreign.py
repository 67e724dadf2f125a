import zipfile

import pytest

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.options import ReadingOptions
from weak_ner.corpus.reading import read_inputs


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("brat", "T1\tPER 0 3\tAnn\nT2\tLOC 8 12\tOslo\n"),
        ("PubTator", "12|t|A title\n12|a|An abstract\n12\t2\t7\ttitle\tThing\tD1\n"),
        ("WebAnno", "#FORMAT=WebAnno TSV 3.3\n\n#Text=Ann\n1-1\t0-3\tAnn\tPER\t\n"),
        ("HTML", "<!DOCTYPE html>\n<title>Ann</title>"),
        ("HTML", "<p>Ann sang.</p>\n<p>Bo left.</p>\n"),
        ("RTF", "{\\rtf1\\ansi Ann sang.}"),
    ],
)
def test_a_format_that_is_not_read_is_named(read, write, name, content):
    with pytest.raises(InputError, match=f"is in {name}"):
        read(content)
    with pytest.raises(InputError, match=f"is in {name}"):
        list(read_inputs(write(content)))
    assert [line.text for line in read_inputs(write(content), ReadingOptions(format="text"))] == content.splitlines()


def test_an_office_file_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
    with pytest.raises(InputError, match="spreadsheet.*CSV"):
        list(read_inputs(tmp_path / "book.xlsx"))
