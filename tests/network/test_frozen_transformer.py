import json
import os

import numpy as np
import pytest
import torch

import weak_ner
from weak_ner.network import state_cache
from weak_ner.network.batch import Batch
from weak_ner.network.features import PieceFeatures
from weak_ner.network.frozen_transformer import FrozenTransformer
from weak_ner.network.hugging_face import load_pretrained
from weak_ner.network.state_cache import StateCache
from weak_ner.tagging.archive import load_model
from weak_ner.tagging.export.graphs import write_model
from weak_ner.tagging.export.onnx_model import OnnxModel
from weak_ner.tagging.tagger import Tagger

SENTENCES = ["Ann/B-PER left/O Oslo/B-LOC", "so/O Bo/B-PER sings/O"] * 40


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WEAK_NER_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def bert(save_tiny_bert, tmp_path):
    return save_tiny_bert(tmp_path / "bert")


@pytest.mark.parametrize("may_round", [True, False])
def test_cached_states_are_the_encoders_and_are_read_once(bert, may_round, monkeypatch):
    if not may_round:
        monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", bool, raising=False)
    batch, first = Batch.of([["Ann", "left", "Oslo"], ["a"], ["a"]]), FrozenTransformer(bert).eval()
    inputs = list(map(torch.from_numpy, first.features(batch)))
    direct = first(*inputs)[batch.present]
    first.use_cache()
    assert first.uncached_pieces(batch) == 13 + 3
    torch.testing.assert_close(first(*inputs)[batch.present], direct, atol=0.15 if may_round else 0.01, rtol=0)
    later = FrozenTransformer(bert)
    later.use_cache()
    assert later.uncached_pieces(batch) == 0
    next(later.encoder.parameters()).add_(1)
    later.use_cache()
    assert later.uncached_pieces(batch) == 16


def test_the_cache_is_private_and_drops_its_oldest_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(state_cache, "MAX_BYTES", 1_000_000)
    cache, pieces, lengths = StateCache(b"one"), np.arange(400).reshape(200, 2), np.full(200, 2)
    states = np.random.default_rng(0).random((200, 2, 4000)).astype(np.float16)
    for rows in np.split(np.arange(200), 20):
        cache.put(pieces[rows], lengths[rows], states[rows])
    assert cache.get(pieces[:1], lengths[:1], 4000) is None
    assert np.array_equal(cache.get(pieces[-10:], lengths[-10:], 4000), states[-10:])
    status = os.stat(tmp_path / "cache" / "encoder-states.sqlite")
    assert status.st_size < 1_300_000 and status.st_mode & 0o077 == 0


def test_only_the_lower_layers_are_loaded(save_tiny_bert, tmp_path):
    bert = save_tiny_bert(tmp_path, layers=6)
    assert len(FrozenTransformer(bert, depth=0.84).encoder.encoder.layer) == 5


def test_every_second_layer_from_the_top_is_summed(save_tiny_bert, tmp_path):
    embedder = FrozenTransformer(save_tiny_bert(tmp_path, layers=5), layers=2).eval()
    pieces, lengths, _ = map(torch.from_numpy, embedder.features(Batch.of([["Ann", "left"]])))
    states = embedder.encoder(pieces, output_hidden_states=True).hidden_states
    expected = sum(torch.nn.functional.layer_norm(states[layer], [embedder.width]) for layer in (3, 5))
    torch.testing.assert_close(embedder.read(pieces, lengths), expected)


@pytest.mark.parametrize(("by_character", "expected"), [(False, [1, 7, 2, 6]), (True, [7, 4, 6])])
def test_words_written_without_a_space_get_none(by_character, expected):
    pieces = {"买": [1, 7], "a": [2], ",": [3]}  # 1 is a bare space, and 2 and 3 begin with one
    unspaced = [[1], [2, 4], [3, 6]]
    features = PieceFeatures(lambda words: [[*pieces[w]] for w in words], 9, [], [], 0, 0, unspaced, by_character)
    assert features(Batch.of([["买", "a", ","]]))[0].tolist() == [expected]


def test_a_model_saved_by_transformers_5_loads(bert):
    for name, keys in {
        "tokenizer_config": {"tokenizer_class": "TokenizersBackend", "extra_special_tokens": ["[MASK]"]},
        "config": {"rope_parameters": {"sliding_attention": {"rope_theta": 50.0}}},
    }.items():
        with open(f"{bert}/{name}.json") as file:
            saved = json.load(file)
        with open(f"{bert}/{name}.json", "w") as file:
            json.dump(saved | keys, file)
    tokenizer, model, _ = load_pretrained(bert)
    assert tokenizer.tokenize("ab") == ["a", "##b"] and model.config.local_rope_theta == 50


def test_a_cpu_run_freezes_the_encoder_and_can_distil_and_export(bert, corpus_file, run_weak_ner, tmp_path):
    (tmp_path / "raw.txt").write_text("Ann left Oslo\n" * 5)
    run, text = tmp_path / "run", "Ann left Oslo"
    options = "--gold", corpus_file(*SENTENCES), "--encoder", bert, "--out", run
    result = run_weak_ner("train", *options, "--distil", "--text", tmp_path / "raw.txt")
    assert "The encoder is frozen" in result.output and "frozen_transformer" in (run / "config.json").read_text()
    model, small = load_model(run / "model.tar.gz"), load_model(run / "small.tar.gz")
    pretrained = FrozenTransformer(bert).encoder.embeddings.word_embeddings.weight
    assert torch.equal(model.network.frozen.encoder.embeddings.word_embeddings.weight, pretrained)
    assert model.network.frozen.fluency < 0.4  # each letter is a piece
    assert not small.network.frozen and small.settings.facts["training"]["sentences"] == 85
    batch = Batch.of([text.split()])
    with torch.no_grad():
        for scores in (model.emissions(batch, "own"), *model.emissions(batch, "pretrained").chunk(2, dim=2)):
            assert model.decode(scores, batch).tolist() == [[3, 0, 1]]
    write_model(model, tmp_path / "exported", False)
    for tagger in (Tagger(OnnxModel(tmp_path / "exported")), weak_ner.load(run / "small.tar.gz")):
        assert tagger.tag(text)["tags"] == ["B-PER", "O", "B-LOC"]
    assert "is cached" in run_weak_ner("train", *options, "--force").output
    assert not (run / "small.tar.gz").exists()  # it was another model's student
