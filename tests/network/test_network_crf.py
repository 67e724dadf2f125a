import itertools

import numpy as np
import pytest
import torch

import weak_ner
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import spans_of
from weak_ner.learning.flat_corpus import FlatCorpus


@pytest.fixture(scope="module")
def tagger(archive):
    return weak_ner.load(archive, "cpu")


def batch_of(model, *sentences):
    corpus = FlatCorpus([("test", True, [Sentence(tokens.split(), tags.split()) for tokens, tags in sentences])])
    corpus.index_with(model.tag_set)
    return corpus.batch(np.arange(len(corpus)))


def loss_of(model, batch, kind):
    return model.loss(model.emissions(batch), batch, batch.masks.allowed[batch.mask_ids], kind).item()


def test_the_classifier_loss_covers_the_tokens_with_one_tag_left(tagger):
    """Cao et al.'s Eq 10."""
    model = tagger.model
    batch = batch_of(model, ("Ann Lee met Bo in Oslo", "B-PER I-PER ? B-? O B-LOC|B-ORG"), ("Oslo", "B-LOC"))
    log_p, tag = model.emissions(batch).log_softmax(dim=2), model.tag_set.tags.index
    expected = -(log_p[0, 0, tag("B-PER")] + log_p[0, 1, tag("I-PER")] + log_p[0, 4, 0] + log_p[1, 0, tag("B-LOC")])
    assert loss_of(model, batch, "classifier") == pytest.approx(expected.item(), rel=1e-4)


def test_the_crf_loss_sums_over_the_paths_that_the_masks_allow(tagger):
    model, tags = tagger.model, tagger.model.tag_set.tags
    batch = batch_of(model, ("Ann met Bo", "B-PER ? B-?"))
    emissions, transitions = model.emissions(batch)[0].detach().double(), model.crf.transitions.detach().double()
    legal, allowed = [], []
    for path in itertools.product(range(len(tags)), repeat=3):
        names = ["O", *(tags[tag] for tag in path)]
        if all(after[0] != "I" or before[1:] == after[1:] for before, after in itertools.pairwise(names)):
            legal.append(emissions[range(3), path].sum() + transitions[(-1, *path), (*path, -1)].sum())
            if names[1] == "B-PER" and names[3][0] == "B":
                allowed.append(legal[-1])
    expected = torch.stack(legal).logsumexp(0) - torch.stack(allowed).logsumexp(0)
    assert loss_of(model, batch, "crf") == pytest.approx(expected.item(), abs=1e-3)


def test_it_tags_names_that_it_never_saw(tagger, fixtures):
    seen = {word for sentence in read_corpus(fixtures / "corpus" / "train.jsonl") for word in sentence.tokens}
    gold = list(read_corpus(fixtures / "gold.conll"))
    found = [
        span in spans_of(result["tags"])
        for sentence, result in zip(gold, tagger.tag_tokens(sentence.tokens for sentence in gold), strict=True)
        for span in spans_of(sentence.tags)
        if sentence.tokens[span.start] not in seen
    ]
    assert len(found) >= 20
    assert np.mean(found) > 0.6
