import torch
from allennlp.data import Vocabulary

from weak_ner.corpus.tags import TagSet
from weak_ner.network.batch import Batch
from weak_ner.network.bigrams import BigramEmbedder
from weak_ner.network.shapes import ShapeEmbedder
from weak_ner.plugin.reader import WeakCorpusReader


def batch_of(*tokens):
    return next(Batch.all_of([tokens], 1))[1]


def test_pairs_seen_twice_have_their_own_vectors_and_the_rest_share_one(corpus_file):
    corpus = WeakCorpusReader().read_flat(corpus_file("a b c", "a b d", "b a b a"))
    corpus.index_with(TagSet([]))
    embedder = BigramEmbedder(dim=1, size=5, scale=1).eval()
    embedder.observe(corpus)
    embedder.table.data = torch.arange(6.0)[:, None]
    ab, ba, _, bc, cx, _ = embedder(batch_of(*"ababcx")).flatten().tolist()
    assert bc == cx == 5
    assert len({ab, ba, 5}) == 3


def test_a_capital_is_told_apart_by_how_common_the_word_is_in_lower_case():
    embedder = ShapeEmbedder(Vocabulary(counter={"tokens": {"the": 9, "of": 5, "Oslo": 1}}))
    the, of, oslo, rome, lower, number = embedder(batch_of("The", "Of", "Oslo", "Rome", "oslo", "12")).tolist()
    assert (the, oslo) == (of, rome)
    assert len(set(map(tuple, [the, oslo, lower, number]))) == 4


def test_accents_are_read_alike_however_they_were_typed():
    assert batch_of("e\u0301", "\u00e9").lexicon.table(list) == ["\u00e9", "\u00e9"]
