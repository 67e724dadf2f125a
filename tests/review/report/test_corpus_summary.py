from hypothesis import given, settings
from hypothesis import strategies as st

from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.tags import is_typed
from weak_ner.labeling.claims import labels_in
from weak_ner.labeling.merging import merge
from weak_ner.review.frequent import Frequent
from weak_ner.review.report.corpus_summary import CorpusSummary
from weak_ner.review.report.disagreements import AGREE, BOUNDS, NO_NAME, TYPE
from weak_ner.review.report.highlighting import REACH, excerpt
from weak_ner.review.sampling import Sample


def labelled(text, *labels):
    tokens = text.split()
    sentence = Sentence(tokens, ["?"] * len(tokens))
    merge(sentence, labels)
    return sentence


def test_counts_and_disagreements():
    per, loc = Label(0, 1, ("PER",), "list"), Label(0, 1, ("LOC",), "model")
    summary = CorpusSummary(
        [
            labelled("Ula sang", per, per._replace(source="model")),
            labelled("Ula left", per, loc),
            labelled("Ula Bro came", per, Label(0, 2, ("PER",), "model")),
            labelled("May is warm", per, Label(0, 3, ("PER",), "model", outside=True)),
            labelled("Vik won", Label(0, 1, ("LOC", "PER"), "list")),
            labelled("Ula wrote", per, Label(0, 2, (), "phrases", optional=True)),
        ]
    )
    assert summary.by_source == {"list": {"PER": 5, "LOC|PER": 1}, "model": {"PER": 2, "LOC": 1}, "phrases": {"?": 1}}
    assert summary.mentions.total() == summary.sentences == 6
    assert summary.disagreements.by_sources == {
        ("list", "model"): {AGREE: 1, TYPE: 1, BOUNDS: 1},
        ("list",): {NO_NAME: 1, TYPE: 1},
    }


def test_quality_is_the_corpus_own_or_else_follows_from_the_tags():
    sentences = [
        Sentence(list("ab"), ["B-X", "I-X"]),
        Sentence(list("abcdefghij"), ["B-X"] + ["?"] * 9),
        Sentence(list("ab"), ["B-?", "O"]),
        Sentence(list("ab"), ["B-X", "?"], confidence=0.07, coverage=0.5),
    ]
    summary = CorpusSummary(sentences)
    assert [place for place, count in enumerate(summary.confidence) if count] == [0, 1, 2, 19]
    assert [place for place, count in enumerate(summary.coverage) if count] == [0, 2, 10, 19]
    assert (summary.high_quality.seen, summary.noisy.seen) == (2, 2)
    assert list(summary.token_counts().values()) == [4, 1, 1, 10]
    assert summary.frequent_names() == {"X": [("a", 2), ("ab", 1)], "?": [("a", 1)]}


def test_candidates_need_no_capitals():
    sentences = [labelled(f"we met name{number} today", Label(2, 3, ("PER",), "list")) for number in range(30)]
    sentences += [labelled("we met ula bro today"), labelled("it rained all day today")] * 4
    assert CorpusSummary(sentences).candidates(1) == [("ula bro", 4)]
    assert CorpusSummary(sentences[30:]).candidates() == []


def test_frequent_items_outlast_the_cap():
    frequent = Frequent(100)
    for number in range(5000):
        frequent.update([number, "common"])
        assert len(frequent.counts) <= 100
    assert (frequent.counts.most_common(1), frequent.is_exact) == ([("common", 5000)], False)


def test_samples_cover_the_whole_stream():
    sample = Sample(400)
    for number in range(10_000):
        sample.offer(int, number)
    assert all(70 < sum(item // 2500 == quarter for item in sample.items) < 130 for quarter in range(4))


TOKENS = st.tuples(st.text("a中ب<", min_size=1, max_size=2), st.sampled_from(["?", "O", "B-X", "I-X", "B-?|O"]))


@settings(derandomize=True, deadline=None)
@given(st.lists(TOKENS, min_size=1, max_size=REACH))
def test_an_excerpt_is_the_text_with_its_names_marked(pairs):
    tokens, tags = map(list, zip(*pairs, strict=True))
    pieces = excerpt(Sentence(tokens, tags), labels_in(tags, ""), 0, 1).pieces
    assert "".join(piece.text for piece in pieces).replace(" ", "") == "".join(tokens)
    marked = "".join(token for token, tag in pairs if is_typed(tag) or "|" in tag)
    assert "".join(piece.text for piece in pieces if piece.type).replace(" ", "") == marked


def test_an_excerpt_of_a_document_is_short():
    sentence = Sentence(["word"] * 10_000, ["?"] * 10_000)
    before, name, after = excerpt(sentence, [Label(5000, 5001, ("X",), "")], 5000, 5001).pieces[1:]
    assert (before.text, name.type, after.text) == ("word " * REACH, "X", " word" * REACH + " …")


def test_outside_claims_are_no_names_and_an_overruled_name_is_a_disagreement():
    sentence = Sentence(["Ann", "left", "May"], ["?"] * 3, sources={"gold": ("PER",), "list": ("PER",)})
    gold = [Label(0, 1, ("PER",), "gold"), Label(1, 3, ("PER",), "gold", outside=True)]
    merge(sentence, [*gold, Label(2, 3, ("PER",), "list")])
    summary = CorpusSummary([sentence])
    assert (summary.by_source, summary.mentions) == ({"gold": {"PER": 1}, "list": {"PER": 1}}, {"PER": 1})
    assert summary.disagreements.by_sources == {("list",): {"on whether it is a name": 1}}
