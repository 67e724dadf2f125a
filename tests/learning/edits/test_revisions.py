"""The parts of `best` that rework a batch's masks and words."""

import numpy as np
import pytest
import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary

from weak_ner.crf.masked_crf import MaskedCrf
from weak_ner.learning.edits.case_evidence import CaseEvidence
from weak_ner.learning.edits.contract import Run, TrainingBatch
from weak_ner.learning.edits.evidence import FIRM_BATCHES, SourcesAsEvidence
from weak_ner.learning.edits.name_swapping import NameSwapping
from weak_ner.learning.edits.partial_matches import PartialMatches
from weak_ner.learning.edits.self_training import SelfTraining
from weak_ner.learning.edits.short_forms import ShortForms
from weak_ner.plugin.loaders import TrainingBatches
from weak_ner.plugin.reader import WeakCorpusReader

OUTSIDE, BEGIN, INSIDE = [1, 0, 0], [0, 1, 0], [0, 0, 1]


def edited(data_path, policy=None, revision=None, model=None, rows=(0,), batches=0):
    policy, random = policy or SourcesAsEvidence(missed=1), np.random.default_rng(0)
    loader = TrainingBatches(WeakCorpusReader(Lazy(lambda: policy)), data_path)
    loader.index_with(Vocabulary.from_instances(loader.iter_instances()))
    run, training = Run(loader.corpus, model, 0, unknown=policy), TrainingBatch.of(loader.corpus, np.array(rows))
    policy.load_state_dict({"batches": batches})
    for edit in filter(None, [policy, revision]):
        edit.prepare(run)
        edit.start_epoch()
        edit(training, random)
    training.allowed = training.allowed.round(4)
    return training


def test_unlabelled_text_counts_a_name_by_the_share_that_is_missed(corpus_file):
    training = edited(corpus_file("Ann/B-PER sings/O well"), SourcesAsEvidence(missed=0.25))
    assert training.allowed[0].tolist() == [BEGIN, [1, 0.25, 0.5], [1, 0.25, 0.5]]


def test_sources_that_disagree_leave_both_types_open_once_the_model_has_begun_to_tag(corpus_file):
    data = {"weak": [corpus_file(f"to Oz/B-{kind}", name=f"{kind}.jsonl") for kind in ("LOC", "PER")]}
    assert edited(data).allowed[0, 1].sum() == 1
    assert edited(data, batches=FIRM_BATCHES).allowed[0, 1].tolist() == [0, 1, 0, 1, 0]


def test_gold_frees_unlabelled_text_and_its_own_types_are_never_denied(corpus_file):
    gold = corpus_file("May/B-DATE Bo/B-PER", name="gold.jsonl")
    data = {"gold": [gold], "weak": [corpus_file("Ann/B-PER a b c d e")]}
    training = edited(data, SourcesAsEvidence(missed=0.5, enough_gold=0.5), rows=[1])  # gold is a quarter of the tokens
    assert training.allowed[0, 1].tolist() == pytest.approx([1, 1, 1, 0.75, 0.75**0.5], abs=1e-3)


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
        return torch.tensor([[[9.0, 0, 0], [9, 0, 0], [0, 9, 0], [0, 0, -20]]])


def test_self_training_narrows_sure_tokens_and_keeps_the_labels(corpus_file):
    training = edited(corpus_file("a/B-PER b c d"), revision=SelfTraining(), model=Opinionated())
    assert training.allowed[0].tolist() == [BEGIN, OUTSIDE, BEGIN, [1, 1, 1]]


def test_swapped_names_keep_their_type_length_and_context(corpus_file):
    path = corpus_file("Ann/B-PER Lee/I-PER saw Oslo/B-LOC", "Bo/B-PER Ek/I-PER saw Rome/B-LOC and Eve/B-PER")
    sentences = edited(path, revision=NameSwapping(rate=1), rows=[0] * 200).batch.to_json()
    assert {tuple(words[:2]) for words in sentences} == {("Ann", "Lee"), ("Ann", "Ek"), ("Bo", "Lee"), ("Bo", "Ek")}
    assert {tuple(words[2:]) for words in sentences} == {("saw", "Oslo"), ("saw", "Rome")}


def test_a_short_form_is_a_capitalised_names_last_word(corpus_file):
    path = corpus_file("so Ann/B-PER Lee/I-PER took folic/B-DRUG acid/I-DRUG")
    training = edited(path, revision=ShortForms(rate=1))
    assert training.batch.to_json() == [["so", "Lee", "took", "folic", "acid"]]
    assert training.allowed[0, 1].tolist() == [0, 0, 0, 1, 0]


def test_a_partial_match_may_take_in_the_proper_names_beside_it(corpus_file):
    path = corpus_file("Then Ada Mae Vale/B-PER Ek met Oslo", "then Bo/B-PER")
    allowed = edited(path, SourcesAsEvidence(missed=0.25), PartialMatches()).allowed[0].tolist()
    silent = [1, 0.25, 0.5]
    assert allowed == [silent, [1, 1, 0.5], [1, 1, 1], [0, 1, 1], [1, 0.25, 1], silent, silent]
