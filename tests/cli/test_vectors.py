import numpy as np

from weak_ner.corpus.formats.vectors import read_vectors


def test_vectors_are_reproducible_and_put_like_words_together(run_weak_ner, fixtures, tmp_path):
    def train(name, seed):
        options = ["--out", tmp_path / name, "--dimensions", 20, "--seed", seed]
        assert run_weak_ner("vectors", fixtures / "names" / "text.txt", *options).exit_code == 0
        return (tmp_path / name).read_bytes()

    assert train("a.txt", 1) == train("b.txt", 1) != train("c.txt", 2)
    words, matrix = read_vectors(tmp_path / "a.txt")
    unit = dict(zip(words, matrix / np.linalg.norm(matrix, axis=1, keepdims=True), strict=True))
    assert unit["Bank"] @ unit["Press"] > unit["Bank"] @ unit["weather"] + 0.2


def test_character_vectors_from_a_corpus_of_words(run_weak_ner, corpus_file, tmp_path):
    run_weak_ner("vectors", corpus_file("aab ab", "c"), "--characters", "--out", tmp_path / "out.txt")
    assert read_vectors(tmp_path / "out.txt")[0] == ["a", "b"]


def test_too_little_text(run_weak_ner, tmp_path):
    assert "Too little text" in run_weak_ner("vectors", "-", "--out", tmp_path / "out.txt", input="Hello").output
