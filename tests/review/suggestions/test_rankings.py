import pytest

from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.tags import Span
from weak_ner.review.suggestions.doubtful_labels import DoubtfulLabels
from weak_ner.review.suggestions.new_names import NewNames
from weak_ner.review.suggestions.opinions import Opinion


def opinion(text, tags=None, **fields):
    tokens = text.split()
    return Opinion("file", Sentence(tokens, tags.split() if tags else ["?"] * len(tokens)), **fields)


def test_each_name_is_listed_by_its_worst_label_across_batches():
    ranking = DoubtfulLabels(2)
    for text, probability in [("May a", 0.3), ("Ann b", 0.9), ("Ula c", 0.5), ("May d", 0.1), ("May e", 0.2)]:
        ranking.add([opinion(text, labels=[(Label(0, 1, ("PER",), "list"), probability)])])
    assert [doubt.opinion.sentence.tokens for doubt in ranking.ranked()] == [["May", "d"], ["Ula", "c"]]


def test_a_name_is_judged_on_all_the_places_that_it_would_label():
    def found(text, probability, tags=None):
        return opinion(text, tags, names=[Span(0, 1, "PER")], confidences=[probability])

    opinions = [
        *[found("May sang", 0.9)] * 3,
        *[opinion("in May")] * 7,
        *[found("Ula sang", 0.8)] * 2,
        *[found("Ann sang", 1.0, "B-PER ?")] * 5,
        *[found("Bo sang", 0.8)] * 3,
        opinion("to Bo"),
        found("- sang", 1.0),
    ]
    ranking = NewNames(10)
    ranking.add(opinions)
    names = ranking.ranked(one.sentence for one in opinions)
    assert [(name.example.tokens[name.start], name.type, name.matches, name.confidence) for name in names] == [
        ("Ula", "PER", 2, pytest.approx(0.8)),
        ("Bo", "PER", 4, pytest.approx(0.6)),
    ]
