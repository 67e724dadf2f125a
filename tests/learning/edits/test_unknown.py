"""What the loaders hand to the model, with the policies for unknown tokens."""

import numpy as np
import pytest
from allennlp.common import Lazy
from allennlp.data import Vocabulary

from weak_ner.learning.edits.contract import Run, TrainingBatch
from weak_ner.learning.edits.unknown import Free, NonEntitySampling, Outside
from weak_ner.learning.epoch import EpochPlan, shuffled_batches
from weak_ner.plugin.loaders import EvaluationBatches, TrainingBatches
from weak_ner.plugin.reader import WeakCorpusReader

ONLY_O, ANY = [1, 0, 0, 0, 0], [1, 1, 1, 1, 1]  # O, B-LOC, I-LOC, B-PER, I-PER


def load(data_path, policy, kind=TrainingBatches):
    loader = kind(WeakCorpusReader(Lazy(lambda: policy)), data_path)
    loader.index_with(Vocabulary.from_instances(loader.iter_instances()))
    policy.prepare(Run(loader.corpus, None, 0))
    return loader


def allowed(loader, rows, seed=0):
    training = TrainingBatch.of(loader.corpus, np.array(rows))
    loader.reader.unknown(training, np.random.default_rng(seed))
    return training.allowed


def is_outside(weights):
    return ~weights[..., 1:].any(axis=-1)


def epoch_of(loader, seed):
    batches = shuffled_batches(loader.corpus, np.arange(len(loader.corpus)), 4, seed)
    loader.follow(EpochPlan(batches, [loader.reader.unknown], "crf", np.random.default_rng(seed)), 0)
    return [(inputs["batch"].to_json(), inputs["allowed"].tolist()) for inputs in loader]


def test_each_notation_gives_its_mask(corpus_file):
    loader = load(corpus_file("a/B-PER b/I-PER c/B-? d/I-? e/B-LOC|B-PER f/B-?|O g h/O"), Free())
    assert allowed(loader, [0])[0].tolist() == [
        [0, 0, 0, 1, 0],
        [0, 0, 0, 0, 1],
        [0, 1, 0, 1, 0],
        [0, 0, 1, 0, 1],
        [0, 1, 0, 1, 0],
        [1, 1, 0, 1, 0],
        ANY,
        ANY,
    ]


@pytest.mark.parametrize("policy, weak", [(Free(), ANY), (Outside(), ONLY_O), (NonEntitySampling(alpha=1), ONLY_O)])
def test_gold_is_trusted_and_the_policy_decides_the_rest(corpus_file, policy, weak):
    path = corpus_file("Ann/B-PER Oslo/B-LOC said/O so")
    gold_row, weak_row = allowed(load({"gold": [path], "weak": [path]}, policy), [0, 1])[:, 2:].tolist()
    assert gold_row == [ONLY_O, ANY]
    assert weak_row == [weak, weak]


def test_only_well_covered_sentences_count_as_fully_labelled(corpus_file):
    path = corpus_file(*[("Ann/B-PER Oslo/B-LOC so", {"coverage": coverage}) for coverage in (0.3, 0.31)])
    assert allowed(load(path, Outside(above_coverage=0.3)), [0, 1])[:, 2].tolist() == [ANY, ONLY_O]


@pytest.mark.parametrize("tenths", [0, 3, 7, 9, 10])
def test_sampling_draws_the_floor_of_alpha_times_the_unknown_tokens(corpus_file, tenths):
    loader = load(corpus_file(*("Ann/B-PER" + " so" * n for n in range(31))), NonEntitySampling(tenths / 10))
    present = np.arange(31) <= np.arange(31)[:, None]
    drawn = (is_outside(allowed(loader, range(31))) & present).sum(axis=1)
    assert drawn.tolist() == [tenths * n // 10 for n in range(31)]


def test_untyped_names_and_phrases_are_never_sampled(corpus_file):
    loader = load(corpus_file("Ann/B-PER x/B-? y/I-? so z/B-?|O"), NonEntitySampling(alpha=1))
    assert is_outside(allowed(loader, [0])[0]).tolist() == [False, False, False, True, False]


def test_the_three_features(corpus_file):
    path = corpus_file(
        ("the Bay/B-LOC is the Bay", {"document": "one"}),
        ("the sea", {"document": "two"}),
        ("Bay/B-? is", {"document": "one"}),
    )
    loader = load(path, policy := NonEntitySampling())
    adjacent, in_names, common = (feature[0].tolist() for feature in policy.features(loader.corpus.batch(np.arange(1))))
    assert adjacent == [True, False, True, False, False]
    assert in_names == pytest.approx([0, 2 / 3, 0, 0, 2 / 3])
    assert common == pytest.approx([1, 3 * 1 / 6, 2 * 1 / 6, 1, 3 * 1 / 6])  # tf x df, over that of "the": 3 x 2


@pytest.mark.parametrize("lambdas", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.2, 0.5, 0.3)])
def test_a_single_draw_follows_the_weights(corpus_file, lambdas):
    loader = load(corpus_file("Bay/B-LOC is Bay the", "the the"), NonEntitySampling(0.4, *lambdas))
    features = np.array([[1, 0, 0], [1, 1 / 2, 1], [1 / 6, 2 / 6, 1]])  # f1, 1 - f2 and f3 of: is, Bay, the
    weights = np.array(lambdas) @ features
    shares = is_outside(allowed(loader, [0] * 8000))[:, 1:].mean(axis=0)
    assert shares == pytest.approx(weights / weights.sum(), abs=0.02)


def test_each_epoch_is_drawn_anew_from_its_seed(corpus_file):
    path = corpus_file("Ann/B-PER " + " ".join(f"w{n}" for n in range(30)))
    loader = load(path, NonEntitySampling(alpha=0.5))
    first, second = epoch_of(loader, (1, 0)), epoch_of(loader, (1, 1))
    assert first != second
    assert epoch_of(load(path, NonEntitySampling(alpha=0.5)), (1, 1)) == second


def test_an_epoch_holds_each_sentence_once(corpus_file):
    loader = load(corpus_file(*(f"n{n}/B-PER" + " so" * (n % 7) for n in range(23))), Free())
    batches = [words for words, _ in epoch_of(loader, (1, 0))]
    assert len(batches) == len(loader) == 6
    assert sorted(words[0] for batch in batches for words in batch) == sorted(f"n{n}" for n in range(23))


def test_evaluation_data_is_never_sampled(corpus_file):
    (inputs,) = load(corpus_file("Ann/B-PER Oslo/B-LOC said/O so"), NonEntitySampling(alpha=1), EvaluationBatches)
    masks, ids = inputs.pop("batch").labels
    assert not inputs
    assert masks.allowed[ids][0, 2:].tolist() == [ONLY_O, ANY]
