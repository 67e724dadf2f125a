import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weak_ner.corpus.tokenizer import Tokenizer, is_by_character, sentence_ranges

FAMILY = "👨\u200d👩\u200d👧"


@pytest.mark.parametrize(
    ("tokenizer", "text", "tokens"),
    [
        (Tokenizer(), "The U.S. paid $3,500.25 for Ann's car.", "The U.S. paid $ 3,500.25 for Ann 's car ."),
        (Tokenizer(), "l’Italie İzmir'de", "l ’ Italie İzmir ' de"),
        (Tokenizer(), "Ọ̀ṣun e\u0301te\u0301 বাংলাদেশ। می\u200cرود", "Ọ̀ṣun e\u0301te\u0301 বাংলাদেশ । می\u200cرود"),
        (Tokenizer(), "Tséhootsooí haʼaʼaah Hawaiʻi", "Tséhootsooí haʼaʼaah Hawaiʻi"),
        (Tokenizer("nv"), "'ha'a'aah' naat’áanii", "' ha'a'aah ' naat’áanii"),
        (Tokenizer(), f"hi{FAMILY}👍🏽🇳🇴🇸🇪❤️", f"hi {FAMILY} 👍🏽 🇳🇴 🇸🇪 ❤️"),
        (Tokenizer(), "买iPhone6了𠀀𠀁 𞤀𞤣", "买 iPhone6 了 𠀀 𠀁 𞤀𞤣"),
        (Tokenizer(), "a\xa0b\u200bc\ufeff", "a b c"),
        (Tokenizer("zh-TW"), "买i6 e\u0301", "买 i 6 e\u0301"),
        (Tokenizer("th"), "น้อง", "น้ อ ง"),
        (Tokenizer("zh-Hant-TW"), "买i6", "买 i 6"),
        (Tokenizer("zh-classical"), "买i6", "买 i 6"),
        *(
            (Tokenizer(code), "Tâi-oân sī", "Tâi - oân sī")
            for code in ["zh-min-nan", "zh_min_nan", "ja-Latn", "zh-Cyrl"]
        ),
    ],
)
def test_tokens(tokenizer, text, tokens):
    assert tokenizer.tokens(text) == tokens.split(" ")


texts = st.lists(st.sampled_from(["a", "B", "1", ".", " ", "\n", "'s", "é", "\u0301", "中", "。", "😀", '"', ". A"]))


@settings(derandomize=True, deadline=None)
@given(texts.map("".join), st.booleans())
def test_tokens_and_sentences_hold_the_whole_text_in_order(text, characters):
    tokenizer = Tokenizer(characters=characters)
    assert [text[start:end] for start, end in tokenizer.offsets(text)] == tokenizer.tokens(text)
    assert "".join(tokenizer.tokens(text)) == "".join(text.split())
    assert "".join("".join(text[start:end].split()) for start, end in sentence_ranges(text)) == "".join(text.split())


def test_sentences_of_a_long_text():
    text = "Dr. Arvell left at noon.  Was it late? " * 1000
    assert [text[a:b] for a, b in sentence_ranges(text)] == ["Dr. Arvell left at noon.", "Was it late?"] * 1000


@pytest.mark.parametrize("unit", ["word ", "中"])
def test_a_text_with_no_full_stop_comes_in_bounded_pieces(unit):
    text = unit * 100_000
    pieces = [text[start:end] for start, end in sentence_ranges(text)]
    assert max(map(len, pieces)) <= 5000
    assert [token for piece in pieces for token in Tokenizer().tokens(piece)] == [unit.strip()] * 100_000


def test_by_character():
    assert is_by_character([["中", " ", "a", "e\u0301"]])
    assert not is_by_character([["中国", "a"]])
    assert not is_by_character([])
