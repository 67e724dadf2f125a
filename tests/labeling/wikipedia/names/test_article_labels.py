import json
from itertools import product

FILLER = "Nothing more is known of it."
PERSON = "[[Category:People]]"


def sources(corpus):
    return {
        (" ".join(sentence["tokens"][label["start"] : label["end"]]), *label["types"], label["source"])
        for sentence in corpus.sentences
        for label in sentence.get("labels", [])
    }


def test_each_label_records_its_source(label):
    pages = {
        "Ama Serwa": f"'''Ama Serwa''' paints. Serwa saw [[Kumo|Old Kumo]]. She loved Old Kumo. {PERSON}",
        "Kumo": "[[Category:Places]]",
        "Kumoville": "#REDIRECT [[Kumo]]",
        "Story": "We went to Kumoville. It is not Kumo Trading House. We read ''Kumo'' there.",
    }
    assert sources(label(pages)) == {
        ("Ama Serwa", "PER", "subject"),
        ("Serwa", "PER", "short form"),
        ("Old Kumo", "LOC", "anchor"),
        ("Old Kumo", "LOC", "linked in the article"),
        ("Kumoville", "LOC", "dictionary"),
    }
    assert sources(label(pages, "--anchors-only")) == {("Old Kumo", "LOC", "anchor")}


def test_an_anchor_text_that_is_seldom_linked_labels_only_its_own_article(label):
    pages = {f"Page {number}": f"On day {number} we ate Kumese food." for number in range(30)}
    corpus = label(pages | {"Story": "We met a [[Kumo|Kumese]] cook.", "Kumo": "[[Category:Places]]"})
    assert [sentence["document"] for sentence in corpus.sentences if "B-LOC" in sentence["tags"]] == ["Story"]


def test_a_namesake_does_not_take_the_type(label):
    pages = {
        "Kumo": "[[Category:Places]]",
        "Kumo (film)": "'''Kumo''' is a film. Critics liked Kumo. [[Category:Films]]",
        "Review": "We watched [[Kumo (film)|Kumo]] twice.",
        "Story": "We went to [[Kumo]]." * 9,
    }
    assert {sentence["document"] for sentence in label(pages).sentences if "B-LOC" in sentence["tags"]} == {"Story"}


def test_honorifics_and_plain_words_are_no_part_of_a_name(label):
    people = ["Ama Serwa", "Esi Badu", "Yaw Osei"]
    pages = {name: f"We thank Elder {name} for it. {PERSON}" for name in people}
    pages["Village of Kumo"] = "The '''village of Kumo''' is a village. We went to [[Kumo]]. [[Category:Places]]"
    assert label(pages).names == dict.fromkeys(people, "PER") | {"Kumo": "LOC"}


def test_names_are_found_in_a_script_without_case_or_spaces(label):
    pages = {"北京": "'''北京'''是一座城市。[[Category:Places]]", "故事": "他住在北京附近。"}
    corpus = label(pages, language="zh")
    assert [sentence["tags"].count("I-LOC") for sentence in corpus.sentences] == [1, 1]
    assert all(sentence["characters"] and sentence["language"] == "zh" for sentence in corpus.sentences)


def test_names_without_a_page_are_guessed_from_their_context_but_months_are_not(label):
    words = ["".join(letters).title() for letters in product(["ba", "ke", "mi", "so", "tu"], repeat=3)]
    towns, people, others = words[0:60:2], words[1:60:2], words[60:]
    pages = dict.fromkeys(towns[1:], "[[Category:Places]]") | dict.fromkeys(people[1:], PERSON)
    lines = [f"We all live in {town}, far away. They drove to {town}." for town in towns]
    lines += [f"We all thank {person} for it. It was made by {person} alone." for person in people]
    lines += [f"We sang the {other} song." for other in others]
    lines += [f"We all live in Maytime {year}, far away." for year in range(1990, 1995)]
    names = label(pages | {"Story": " ".join(lines)}).names
    assert names == dict.fromkeys(towns, "LOC") | dict.fromkeys(people, "PER")


def test_the_silver_sets_are_chosen_and_labelled_from_anchors_alone(label):
    dense = [f"[[Kumo]] [[Kumo]], Ama {number}." for number in range(8)]
    good = [f"So [[Kumo]] hosted Ama {number} times." for number in range(14)]
    text = "\n\n".join([*dense, *good, *good, FILLER])
    corpus = label({"Story": text, "Kumo": "[[Category:Places]]", "Ama": PERSON})
    assert [len(corpus.test), len(corpus.dev), len(corpus.train)] == [2, 5, 16]
    assert all(sentence["coverage"] > 0.3 for sentence in corpus.test)
    assert not any("B-PER" in sentence["tags"] for sentence in corpus.test + corpus.dev)
    assert sum("B-PER" in sentence["tags"] for sentence in corpus.train) == 15
    assert len({json.dumps(sentence["tokens"]) for sentence in corpus.sentences}) == 23
    assert "O" not in corpus.tags.values()


def test_a_linked_title_is_found_with_another_ending(label):
    pages = {"Story": "그는 [[대구]]에서 오래 살았다. 그 뒤에 대구는 크게 바뀌었다.", "대구": "[[Category:Places]]"}
    assert label(pages, language="ko").names == {"대구에서": "LOC", "대구는": "LOC"}
