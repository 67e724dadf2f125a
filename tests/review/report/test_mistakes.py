from hypothesis import given, settings
from hypothesis import strategies as st

from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.tags import spans_of
from weak_ner.review.report.mistakes import BOUNDS, MISSED, SPURIOUS, TYPE, UNJUDGED, Mistakes


def mistakes(gold, predicted):
    names = [Label(start, end, (label,), "model") for start, end, label in spans_of(predicted)]
    return Mistakes([Sentence([f"w{place}" for place in range(len(gold))], gold)], [names], ["X", "Y"])


def test_each_kind_of_error():
    gold = ["B-X", "B-X", "B-Y", "I-Y", "B-Y", "O", "?"]
    found = mistakes(gold, ["B-X", "B-Y", "B-Y", "B-X", "O", "B-X", "B-Y"])
    cells = [("X", "X"), ("X", "Y"), ("Y", BOUNDS), ("Y", MISSED), (SPURIOUS, "X"), (UNJUDGED, "Y")]
    assert found.confusion == dict.fromkeys(cells, 1)
    assert (found.scores.overall, found.judged_score) == ((1, 6, 4), (1, 5, 4))
    (error,) = found.errors(TYPE)
    assert [piece[:2] for side in error[1:] for piece in side.pieces if piece.type] == [("w1", "X"), ("w1", "Y")]


TAGS = st.sampled_from(["O", "B-X", "I-X", "B-Y", "I-Y"])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(TAGS | st.just("?"), TAGS), min_size=1, max_size=20))
def test_the_confusion_table_adds_up_to_the_scores(pairs):
    found = mistakes(*map(list, zip(*pairs, strict=True)))
    for name, score in found.scores.by_type.items():
        assert found.confusion[name, name] == score.correct
        assert sum(count for (row, _), count in found.confusion.items() if row == name) == score.gold
