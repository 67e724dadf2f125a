import copy
import shutil
import string

import pytest
import torch
from safetensors.torch import load_file, save_file

import weak_ner
from weak_ner.network.batch import Batch
from weak_ner.network.freezing import freeze_all
from weak_ner.network.transformer import TransformerEmbedder


@pytest.fixture(scope="module")
def embedder(save_tiny_bert, tmp_path_factory):
    return TransformerEmbedder(save_tiny_bert(tmp_path_factory.mktemp("bert"))).eval()


def embed(embedder, sentences):
    ((rows, batch),) = Batch.all_of(sentences, len(sentences))
    vectors = dict(zip(rows.tolist(), embedder(*map(torch.from_numpy, embedder.features(batch))).detach(), strict=True))
    return [vectors[row][: len(words)] for row, words in enumerate(sentences)]


def first_pieces(embedder, words):
    """The same vectors, by the library's own route."""
    inputs = embedder.tokenizer(words, is_split_into_words=True, return_tensors="pt")
    return embedder.encoder(**inputs).last_hidden_state[0, [inputs.word_ids().index(n) for n in range(len(words))]]


def test_a_word_has_the_vector_of_its_first_piece(embedder):
    sentences = [["Ann", "left", "Oslo"], ["a"], ["so", "東京", "it", "is", "said"]]
    for words, vectors in zip(sentences, embed(embedder, sentences), strict=True):
        assert torch.allclose(vectors, first_pieces(embedder, words), atol=1e-5)


def test_freezing_for_tagging_keeps_the_vectors(embedder):
    sentences, twin = [["Ann", "left", "Oslo"], ["a"], list(string.ascii_letters)], copy.deepcopy(embedder)
    freeze_all(twin)
    with torch.no_grad():
        torch.testing.assert_close(embed(twin, sentences), embed(embedder, sentences), atol=3e-3, rtol=0)


def test_a_long_sentence_is_read_in_windows_with_context_on_both_sides(embedder):
    words = [string.ascii_letters[n * n % 52] for n in range(80)]
    vectors = embed(embedder, [words, ["short"]])[0]
    windows = [first_pieces(embedder, words[start : start + 32]) for start in (0, 24, 48)]
    assert torch.allclose(vectors, torch.cat([windows[0][:28], windows[1][4:28], windows[2][4:]]), atol=1e-5)


def test_words_without_pieces_keep_their_place(embedder):
    found, expected = embed(embedder, [["a", "\u200b", " ", "b"], ["a", "東", "東", "b"]])
    assert torch.allclose(found, expected, atol=1e-5)


def test_the_archive_needs_no_encoder_folder(
    save_tiny_bert, tmp_path, corpus_file, run_weak_ner, run_allennlp, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    save_tiny_bert(tmp_path / "bert")
    corpus = corpus_file(*["Ann/B-PER left/O Oslo/B-LOC"] * 100)
    phases = "{ phases:: [{ name: 'short', data: ['gold'], batch_size: 10, epochs: 4, learning_rate: 30 }] }"
    (tmp_path / "short.jsonnet").write_text(f"(import 'best.jsonnet') + {phases}")
    options = "--encoder", "bert", "--fine-tune", "--recipe", "short.jsonnet"
    result = run_weak_ner("train", "--gold", corpus, *options, "--out", "run")
    assert result.exit_code == 0, result.output
    shutil.move("run/model.tar.gz", "model.tar.gz")
    shutil.rmtree("bert")
    shutil.rmtree("run")
    tagger = weak_ner.load("model.tar.gz")
    assert tagger.tag("Ann left Oslo")["tags"] == ["B-PER", "O", "B-LOC"]
    assert len(tagger.tag("Ann left Oslo " * 500)["tags"]) == 1500
    assert run_allennlp("evaluate", "model.tar.gz", corpus, "--output-file", "scores.json") is None
    assert '"f1": 1.0' in (tmp_path / "scores.json").read_text()


def test_an_encoder_whose_weights_have_other_names_is_not_trained_from_random_ones(save_tiny_bert, tmp_path):
    name = save_tiny_bert(tmp_path)
    weights = load_file(tmp_path / "model.safetensors")
    save_file({f"own.{key}": one for key, one in weights.items()}, tmp_path / "model.safetensors", {"format": "pt"})
    with pytest.raises(weak_ner.InputError, match="lacks most of the weights"):
        TransformerEmbedder(name)
