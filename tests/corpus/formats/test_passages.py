import pytest

from weak_ner.corpus import files
from weak_ner.corpus.formats import passages
from weak_ner.corpus.formats.passages import Passage
from weak_ner.corpus.reading import choose_tokenizer, read_inputs, read_sentences
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tokenizer import Tokenizer


@pytest.mark.parametrize(
    "text",
    [
        "One line.\n\n  \nAnother",
        "I live here\nI like it",
        "O Porto fica perto\nO Minho fica longe\nO mar",
        "Take vitamin E\nPlan B",
        "Send me an E-mail",
        "Who ?\nWhy ?\nWhen ?",
        "[1] A note\n{b} more",
        "Ann, Bob\nOslo, Norway",
    ],
)
def test_prose_is_one_passage_a_line(write, text):
    assert list(read_inputs(write(text))) == [Passage(line, n) for n, line in enumerate(text.split("\n"), 1)]


def test_columns_that_are_mostly_unknown_are_no_prose(write):
    assert list(read_inputs(write("a ?\nb ?\nc ?\nAnn B-PER\n"))) == [Sentence([*"abc", "Ann"], [*"???", "B-PER"])]


def test_a_corpus_keeps_its_tokens(write):
    assert list(read_inputs(write("New York\tB-LOC\n.\tO\n"))) == [Sentence(["New York", "."], ["B-LOC", "O"])]


@pytest.mark.parametrize(
    "table", ['id,Text,label\n1,"Hi, Ann",good\n2,"Two\nlines",bad\n', 'text\nHi, Ann\n"Two\nlines"\n']
)
def test_the_text_column_of_a_spreadsheet(write, table):
    assert list(read_inputs(write(table, "posts.csv"))) == [Passage("Hi, Ann", 2), Passage("Two\nlines", 3)]


def test_a_huge_line_comes_in_pieces_that_know_their_place(write, monkeypatch):
    monkeypatch.setattr(files, "BLOCK", 64)
    monkeypatch.setattr(passages, "MAX_PASSAGE", 200)
    line = "word " * 500
    *pieces, last = read_inputs(write(line + "\nend"))
    assert "".join(piece.text for piece in pieces) == line
    assert all(len(piece.text) < 400 and piece.text.startswith("word") for piece in pieces if piece.text)
    assert [piece.start for piece in pieces] == [sum(len(p.text) for p in pieces[:n]) for n in range(len(pieces))]
    assert last == Passage("end", 2)


def test_text_is_cut_into_sentences_unless_it_is_tokenised(write):
    path = write("It was 3-a . Ann left.\n")
    assert [s.tokens for s in read_sentences(path)] == [["It", "was", "3", "-", "a", "."], ["Ann", "left", "."]]
    tokenized = Tokenizer(tokenized=True)
    assert [s.tokens for s in read_sentences(path, tokenizer=tokenized)] == [["It", "was", "3-a", ".", "Ann", "left."]]


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        (Passage("我要买iPhone手机壳一个", 1), Tokenizer(characters=True)),
        (Passage("Tokyo is written 東京", 1), Tokenizer()),
        (Sentence(list("ab 中"), ["O"] * 4), Tokenizer(characters=True)),
        (Sentence(["Ann", "a"], ["O", "O"], language="tn"), Tokenizer("tn")),
    ],
)
def test_the_tokeniser_follows_from_the_input(item, expected):
    assert choose_tokenizer([item], Tokenizer()) == expected
