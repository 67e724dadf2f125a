import csv
import sys

import pytest

from weak_ner.tagging.export.command import main


class FirstWords:
    def tag(self, texts, min_confidence):
        entity = {"label": "X", "start": 0, "end": 1, "confidence": 0.5}
        return [{"entities": [entity | {"text": word} for word in text.split()[:1]]} for text in texts]


@pytest.fixture
def tag(tmp_path, monkeypatch, capsysbinary):
    def run(content, *options):
        (tmp_path / "in.csv").write_bytes(content)
        monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "in.csv"), "--text-column", "body", *options])
        main("my_tagger", FirstWords)
        return list(csv.reader(capsysbinary.readouterr().out.decode("utf-8-sig").splitlines()))

    return run


@pytest.mark.parametrize(
    "content",
    [
        b'id,body,label\n007,"=A1 and\nmore",x\n8,,y\n\n9,Bo\n',
        b"\xef\xbb\xbfid; body; label\r\n007;=A1 and, more;x\r\n9;Bo;;\r\n",
        b'id\tbody\tlabel\n007\t=A1 "more\tx\n9\tBo\t',
    ],
)
def test_each_entity_keeps_its_rows_other_cells(tag, content):
    assert [row[:3] for row in tag(content)] == [["id", "input label", "text"], ["007", "x", "'=A1"], ["9", "", "Bo"]]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"id,text\n1,a\n", "line 1: there is no column 'body'"),
        (b"", "line 1: there is no column 'body'"),
        (b'id,body\n1,a\n2,"open\n3,b\n', "line 3: unexpected end"),
        (b"id,body\n1,a, b\n", "line 2: it has 3 cells"),
        (b"id,body\n1,caf\xe9\n", "--encoding"),
    ],
)
def test_a_bad_table_is_named(tag, content, said):
    with pytest.raises(SystemExit, match=said):
        tag(content)
