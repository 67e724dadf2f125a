import csv
import re
from pathlib import Path

from benchmarks.data.chat_server import answer, chat_server, completion

STORY = """Ships left [[Korr]] at dawn. Traders came to [[Korr]] again. Nobody remembers [[Korr]] now.
They told [[Ama]] about it. She wrote to Bela Rusk then."""


def test_a_model_types_red_links_by_most_of_their_mentions(label, run, tmp_path, monkeypatch):
    monkeypatch.setenv("WEAK_NER_CACHE", str(tmp_path / "cache"))

    def entities(text):
        known = {"Korr": "PER" if "Ships" in text else "LOC", "Ama": "PER", "Bela Rusk": "PER"}
        return [(name, kind) for name, kind in known.items() if name in text]

    types = {"PER": {"description": "a person"}, "LOC": {"description": "a place"}}
    with chat_server(lambda request: completion(answer(request, entities))) as (url, _):
        options = "--llm", "tiny", "--llm-url", url
        result = label({"Story": STORY}, *options, types=types)
        why = run("types", "dump.xml", "--types", "types.json", *options, "--why", "Korr", "--why", "Bela Rusk").stdout
        overruled = label({"Story": STORY}, *options, types=types | {"LOC": types["LOC"] | {"pages": ["Ama"]}})
    assert result.names == {"Korr": "LOC", "Ama": "PER", "Bela Rusk": "PER"}
    assert not [one for one in result.sentences if "Ships" in one["tokens"] and "B-PER" in one["tags"]]
    assert "Korr is LOC: the model says so" in why and "The name Bela Rusk is PER (source: model" in why
    assert overruled.names["Ama"] == "LOC"


def test_untyped_pages_make_a_table_to_fill_in(label, run, write_wiki):
    pages = {"Story": STORY + " It is [[=Sum]] too.", "Ama": "Ama is a singer of note."}
    assert "Ama is a singer" in run("types", *write_wiki(pages), "--untyped", "untyped.csv").stdout
    rows = list(csv.reader(Path("untyped.csv").read_text("utf-8-sig").splitlines()))
    assert [row[:3] for row in rows[1:]] == [["Korr", "", "3"], ["'=Sum", "", "1"], ["Ama", "", "1"]]
    Path("untyped.csv").write_text("\n".join(map(",".join, [rows[0], ["Korr", "LOC", "3", ""], rows[3]])))
    assert label(pages, "--type-table", "untyped.csv").names == {"Korr": "LOC"}


def test_a_bots_pages_count_as_few_and_lose_their_disambiguators(label):
    stubs = {
        f"Al Vale{number} (player)": f"'''Al Vale{number} (player)''' is a keen old player.[[Category:People]]"
        for number in range(140)
    }
    result = label(stubs)
    assert len(result.sentences) == 100 and "40 in a bot's frame" in result.output
    assert "100% of the PER mentions are in a bot's repeated sentences" in result.output
    assert all(name.startswith("Al Vale") and "(" not in name for name in result.names) and len(result.names) == 100


def test_an_answer_that_ordinary_words_get_too_says_nothing(label, tmp_path, monkeypatch):
    monkeypatch.setenv("WEAK_NER_CACHE", str(tmp_path / "cache"))

    def entities(text):  # a model that takes every capitalised word for a person, but once knows a place
        names = re.findall("[A-Z][a-z]+(?: [A-Z][a-z]+)*", text)
        return [(name, "LOC" if name == "Korr" and "Traders" in text else "PER") for name in names]

    filler = " ".join(f"Some people walk along these roads {number} times." for number in range(12))
    types = {"PER": {"description": "a person"}, "LOC": {"description": "a place"}}
    with chat_server(lambda request: completion(answer(request, entities))) as (url, _):
        result = label({"Story": STORY, "More": filler}, "--llm", "tiny", "--llm-url", url, types=types)
    assert result.names == {"Korr": "LOC", "Bela Rusk": "PER"}


def test_spelling_types_the_names_of_a_scarce_type_alone(label):
    pages = {f"Town{letter}": "It is a town.[[Category:Places]]" for letter in "abc"}
    pages["Ann Lee"] = "She sang here.[[Category:People]]"
    trips = " ".join(f"We went to [[Town{letter}]] {number} times." for letter in "abc" for number in range(9))
    story = " A friend of [[Ann Lee]] met Bela Rusk there."
    assert label(pages | {"Trip": trips + story}).names["Bela Rusk"] == "PER"
    assert "Bela Rusk" not in label(pages | {"Trip": "We went to [[Towna]] once." + story}).names
