"""Training, evaluation and tagging cut text alike."""

import json

import pytest
from allennlp.data import Vocabulary

from weak_ner.plugin.loaders import EvaluationBatches, TrainingBatches
from weak_ner.plugin.reader import WeakCorpusReader


@pytest.fixture
def export(tmp_path):
    def write(text, end):
        (tmp_path / "export.jsonl").write_text(json.dumps({"text": text, "label": [[0, end, "PER"]]}))
        return str(tmp_path / "export.jsonl")

    return write


@pytest.mark.parametrize(
    ("weak", "text", "tokens"),
    [
        (("Juma/B-PER anaimba", {"language": "sw"}), "Ng'ang'a anaimba", ["Ng'ang'a", "anaimba"]),
        ("王/B-PER 买 i 6", "Li买了", ["L", "i", "买", "了"]),
    ],
)
def test_an_export_is_cut_as_the_model_cuts_text(corpus_file, export, weak, text, tokens):
    gold = export(text, len(tokens[0]))
    training = TrainingBatches(WeakCorpusReader(), {"gold": [gold], "weak": [corpus_file(weak)]})
    assert training.corpus.record(0)["tokens"] == tokens
    evaluation = EvaluationBatches(WeakCorpusReader(), gold)  # as `allennlp evaluate` builds it
    evaluation.index_with(Vocabulary.from_instances(training.iter_instances()))
    assert evaluation.corpus.record(0)["tokens"] == tokens
