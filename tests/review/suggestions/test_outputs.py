"""The exports here have the fields that doccano 1.8 and Label Studio 1.23 give to what they imported."""

import csv
import json
from xml.etree import ElementTree

import pytest

from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.tags import Span, tags_of
from weak_ner.review.suggestions.doubtful_labels import Doubt
from weak_ner.review.suggestions.new_names import NewName
from weak_ner.review.suggestions.opinions import Opinion
from weak_ner.review.suggestions.outputs import write_suggestions
from weak_ner.review.suggestions.survey import Suggestions


def opinion(tokens, *names, **fields):
    return Opinion("weak.jsonl", Sentence(tokens, ["?"] * len(tokens), **fields), [Span(*name) for name in names])


OPINIONS = [
    opinion(["🙂", "Ula", "Bro", "sang", "."], (1, 3, "PER"), text="🙂 Ula  Bro sang."),
    opinion(list("买ab6手机"), (1, 4, "R&D"), characters=True),
    opinion(["It", "rained"]),
    opinion(["Vik"], (0, 1, "PER")),
    opinion(["Ma'a", "left"], (0, 1, "PER"), language="sm"),
]
EXPECTED = [(one.sentence.tokens, tags_of(one.names, len(one.sentence.tokens))) for one in OPINIONS]
FORMULA = opinion(["=1+1", "is", "two"], (0, 2, "PER"), line=7)
SUGGESTIONS = Suggestions(
    [Doubt(0.01, Label(0, 1, ("PER",), "list"), FORMULA)],
    [NewName("PER", 3, 0.5, OPINIONS[0].sentence, 1, 3)],
    [FORMULA],
    OPINIONS,
    ["PER", "R&D"],
)


def read_back(path):
    return [(sentence.tokens, sentence.tags) for sentence in read_corpus(path)]


@pytest.fixture
def written(tmp_path):
    for tool in ("doccano", "label-studio"):
        write_suggestions(SUGGESTIONS, tmp_path, tool)
    return tmp_path


def test_a_doccano_export_is_gold(written):
    records = list(map(json.loads, (written / "to-label.jsonl").read_bytes().splitlines()))
    assert records[1]["text"] == "买ab6手机"
    records.append({"text": "Ann came", "label": [[0, 3, "PER"]]})  # in the project from before
    absent = dict.fromkeys(key for record in records for key in record)
    export = [{"id": number, **absent, **record, "Comments": []} for number, record in enumerate(records)]
    (written / "export.jsonl").write_text("\n".join(map(json.dumps, export)))
    assert read_back(written / "export.jsonl") == [*EXPECTED, (["Ann", "came"], ["B-PER", "O"])]


def test_a_label_studio_export_is_gold_where_submitted(written):
    tasks = json.loads((written / "to-label.json").read_bytes())
    assert {tag for _, tags in read_back(written / "to-label.json") for tag in tags} == {"?"}
    export = [
        {"id": 1, "data": task["data"], "predictions": [1], "annotations": [{"was_cancelled": False} | work]}
        for task in tasks
        for work in task["predictions"]
    ]
    (written / "export.json").write_text(json.dumps(export))
    assert read_back(written / "export.json") == EXPECTED


def test_the_interface_fits_the_predictions(written):
    view = ElementTree.parse(written / "label-studio.xml")
    result = json.loads((written / "to-label.json").read_bytes())[0]["predictions"][0]["result"][0]
    assert view.find("Labels").attrib == {"name": result["from_name"], "toName": result["to_name"]}
    assert [label.get("value") for label in view.iter("Label")] == ["PER", "R&D"]


def test_tables_keep_text_as_text(written):
    def rows(name):
        return list(csv.reader((written / name).read_text(encoding="utf-8-sig").splitlines()))[1:]

    assert rows("doubtful-labels.csv") == [
        ["'=1+1", "PER", "0.01", "'=1+1 is (PER)", "list", "[=1+1] is two", "weak.jsonl", "7"]
    ]
    assert rows("new-names.csv") == [["Ula Bro", "PER", "3", "0.5", "🙂 [Ula Bro] sang."]]
    assert json.loads((written / "to-check.jsonl").read_bytes())["doubted"] == "=1+1 (PER)"
