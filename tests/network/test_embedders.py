import numpy as np
import pytest
import torch

import weak_ner
from weak_ner.network.batch import Batch

VECTORS = {"Ann": [1, 2, 3], "oslo": [4, 5, 6], "New York": [7, 8, 9], "unseen": [-1, -2, -3]}


def vectors_of(folder, words, name="words"):
    embedder = weak_ner.load(folder / "model.tar.gz", "cpu").model.embedders[name]
    ((_, batch),) = Batch.all_of([words], 1)
    return embedder(torch.from_numpy(*embedder.features(batch))).detach().numpy(), embedder


@pytest.mark.parametrize("header, separator", [("", " "), ("4 3\n", " "), ("", "\t")], ids=["GloVe", "word2vec", "TAB"])
def test_pretrained_words_are_in_the_archive(header, separator, tmp_path, corpus_file, small_config, train_config):
    vectors = tmp_path / "vectors.txt"
    vectors.write_text(header + "".join(separator.join(map(str, [word, *row])) + "\n" for word, row in VECTORS.items()))
    corpus = corpus_file("Ann/B-PER left Oslo/B-LOC")
    folder = train_config(small_config(vectors=str(vectors), train_data_path=corpus, validation_data_path=None))
    vectors.unlink()
    found, _ = vectors_of(folder, ["Ann", "Oslo", "New York", "unseen", "Unseen", "absent", "missing"])
    assert 0 < np.abs(found[:2] - [[1, 2, 3], [4, 5, 6]]).max() < 0.01  # the training words start there, and learn
    assert found[2:5].tolist() == [[7, 8, 9], [-1, -2, -3], [-1, -2, -3]]
    assert found[5].tolist() == found[6].tolist()


def test_odd_tokens_and_a_second_width_are_kept_in_the_archive(corpus_file, small_config, train_config):
    words = ["a", "a\r", "a\nb", "a@@NEWLINE@@b", "@@UNKNOWN@@", " ", "\u2028", "\x85", "", "z"]
    corpus = corpus_file(("Ann", {"tokens": words, "tags": ["B-PER"] + ["O"] * 9}))
    second = "{ network+:: { embedders+: { words_too: { type: 'words', dim: 7 } } } }"
    folder = train_config(small_config(extension=second, train_data_path={"gold": [corpus]}, validation_data_path=None))
    for name, dim in (("words", 100), ("words_too", 7)):
        found, embedder = vectors_of(folder, ["z"], name)
        assert found.tolist() == embedder.learned[-1:].tolist()
        assert found.shape == (1, dim)
