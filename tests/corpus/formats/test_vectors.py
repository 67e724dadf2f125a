import numpy as np
import pytest

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.formats.vectors import read_vectors, write_vectors

WORDS = ["the", " ", "New York", "1984", "#", "\xa0"]
MATRIX = np.arange(18, dtype=np.float32).reshape(6, 3) / 4 - 2


@pytest.mark.parametrize(("header", "delimiter", "end"), [("", " ", ""), ("6 3\n", " ", " "), ("", "\t", "\r")])
def test_glove_word2vec_and_tab_forms(write, header, delimiter, end):
    rows = (delimiter.join([word, *map(str, vector)]) + end + "\n" for word, vector in zip(WORDS, MATRIX, strict=True))
    words, matrix = read_vectors(write(header + "".join(rows) + "the 9 9 9\n"))
    assert (words, matrix.dtype, matrix.tolist()) == (WORDS, np.float32, MATRIX.tolist())


def test_what_is_written_is_read_back(tmp_path):
    write_vectors(tmp_path / "vectors.txt.gz", WORDS, MATRIX)
    words, matrix = read_vectors(tmp_path / "vectors.txt.gz")
    assert (words, matrix.tolist()) == (WORDS, MATRIX.tolist())


@pytest.mark.parametrize("row", ["c 1", "c 1 x", "c 1 nan", "c"])
def test_a_bad_row_is_named(write, row):
    with pytest.raises(InputError, match="line 3: expected a word and 2 finite numbers"):
        read_vectors(write(f"a 1 2\nb 3 4\n{row}\n"))


@pytest.mark.parametrize("text", ["", "just some words\n"])
def test_a_file_without_vectors(write, text):
    with pytest.raises(InputError, match="holds no vectors"):
        read_vectors(write(text))
