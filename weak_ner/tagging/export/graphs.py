"""Tracing a model into the files that `OnnxModel` reads."""

import json
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.onnx.utils import export as trace_to_onnx  # the newer exporter cannot trace an LSTM over padded sentences

from weak_ner.corpus.errors import InputError
from weak_ner.network.batch import Batch
from weak_ner.network.embedders import CharacterCnn, look_up
from weak_ner.network.frozen_transformer import FrozenTransformer
from weak_ner.network.hugging_face import read_pieces
from weak_ner.network.network_crf import NetworkCrf
from weak_ner.network.transformer import TransformerEmbedder
from weak_ner.tagging.export.int8 import round_weights
from weak_ner.tagging.export.onnx_model import ENCODER, NETWORK, PIECES, SETTINGS, OnnxModel

OPSET = 14
TOLERANCE = 0.01  # in a logit


class _Encoder(nn.Module):
    def __init__(self, embedder: TransformerEmbedder) -> None:
        super().__init__()
        self.encoder, self._layers = embedder.encoder, embedder.layers

    def forward(self, pieces: Tensor, lengths: Tensor) -> Tensor:
        return read_pieces(self.encoder, pieces, lengths, self._layers)


def _of_states(embedder: TransformerEmbedder, states: Tensor, lengths: Tensor, ends: Tensor) -> Tensor:
    """A pretrained embedder's encoder is a graph of its own, to be run on windows of like length."""
    return embedder.of_words(states, ends)


def _attend(layer: nn.MultiheadAttention, inputs: Tensor, *_: Tensor, key_padding_mask: Tensor, **__: object) -> tuple:
    """Self-attention over (time, batch, dim). A trace of PyTorch's own keeps the length of its example."""
    projected = nn.functional.linear(inputs, layer.in_proj_weight, layer.in_proj_bias)
    heads = projected.view(inputs.shape[0], inputs.shape[1], 3, layer.num_heads, layer.head_dim)
    queries, keys, values = heads.permute(2, 1, 3, 0, 4)  # each (batch, heads, time, head_dim)
    scores = queries @ keys.transpose(2, 3) * layer.head_dim**-0.5
    weights = scores.masked_fill(key_padding_mask.bool()[:, None, None], -torch.inf).softmax(dim=3)
    return layer.out_proj((weights @ values).permute(2, 0, 1, 3).flatten(2)), None


def _spell(cnn: CharacterCnn, ids: Tensor, lengths: Tensor) -> Tensor:
    """The character convolution as sums of table rows, which ONNX Runtime computes in under half the time."""
    responses, bias = cnn.prepare_weights()  # (width, alphabet, filters)
    # In place of a mask, a short word's last window is repeated.
    starts = torch.minimum(torch.arange(ids.shape[1] - len(responses) + 1), lengths[:, None] - len(responses))
    first, *others = (look_up(table, ids.gather(1, starts + offset)) for offset, table in enumerate(responses))
    return torch.tanh(sum(others, first).amax(dim=1) + cast(Tensor, bias))


_FOR_TRACING: dict[type, Callable[..., object]] = {nn.MultiheadAttention: _attend, CharacterCnn: _spell}
_FOR_TRACING |= dict.fromkeys([TransformerEmbedder, FrozenTransformer], _of_states)


class _Network(nn.Module):
    def __init__(self, model: NetworkCrf, names: list[str]) -> None:
        super().__init__()
        self.network, self._names, self._temperature = model.network, names, model.crf.temperature

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.network(dict(zip(self._names, inputs, strict=True))) / self._temperature


def sample_batch(model: NetworkCrf, *lengths: int) -> Batch:
    """Sentences of these lengths, in known and unknown words."""
    words, random = [*model.settings.words[:20], "Unheard-of", "7"], np.random.default_rng(0)
    sentences = [[words[word] for word in random.integers(len(words), size=length)] for length in lengths]
    return next(Batch.all_of(sentences, len(sentences)))[1]


