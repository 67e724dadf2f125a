from itertools import compress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weak_ner.corpus.schemes import TagReader
from weak_ner.corpus.sentence import GOLD, Label, Sentence
from weak_ner.corpus.tags import TagSet, tags_of
from weak_ner.labeling.claims import labels_in
from weak_ner.labeling.merging import merge

TAG_SET = TagSet("AB")


def name(start, end, types="", source="s", **options):
    return Label(start, end, tuple(types), source, **options)


def merged(labels, length=3, types="A"):
    sentence = Sentence(["w"] * length, ["?"] * length, sources={"s": tuple(types)})
    merge(sentence, labels)
    return sentence


@pytest.mark.parametrize(
    ("labels", "tags"),
    [
        ([name(0, 2, "A")], "B-A I-A ?"),
        ([name(0, 2)], "B-? I-? ?"),
        ([name(0, 2, optional=True)], "B-?|O I-?|O ?"),
        ([name(0, 2, optional=True), name(0, 2, "A")], "B-A I-A ?"),
        ([name(0, 1, "AB"), name(0, 1, "B")], "B-B ? ?"),
        ([name(0, 2, "A"), name(0, 2, "B")], "B-A|B-B I-A|I-B ?"),
        ([name(0, 2, "A"), name(0, 3, "B")], "B-A|B-B I-A|I-B I-B|O"),
        ([name(0, 2, "A"), name(1, 3, "A")], "B-A|O B-A|I-A I-A|O"),
        ([name(0, 3, optional=True), name(1, 2, "A")], "B-?|O B-A|I-? I-?|O"),
        ([name(0, 3, optional=True), name(0, 2, "A")], "B-A I-A I-?|O"),
        ([name(0, 1, optional=True), name(0, 2, "A")], "B-A I-A ?"),
        ([name(0, 2, "A", GOLD), name(0, 2, "B"), name(1, 3, "A")], "B-A I-A ?"),
        ([name(0, 2, "", GOLD), name(0, 2, "B")], "B-B I-B ?"),
        ([name(0, 3, "A", outside=True), name(0, 1, "A"), name(1, 2, "B")], "B-A|O B-B O"),
        ([name(0, 3, "A", outside=True, optional=True), name(0, 1, "A")], "B-A O O"),
        ([name(0, 3, "A", GOLD, outside=True), name(0, 1, "A"), name(1, 2, "B")], "O B-B O"),
    ],
)
def test_the_rule(labels, tags):
    assert merged(labels).tags == tags.split()


def test_outside_needs_every_type_to_be_ruled_out():
    denials = [name(0, 2, "A", outside=True), name(1, 3, "B", outside=True)]
    sentence = merged(denials, types="AB")
    assert (sentence.tags, sentence.labels) == (["?", "O", "?"], denials)


def test_labels_are_recovered_from_masks():
    tags = ["B-A", "I-A", "B-?|O", "I-?|O", "O", "B-A|B-B", "?"]
    assert labels_in(tags, "s") == [name(0, 2, "A"), name(2, 4, optional=True), name(5, 6, "AB")]


def has_path(masks, fixed):
    """Whether some legal BIO path fits the masks, and has the tags of `fixed` at its positions."""
    reached = {"O"}
    for position, mask in enumerate(masks):
        allowed = (tag for tag in compress(TAG_SET.tags, TAG_SET.allowed(mask)) if fixed.get(position, tag) == tag)
        reached = {tag for tag in allowed if reached and (tag[0] != "I" or {tag, "B" + tag[1:]} & reached)}
    return bool(reached)


@st.composite
def labels(draw):
    start = draw(st.integers(0, 6))
    end, types = draw(st.integers(start + 1, 7)), draw(st.sampled_from(["", "A", "B", "AB"]))
    kind = draw(st.sampled_from([{}, {}, {"optional": True}, {"outside": bool(types)}]))
    return name(start, end, types, draw(st.sampled_from("st")), **kind)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(labels(), max_size=6))
def test_every_reading_stays_a_legal_path_whatever_the_order(claims):
    tags = merged(claims, 7).tags
    assert tags == merged(claims[::-1], 7).tags == TagReader().read(tags)
    assert has_path(tags, {})
    denied = {position for label in claims if label.outside for position in range(label.start, label.end)}
    sure = [label for label in claims if not label.optional and denied.isdisjoint(range(label.start, label.end))]
    for label in sure:
        paths = (tags_of([(0, label.end - label.start, kind)], label.end - label.start) for kind in label.types or "AB")
        assert any(has_path(tags, dict(enumerate(path, label.start))) for path in paths)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(labels(), max_size=4), st.lists(labels(), max_size=4))
def test_gold_stands_and_later_labels_leave_a_legal_path(first, second):
    sentence = merged([name(2, 4, "A", GOLD), *first], 7)
    merge(sentence, second)
    assert sentence.tags[2:4] == ["B-A", "I-A"]
    assert not any(option[0] == "I" for option in sentence.tags[4].split("|"))
    assert has_path(sentence.tags, {})
