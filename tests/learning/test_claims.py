from hypothesis import given
from hypothesis import strategies as st

from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.learning.claims import Claim, Claims


@st.composite
def sentences(draw):
    size, labels = draw(st.integers(1, 6)), []
    sources = draw(st.sets(st.sampled_from("abc"), min_size=1))
    for source in sorted(sources):
        start = draw(st.integers(0, size - 1))
        types, outside = draw(st.sampled_from([("LOC",), ("LOC", "PER")])), draw(st.booleans())
        labels.append(Label(start, draw(st.integers(start + 1, size)), types, source, outside=outside))
    return Sentence(
        ["word"] * size, ["?"] * size, labels=labels, sources=dict.fromkeys(sorted(sources), ("LOC", "PER"))
    )


@given(st.lists(st.lists(sentences(), min_size=1, max_size=4), max_size=3))
def test_a_tokens_pattern_holds_exactly_what_was_said_of_it(chunks):
    claims = Claims()
    for chunk in chunks:
        tokens = [(sentence, place) for sentence in chunk for place in range(len(sentence.tokens))]
        for number, (sentence, place) in zip(claims.number(chunk), tokens, strict=True):
            pattern = claims.patterns[number]
            assert claims.readers[pattern.readers] == sentence.sources
            assert set(pattern.claims) == {
                Claim(one.source, one.types, place == one.start and not one.outside, 1, False, one.outside)
                for one in sentence.labels
                if one.start <= place < one.end
            }
    assert len(set(claims.patterns)) == len(claims.patterns)
