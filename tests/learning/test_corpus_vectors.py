from itertools import product

import torch

from weak_ner.learning.corpus_vectors import start_from_corpus_vectors
from weak_ner.network.network_crf import NetworkCrf
from weak_ner.network.settings import Settings
from weak_ner.plugin.reader import WeakCorpusReader


def test_words_with_the_same_neighbours_start_with_like_vectors(corpus_file):
    people, places = ["ann", "bo", "eve"], ["oslo", "rome", "kyiv"]
    path = corpus_file(*(f"so {one} said that near {other} lies snow" for one, other in product(people, places)))
    corpus = WeakCorpusReader().read_flat(path)
    model = NetworkCrf(Settings(["PER"], corpus.lexicon.words, {"words": {"type": "words", "dim": 8}}))
    start_from_corpus_vectors(model, corpus, seed=0)
    embedder = model.embedders["words"]
    ann, bo, oslo = embedder.learned[embedder.features.index(["ann", "bo", "oslo"])]
    assert torch.cosine_similarity(ann, bo, dim=0) > 0.99 > 0.5 > torch.cosine_similarity(ann, oslo, dim=0)
