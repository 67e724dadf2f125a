"""Training, evaluation and tagging cut text alike."""

import json

import pytest
from allennlp.data import Vocabulary

import weak_ner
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


def test_a_model_of_column_files_finds_in_text_what_it_finds_in_tokens(small_config, train_config, tmp_path):
    names = {"O'Brien": "PER", "Jean-Paul": "PER", "AT&T": "ORG", "St. Louis": "LOC", "1,2-DMH": "DRUG"}
    rows = {name: [f"{word} {'BI'[at]}-{kind}" for at, word in enumerate(name.split())] for name, kind in names.items()}
    sentences = ["\n".join(["We O", "did O", "n't O", "see O", *rows[name], ". O"]) for name in names]
    (tmp_path / "gold.conll").write_text("\n\n".join(sentences * 8))
    paths = {"train_data_path": {"gold": [str(tmp_path / "gold.conll")]}, "validation_data_path": None}
    phases = "{ phases:: [{ name: 'a', data: ['gold'], batch_size: 5, epochs: 5 }], optimizer+:: { lr: 0.02 } }"
    tagger = weak_ner.load(train_config(small_config("best", extension=phases, **paths)) / "model.tar.gz")
    for name, kind in names.items():
        result = tagger.tag(f"We didn't see {name}.")
        assert [(entity["text"], entity["label"]) for entity in result["entities"]] == [(name, kind)]
        assert result["words"] == ["We", "did", "n't", "see", *name.split(), "."]
