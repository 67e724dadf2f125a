import pickle
import tracemalloc
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.labeling.sources import matching
from weak_ner.labeling.sources.matching import Matcher


def found(names, text, ignore_case=False, characters=False):
    offsets = Tokenizer(characters=characters).offsets(text)
    matcher = Matcher([(name, "X") for name in names], ignore_case, characters)
    matches = matcher.find([[text[start:end] for start, end in offsets]])[0]
    return [text[offsets[start][0] : offsets[end - 1][1]] for start, end, _ in matches]


def test_case_folding_leaves_later_offsets_right():
    text = "İzmir, Straße und STRASSE vor OSLO"
    assert found(["izmir", "strasse", "Oslo"], text, ignore_case=True) == ["İzmir", "Straße", "STRASSE", "OSLO"]
    assert found(["izmir", "Oslo"], text) == []


@pytest.mark.parametrize("characters", [False, True])
def test_normal_forms_apostrophes_and_spaces_match(characters):
    decomposed = unicodedata.normalize("NFD", "Ọ̀yọ́ Zoë")
    assert found(["Ọ̀yọ́\xa0Zoë"], decomposed, characters=characters) == [decomposed]
    assert found(["O'Brien", "d’Arc"], "O’Brien, d'Arc", characters=characters) == ["O’Brien", "d'Arc"]
    assert found(["Zoe"], "Zoë", characters=characters) == []


def test_a_name_is_not_found_inside_a_word():
    assert found(["Ann", "the rapist"], "Annäherung Joann therapist Ann") == ["Ann"]


@pytest.mark.parametrize("characters", [False, True])
def test_chinese_names_side_by_side_and_before_a_digit(characters):
    assert found(["北京", "上海", "小米"], "北京上海买小米6", characters=characters) == ["北京", "上海", "小米"]


def test_the_longest_name_wins():
    assert found(["New York", "New York Times", "Times"], "New York Times in New York") == [
        "New York Times",
        "New York",
    ]


def test_a_name_keeps_each_of_its_values():
    matcher = Matcher([("Paris", "LOC"), ("paris", "PER"), ("Paris", "LOC"), (" ", "X")], ignore_case=True)
    [[(start, end, values)]] = matcher.find([["in", "Paris"]])
    assert (start, end, sorted(values), len(matcher)) == (1, 2, ["LOC", "PER"], 1)


def test_a_name_is_found_however_the_text_was_tokenised():
    matcher = Matcher([("1,2-DMH", 1), ("New York", 2), ("Ann", 3)])
    sentences = [
        ["1,2-DMH"],
        ["1,2", "-", "DMH"],
        ["New York"],
        [" ", "New", " ", "York", " "],
        ["Ann-Marie"],
        ["New"],
        ["York"],
    ]
    expected = [[(0, 1, (1,))], [(0, 3, (1,))], [(0, 1, (2,))], [(1, 4, (2,))], [], [], []]
    assert matcher.find(sentences) == pickle.loads(pickle.dumps(matcher)).find(sentences) == expected


def test_no_names_and_no_sentences():
    assert Matcher([]).find([["a"], []]) == [[], []]
    assert Matcher([("a", 1)]).find([]) == []


@pytest.mark.parametrize("count", [125, 126, 127, 128, 20_000])
def test_every_name_of_a_large_dictionary_is_told_apart(count, monkeypatch):
    monkeypatch.setattr(matching, "_MAX_REMEMBERED_TOKENS", 10)
    matcher = Matcher((f"n{number}", number) for number in range(count))
    for _ in range(2):
        matches = matcher.find([[f"n{number}", "other", "a-b"] for number in range(count)])
        assert matches == [[(0, 1, (number,))] for number in range(count)]


words = st.sampled_from(["a", "b", "ab", "c", "中", "-"])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.sets(st.lists(words, min_size=1, max_size=3).map(tuple)),
    st.lists(st.lists(words | st.sampled_from(["z", "a-", "-b", "a-b", "c 中"]))),
)
def test_matches_agree_with_a_plain_search(names, sentences):
    def units(tokens):
        return tuple(" ".join(tokens).replace("-", " - ").split())

    def search(tokens):
        start = 0
        while start < len(tokens):
            ends = [end for end in range(start + 1, len(tokens) + 1) if units(tokens[start:end]) in names]
            if ends:
                yield start, ends[-1], (units(tokens[start : ends[-1]]),)
            start = max(ends, default=start + 1)

    matcher = Matcher((" ".join(name), name) for name in sorted(names))
    assert matcher.find(sentences) == [list(search(tokens)) for tokens in sentences]


def test_names_nested_in_each_other_take_little_memory():
    matcher = Matcher((" ".join("a" * length), length) for length in range(1, 201))
    tracemalloc.start()
    [matches] = matcher.find([["a"] * 4050 + ["a-b"]])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [length for _, _, (length,) in matches] == [200] * 20 + [50]
    assert peak < 5_000_000
