"""The parts of `best` that rework a batch's masks and words."""

import numpy as np
import pytest
import torch
from allennlp.data import Vocabulary

from weak_ner.corpus.tags import TagSet
from weak_ner.crf import MaskedCrf
from weak_ner.learning.edits.case_evidence import CaseEvidence
from weak_ner.learning.edits.contract import Run, TrainingBatch
from weak_ner.learning.edits.evidence import SilenceAsEvidence
from weak_ner.learning.edits.name_swapping import NameSwapping
from weak_ner.learning.edits.reach import reach
from weak_ner.learning.edits.self_training import SelfTraining
from weak_ner.plugin.loaders import TrainingBatches
from weak_ner.plugin.reader import WeakCorpusReader

OUTSIDE, BEGIN, INSIDE = [1, 0, 0], [0, 1, 0], [0, 0, 1]
SOURCED = {"labels": [{"start": 0, "end": 1, "types": ["PER"], "source": "model"}], "weak_ner_format": 1}


def edited(data_path, policy=None, revision=None, model=None, rows=(0,)):
    policy, random = policy or SilenceAsEvidence(missed=1), np.random.default_rng(0)
    loader = TrainingBatches(WeakCorpusReader(policy), data_path)
    loader.index_with(Vocabulary.from_instances(loader.iter_instances()))
    run, training = Run(loader.corpus, model, 0), TrainingBatch.of(loader.corpus, np.array(rows))
    for edit in filter(None, [policy, revision]):
        edit.prepare(run)
        edit.start_epoch()
        edit(training, random)
    return training


@pytest.mark.parametrize("fields, weight", [({}, 0.5), (SOURCED, 0.125)])
def test_an_o_is_stronger_evidence_only_where_a_source_claims_it(corpus_file, fields, weight):
    training = edited(corpus_file(("Ann/B-PER sings/O well", fields)), SilenceAsEvidence(missed=0.5, denied=0.125))
    assert training.allowed[0].tolist() == [BEGIN, [1, weight, weight], [1, 0.5, 0.5]]


def test_gold_frees_unlabelled_text_and_its_own_types_are_never_denied(corpus_file):
    gold = corpus_file("May/B-DATE Bo/B-PER", name="gold.jsonl")
    data = {"gold": [gold], "weak": [corpus_file("Ann/B-PER a b c d e")]}
    training = edited(data, SilenceAsEvidence(missed=0.5, enough_gold=0.5), rows=[1])  # gold is a quarter of the tokens
    assert training.allowed[0, 1].tolist() == [1, 1, 1, 0.75, 0.75]


def seed_and_text(corpus_file, share_listed, share_linked=1):
    """Names drawn by Zipf's law. The weak text labels the seed's, and this share of the others."""
    random = np.random.default_rng(0)
    seed, text = ([f"N{rank}" for rank in random.zipf(1.3, size)] for size in (1000, 8000))
    listed = set(seed) | {name for name in sorted(set(text)) if random.random() < share_listed}
    gold = corpus_file(*(f"so {name}/B-PER said" for name in seed), name="gold.jsonl")
    tags = ["/B-PER" * (name in listed and random.random() < share_linked) for name in text]
    return {"gold": [gold], "weak": [corpus_file(*map("so {}{} said".format, text, tags))]}


def reach_of(data):
    corpus = WeakCorpusReader().read_flat(data)
    corpus.index_with(TagSet(["PER"]))
    return reach(corpus).item()


@pytest.mark.parametrize("share_listed, is_free", [(0, True), (0.3, True), (0.9, False)])
def test_silence_is_evidence_only_where_weak_labels_reach_most_new_names(corpus_file, share_listed, is_free):
    data = seed_and_text(corpus_file, share_listed)
    assert reach_of(data) == pytest.approx(share_listed, abs=0.12)
    assert (edited(data, SilenceAsEvidence(), rows=[1000]).allowed[0, 0] == 1).all() == is_free


def test_links_that_miss_mentions_at_random_still_reach_every_name(corpus_file):
    assert reach_of(seed_and_text(corpus_file, 1, share_linked=0.3)) > 0.8


def test_a_seed_that_is_denser_in_names_than_the_text_does_not_lower_the_reach(corpus_file):
    data = seed_and_text(corpus_file, 0.9)
    data["weak"].append(corpus_file(*["so much was said"] * 30_000, name="plain.jsonl"))
    assert reach_of(data) > 0.75


def test_a_common_word_starts_no_name_where_names_are_capitalised(corpus_file):
    names = ["so Bo/B-PER so"] * 3
    path = corpus_file("So of/B-PER the/I-PER Ann/I-PER of/I-PER Oz/I-PER ran Eve", *names)
    allowed = edited(path, revision=CaseEvidence()).allowed[0].tolist()
    assert allowed == [[1, 0, 1], OUTSIDE, [1, 0, 1], [0, 1, 1], INSIDE, INSIDE, [1, 0, 1], [1, 1, 1]]


@pytest.mark.parametrize("sentence", ["take aspirin/B-DRUG daily", "买 鞋/B-GOODS 吧"])
def test_case_says_nothing_about_lower_case_types_or_scripts_without_it(corpus_file, sentence):
    allowed = edited(corpus_file(sentence), revision=CaseEvidence()).allowed[0].tolist()
    assert allowed == [[1, 1, 1], BEGIN, [1, 1, 1]]


class Opinionated(torch.nn.Module):
    """Sure that the first token is O and the third a name, and unsure of the fourth."""

    vocab = None

    def __init__(self):
        super().__init__()
        self.crf = MaskedCrf(1)

    def emissions(self, batch):
        return torch.tensor([[[20.0, 0, 0], [20, 0, 0], [0, 20, 0], [0, 0, -20]]])


def test_self_training_narrows_sure_tokens_and_keeps_the_labels(corpus_file):
    training = edited(corpus_file("a/B-PER b c d"), revision=SelfTraining(), model=Opinionated())
    assert training.allowed[0].tolist() == [BEGIN, OUTSIDE, BEGIN, [1, 1, 1]]


def test_swapped_names_keep_their_type_length_and_context(corpus_file):
    path = corpus_file("Ann/B-PER Lee/I-PER saw Oslo/B-LOC", "Bo/B-PER Ek/I-PER saw Rome/B-LOC and Eve/B-PER")
    sentences = edited(path, revision=NameSwapping(rate=1), rows=[0] * 200).batch.to_json()
    assert {tuple(words[:2]) for words in sentences} == {("Ann", "Lee"), ("Ann", "Ek"), ("Bo", "Lee"), ("Bo", "Ek")}
    assert {tuple(words[2:]) for words in sentences} == {("saw", "Oslo"), ("saw", "Rome")}