def write_model(model: NetworkCrf, folder: Path, int8: bool) -> None:
    """A trace may keep a size or a branch of its example, so the graphs are checked on batches of other shapes."""
    model.use_kernels(False)
    pretrained = next((name for name, one in model.embedders.items() if isinstance(one, TransformerEmbedder)), None)
    settings = {
        "types": model.types,
        "tokenizer": model.tokenizer.settings(),
        "cased_words": model.recaser and model.settings.words,
        "carried": model.settings.carried,
        "features": model.featuriser.to_json(),
        "transitions": (model.crf.transitions / model.crf.temperature).tolist(),
        "decoding": model.settings.decoding,
        "reads_in_windows": bool(model.settings.encoder),
        "pretrained": pretrained,
    }
    folder.mkdir(parents=True)
    (folder / SETTINGS).write_text(json.dumps(settings))
    with torch.no_grad():
        _trace_graphs(model, pretrained, folder)
        exported = OnnxModel(folder, 1)
        for batch in (sample_batch(model, 1), sample_batch(model, 2, 7, 7, 8, 8), sample_batch(model, 70, 3)):
            expected = model.emissions(batch).numpy() / model.crf.temperature
            try:
                gap = np.abs(exported.emissions(batch) - expected)[batch.present].max()
            except Exception as error:  # ONNX Runtime's errors share no other class
                raise _refusal(error) from error
            if not gap < TOLERANCE:
                raise _refusal(f"its scores differ by {gap:.2g}")
    del exported
    for path in list(folder.glob("*.onnx")) if int8 else ():
        _save(round_weights(onnx.load(path), products=path.name == ENCODER), path)


def _trace_graphs(model: NetworkCrf, pretrained: str | None, folder: Path) -> None:
    inputs = {name: torch.from_numpy(array) for name, array in model.featuriser(sample_batch(model, 4, 6, 5)).items()}
    if pretrained and isinstance(embedder := model.embedders[pretrained], TransformerEmbedder):
        if not embedder.tokenizer.is_fast:
            raise InputError("This encoder cannot be exported: its tokeniser needs transformers itself to run.")
        pieces = json.loads(embedder.tokenizer.backend_tokenizer.to_str()) | {"truncation": None, "padding": None}
        (folder / PIECES).write_text(json.dumps(pieces, ensure_ascii=False), "utf-8")
        windows = {name: inputs[f"{pretrained}.{name}"] for name in ("pieces", "lengths")}
        _trace(_Encoder(embedder), windows, folder / ENCODER)
        inputs[f"{pretrained}.pieces"] = torch.zeros(*windows["pieces"].shape, embedder.width)
    rewritten = [module for module in model.network.modules() if type(module) in _FOR_TRACING]
    for module in rewritten:
        vars(module)["forward"] = partial(_FOR_TRACING[type(module)], module)
    try:
        _trace(_Network(model, list(inputs)), inputs, folder / NETWORK)
    finally:
        for module in rewritten:
            del module.forward


def _trace(module: nn.Module, inputs: dict[str, Tensor], path: Path) -> None:
    axes = {name: {axis: f"{name}{axis}" for axis in range(min(one.dim(), 2))} for name, one in inputs.items()}
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        traced = f"{scratch}/{path.name}"  # weights of over 2 GB become many files beside it
        try:
            trace_to_onnx(
                module.eval(),
                tuple(inputs.values()),
                traced,
                input_names=list(inputs),
                dynamic_axes=axes,
                opset_version=OPSET,
            )
        except Exception as error:  # the tracer runs the code of any encoder
            raise _refusal(error) from error
        _save(onnx.load(traced), path)


def _save(graph: onnx.ModelProto, path: Path) -> None:
    onnx.helper.strip_doc_string(graph)  # which may quote source files by their paths
    weights = path.with_suffix(".weights")
    weights.unlink(missing_ok=True)  # or else they are added to it
    onnx.save(graph, path, save_as_external_data=True, location=weights.name)


def _refusal(cause: Exception | str) -> InputError:
    return InputError(f"This model's network cannot be exported to ONNX: {str(cause).splitlines()[0][:300]}")
