import numpy as np
import pytest
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.data.data_loaders import MultiProcessDataLoader

from weak_ner.corpus.errors import InputError
from weak_ner.plugin.reader import WeakCorpusReader


def members(reader, data_path):
    return {name: np.flatnonzero(part).tolist() for name, part in reader.subsets(reader.read_flat(data_path)).items()}


def test_high_quality_needs_both_scores_at_their_thresholds(corpus_file):
    scores = [(0.1, 0.1), (0.09, 0.9), (0.9, 0.09), (0.5, 0.3)]
    path = corpus_file(*[("Ann/B-PER sings", {"confidence": q, "coverage": n}) for q, n in scores])
    assert members(WeakCorpusReader(), path) == {
        "gold": [],
        "weak": [0, 1, 2, 3],
        "high_quality": [0, 3],
        "noisy": [1, 2],
    }
    assert members(WeakCorpusReader(min_confidence=0.5, min_coverage=0.3), path)["high_quality"] == [3]


def test_without_scores_only_typed_tokens_count(corpus_file):
    path = corpus_file("Ann/B-PER" + " a" * 9, "Ann/B-PER" + " a" * 10, "Ann/B-? Lee/I-? a/O")
    assert members(WeakCorpusReader(), path)["high_quality"] == [0]


def test_gold_is_always_high_quality(corpus_file):
    path = corpus_file("no/O name/O")
    assert members(WeakCorpusReader(), {"gold": [path], "weak": [path]}) == {
        "gold": [0],
        "weak": [1],
        "high_quality": [0],
        "noisy": [1],
    }


def test_a_folder_is_training_data_only_where_it_is_named_so(corpus_file, tmp_path):
    path = corpus_file("Ann/B-PER", name="train.jsonl")
    assert WeakCorpusReader().read_flat({"weak": [str(tmp_path)]}).files == [path]
    with pytest.raises(InputError, match="is a folder"):
        WeakCorpusReader().read_flat(str(tmp_path))


def test_a_misspelt_kind_of_data_is_refused(corpus_file):
    with pytest.raises(ConfigurationError, match="golden"):
        WeakCorpusReader().read_flat({"golden": [corpus_file("Ann/B-PER")]})


def test_tokens_are_mapped_from_disk_and_read_back(corpus_file):
    corpus = WeakCorpusReader().read_flat(corpus_file(*(f"w{n}/B-X|O and/O so" for n in range(700))))
    assert isinstance(corpus.word_ids.base, np.memmap) and isinstance(corpus.mask_ids.base, np.memmap)
    record = corpus.record(699)
    assert (record["tokens"], record["tags"], record["line"]) == (["w699", "and", "so"], ["B-X|O", "O", "?"], 700)


@pytest.mark.parametrize(
    "sentence, stated, expected",
    [
        ("北/B-LOC 京/I-LOC 好", {}, (None, True)),
        (("Ann/B-PER sings", {"language": "tn"}), {}, ("tn", False)),
        (("Ann/B-PER sings", {"language": "tn"}), {"language": "de", "characters": True}, ("de", True)),
    ],
)
def test_the_tokeniser_follows_the_corpus_unless_it_is_stated(corpus_file, sentence, stated, expected):
    reader = WeakCorpusReader(**stated)
    reader.read_flat(corpus_file(sentence))
    assert (reader.tokenizer.language, reader.tokenizer.by_character) == expected


@pytest.mark.parametrize("kind, last", [("gold", [1, 0, 0]), ("weak", [1, 1, 1]), (None, [1, 0, 0])])
def test_allennlps_own_loader_gives_the_masks(corpus_file, kind, last):
    path = corpus_file("Ann/B-PER Lee/I-? sings/O")
    loader = MultiProcessDataLoader(WeakCorpusReader(), {kind: [path]} if kind else path, batch_size=2)
    loader.index_with(Vocabulary.from_instances(loader.iter_instances()))
    (batch,) = loader
    masks, ids = batch["batch"].labels
    assert masks.allowed[ids].tolist() == [[[0, 1, 0], [0, 0, 1], last]]


def test_weak_files_of_the_same_text_are_joined_for_training(corpus_file):
    files = {"weak": [corpus_file("Ann/B-PER eats figs"), corpus_file("Ann eats figs/B-FOOD", name="b.jsonl")]}
    corpus = WeakCorpusReader().read_flat(files, for_training=True)
    assert (len(corpus), corpus.record(0)["tags"]) == (1, ["B-PER", "?", "B-FOOD"])
