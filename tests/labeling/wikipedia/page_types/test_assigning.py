from pathlib import Path

import pytest

from weak_ner.labeling.wikipedia.page_types import roots

TOWN = {"Kumo": "[[Category:Places]]"}


def story(*links):
    return {
        "Story": f"Long ago we all went from [[Kumo]] to {' and to '.join(f'[[{link}]]' for link in links)}."
    } | TOWN


def chain(length):
    names = ["Places", *(f"Level {level}" for level in range(1, length + 1))]
    return {f"Category:{child}": f"[[Category:{parent}]]" for parent, child in zip(names, names[1:], strict=False)}


def test_equation_1(label):
    pages = {
        "Most": "[[Category:Level 9]][[Category:Places]][[Category:People]]",
        "Tie": "[[Category:Places]][[Category:People]]",
        "Bare": "",
        "Noun": "[[Category:Things]]",
        "Hidden": "[[Category:Upkeep]]",
        "Category:Upkeep": "{{Hide}}[[Category:People]]",
        "Template:Hide": "__HIDDENCAT__",
    }
    tags = label(story("Most", "Tie", "Bare", "Noun", "Hidden", "Red") | pages | chain(9), "--anchors-only").tags
    expected = {"Most": "B-LOC", "Tie": "B-?", "Bare": "B-?", "Noun": "?", "Hidden": "B-?", "Red": "B-?", "ago": "?"}
    assert {word: tags[word] for word in expected} == expected


def test_equations_2_and_3(label):
    pages = {"Story": "See [[Kumo|Big Kumo]] now. Then [[Size|Big]] came.", "Kumo": "[[Category:Places]][[Category:X]]"}
    sentence = next(each for each in label(pages, "--anchors-only").sentences if each["tokens"][0] == "See")
    assert sentence["coverage"] == pytest.approx(2 / 5)
    assert sentence["confidence"] == pytest.approx(1 / 2 * (1 / 2 + 1) / 5)


def test_by_default_the_nearest_root_wins_and_far_or_blocked_ones_do_not(label):
    pages = {
        "Near": "[[Category:Mayors]]",
        "Category:Mayors": "[[Category:People]][[Category:Level 1]]",
        "Far": "[[Category:Level 9]]",
        "Song": "[[Category:Songs]]",
        "Category:Songs": "[[Category:Places]]",
    }
    types = {"PER": {"categories": ["People"]}, "LOC": {"categories": ["Places"]}, "O": {"patterns": ["^Song"]}}
    corpus = label(story("Near", "Far", "Song", "Red", "red thing") | pages | chain(9), types=types)
    assert corpus.names == {"Kumo": "LOC", "Near": "PER"}
    assert (corpus.tags["Red"], corpus.tags["thing"], corpus.tags["Song"]) == ("B-?|O", "?", "?")


@pytest.mark.parametrize("options", [[], ["--anchors-only"]])
def test_redirects_sections_disambiguations_and_cycles(label, options):
    pages = {
        "Twice": "#REDIRECT [[Once]]",
        "Once": "#REDIRECT [[Kumo]]",
        "Ping": "#REDIRECT [[Pong]]",
        "Pong": "#REDIRECT [[Ping]]",
        "Part": "#REDIRECT [[Kumo#Sport]]",
        "Many": "{{disambiguation}}[[Category:Places]]",
        "Looped": "[[Category:Hen]]",
        "Category:Hen": "[[Category:Egg]]",
        "Category:Egg": "[[Category:Hen]][[Category:People]]",
    }
    corpus = label(story("Twice", "Ping", "Part", "Kumo#Past|History", "Many", "Looped") | pages, *options)
    assert corpus.names == {"Kumo": "LOC", "Twice": "LOC", "Looped": "PER"}


