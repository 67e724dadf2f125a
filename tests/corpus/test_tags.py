from itertools import compress

import pytest

from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import Span, TagSet, is_settled, spans_of, tags_of, types_in


@pytest.mark.parametrize(
    ("mask", "allowed", "types"),
    [
        ("O", "O", ()),
        ("I-B", "I-B", ("B",)),
        ("?", "O B-A I-A B-B I-B", ()),
        ("B-?", "B-A B-B", ()),
        ("I-?|O", "O I-A I-B", ()),
        ("B-A|I-A|B-B", "B-A I-A B-B", ("A", "B")),
    ],
)
def test_what_a_mask_allows(mask, allowed, types):
    tag_set = TagSet(["A", "B"])
    assert list(compress(tag_set.tags, tag_set.allowed(mask))) == allowed.split()
    assert types_in(mask) == types
    assert is_settled([mask]) == (" " not in allowed)


def test_spans_to_tags_and_back():
    spans = [Span(0, 2, "A"), Span(2, 3, "A")]
    assert tags_of(spans, 4, rest="?") == ["B-A", "I-A", "B-A", "?"]
    assert spans_of(tags_of(spans, 4)) == spans


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (None, ("a   a", [(0, 1), (2, 3), (4, 5)])),
        ("a a", ("a a", [(0, 1), (1, 2), (2, 3)])),
        ("b", ("a   a", [(0, 1), (2, 3), (4, 5)])),
    ],
)
def test_tokens_are_located_in_the_text_or_else_joined(text, expected):
    assert Sentence(["a", " ", "a"], ["O"] * 3, text).located() == expected
