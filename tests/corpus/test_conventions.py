import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from weak_ner.corpus.tokenizer import Tokenizer

TREEBANK = """Mary O'Brien does n't work for AT&T in St. Louis .
Jean-Paul 's well-known U.S. trip cost $ 3,500 , or 5 % .
Dr. J. Arvell gave 1,2-DMH to rats -- twice .
They 're in Paris , as K. Lund is .
Paris. is a slip , since Paris is Paris .
I write C++ , and tag it #code or #work ."""
FRENCH = "Aujourd'hui l' homme voit l' Italie , qu' il aime .\nL' ami de N'Golo est là ."
FINE = "It is 3 . 5 or 1 , 2 - DMH , in Ann ' s view .\n" * 10


def fitted(corpus, language=None):
    return Tokenizer(language).fitted_to([line.split() for line in corpus.splitlines()])


@pytest.mark.parametrize(
    ("corpus", "text", "tokens"),
    [
        (TREEBANK, "D'Arcy didn't join R&D at St. Kilda.", "D'Arcy did n't join R&D at St. Kilda ."),
        (TREEBANK, "Anne-Marie’s 2,4-DNP (7%), we're told.", "Anne-Marie ’s 2,4-DNP ( 7 % ) , we 're told ."),
        (TREEBANK, "M. O’Neill's C++ -- #fun in Paris.", "M. O’Neill 's C++ -- #fun in Paris ."),
        (TREEBANK, "a-b\u200b-c, d,e", "a-b - c , d , e"),
        (FRENCH, "L'Espagne qu'aime M'Baye aujourd'hui.", "L' Espagne qu' aime M'Baye aujourd'hui ."),
        (FINE, "Take 2.5 of 2,4-DNP.", "Take 2 . 5 of 2 , 4 - DNP ."),
        ("北京 大学 在 北京 。", "大学在北京。", "大学 在 北京 。"),
    ],
)
def test_raw_text_is_cut_as_the_corpus_was(corpus, text, tokens):
    assert fitted(corpus).tokens(text) == tokens.split()


def test_an_abbreviation_of_the_corpus_ends_no_sentence():
    text = "See Bvd. Lund now. It is shut.\nAt the Bvd.\nNext."
    ranges = fitted("To Bvd. Arvell .").sentence_ranges(text)
    assert [text[a:b] for a, b in ranges] == ["See Bvd. Lund now.", "It is shut.", "At the Bvd.", "Next."]
    assert len(Tokenizer().sentence_ranges(text)) == 5


@pytest.mark.parametrize("language", [None, "sw"])
def test_our_own_tokens_teach_nothing(language):
    tokens = Tokenizer(language).tokens("Ng'ang'a's U.S. trip to St. Louis -- AT&T's $3,500.25 well-known.")
    assert Tokenizer(language).fitted_to([tokens]) == Tokenizer(language)


def test_a_few_tokens_do_not_overrule_the_corpus():
    assert fitted("a well - known man\n" * 50 + "a well-read man").tokens("ill-fed") == ["ill", "-", "fed"]


pieces = st.sampled_from([*"aB1.-'’&, \n\u200bé\u0301中😀_", "n't", "'s", "St.", "U.S.", "C++"])


@given(st.lists(st.lists(pieces).map("".join)), st.lists(pieces).map("".join))
def test_any_corpus_gives_settings_that_keep_the_whole_text(tokens, text):
    tokenizer = Tokenizer().fitted_to([TREEBANK.split(), tokens])
    assert Tokenizer.from_settings(json.loads(json.dumps(tokenizer.settings()))) == tokenizer
    assert [text[start:end] for start, end in tokenizer.offsets(text)] == tokenizer.tokens(text)
    found = [token for start, end in tokenizer.sentence_ranges(text) for token in tokenizer.tokens(text[start:end])]
    assert "".join(found) == "".join(text.replace("\u200b", "").split())