def test_lists_beat_templates_which_beat_categories(label):
    pages = {
        "Listed": "{{Person box}}",
        "Boxed": "{{bio}}[[Category:Places]]",
        "Template:Bio": "#REDIRECT [[Template:Person box]]",
    }
    types = {"PER": {"templates": ["person_box"]}, "LOC": {"categories": "Category:places", "pages": ["Listed", "Red"]}}
    names = label(story("Listed", "Boxed", "Red") | pages, types=types).names
    assert names == {"Kumo": "LOC", "Listed": "LOC", "Boxed": "PER", "Red": "LOC"}


@pytest.mark.parametrize(
    "table",
    ["Ama\tPER\nEsi\tPER\nKumo\tLOC", "My names\n\nType;Title\nPER;ama\nLOC;Kumo\n", "PER,Ama\nPER,Esi\nLOC,Kumo"],
)
def test_a_table_of_titles_types_pages(label, table):
    Path("table.csv").write_text(table)
    assert label(story("Ama"), "--type-table", "table.csv", types={}).names == {"Kumo": "LOC", "Ama": "PER"}


def test_types_spread_by_a_telling_trait_but_not_by_a_common_one(label):
    towns = {f"Town {number}": "{{Stub}}{{Map}}[[Category:Places]]" for number in range(9)}
    things = {f"Thing {number}": "{{Stub}}" for number in range(20)}
    corpus = label(story("Lemo", "Soup") | towns | things | {"Lemo": "{{Stub}}{{Map}}", "Soup": "{{Stub}}"})
    assert corpus.names == {"Kumo": "LOC", "Lemo": "LOC"}


def test_an_odd_page_in_a_topic_category_is_doubted(label):
    towns = {f"Town {number}": "{{Map}}[[Category:Zuland]]" for number in range(60)}
    pages = {"Category:Zuland": "[[Category:Places]]", "Zuland": "[[Category:Zuland]]", "Zuish": "[[Category:Zuland]]"}
    things = {f"Thing {number}": "{{Stub}}" for number in range(20)}
    names = label(story("Zuland", "Zuish", "Town 1") | towns | things | pages).names
    assert names == {"Kumo": "LOC", "Zuland": "LOC", "Town 1": "LOC"}


@pytest.mark.parametrize(
    ("types", "message"),
    [
        ({"LOC": {"categories": ["Plcaes"]}}, "no category 'Plcaes' (LOC). The nearest are 'Places'"),
        ({"LOC": {"category": ["Places"]}}, "unknown key 'category'"),
        ({"LOC": {"patterns": ["("]}}, "no regular expression"),
        ({"LOC": ["Places"]}, "must be an object"),
        ({"A|B": {}}, "cannot be a type"),
        ({"PER": {"categories": ["People"]}}, "None of the 2 articles gets a type"),
        ({}, "Say which types"),
    ],
)
def test_a_wrong_types_file_is_explained(run, write_wiki, types, message):
    result = run("wiki", *write_wiki(story("Red"), types), "--out", "out")
    assert result.exit_code == 1
    assert message in result.output
    assert not list(Path("out").glob("*.jsonl"))


def test_the_food_map_makes_a_domain_corpus(label):
    pages = {
        "Rye bread": "'''Rye bread''' is baked. It is dark. Many eat rye bread and [[kale]]. [[Category:Breads]]",
        "Kale": "[[Category:Vegetables]]",
    }
    corpus = label(pages, "--types", "food", "--typed-only", types={})
    assert corpus.names == {"Rye bread": "Breads", "rye bread": "Breads", "kale": "Vegetables"}
    assert len(corpus.sentences) == 2


def test_a_pattern_that_backtracks_is_timed_out_and_named(run, write_wiki, monkeypatch):
    monkeypatch.setattr(roots, "_PATIENCE", 0.05)
    pages = story("Red") | {"Red": "[[Category:" + "Aa" * 40 + "!]]"}
    result = run("wiki", *write_wiki(pages, {"LOC": {"patterns": ["(?i)^(a|aa|\\w)+$"]}}), "--out", "out")
    assert result.exit_code == 1
    assert "(a|aa|" in result.output and "of LOC takes too long" in result.output
