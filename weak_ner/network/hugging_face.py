"""Loading and running Hugging Face models, for the `transformer` embedder and for teachers."""

from functools import partial
from traceback import format_exception
from typing import Any

import numpy as np
import torch
from torch import Tensor

from weak_ner.corpus.errors import InputError
from weak_ner.network.fast_cpu.threads import survive_fork
from weak_ner.network.features import PieceFeatures
from weak_ner.network.windows import CPU_PADDING, CPU_PIECES, piece_groups

MAX_WINDOW = 512
SPACES = ("▁", "Ġ")  # as SentencePiece and byte-level tokenisers write one
GPU_PIECES = 16_384  # in one call


def _read_newer_keys(config: Any) -> None:
    """transformers 5 saves the bases of rotary positions under a key that ours would pass over in silence."""
    rotary = getattr(config, "rope_parameters", None) or {}
    for key, layers in (("global_rope_theta", "full_attention"), ("local_rope_theta", "sliding_attention")):
        if layers in rotary:
            setattr(config, key, rotary[layers]["rope_theta"])
    if "rope_theta" in rotary:
        config.rope_theta = rotary["rope_theta"]


def _load_tokenizer(name: str, config: Any) -> Any:
    """transformers 5 has another name for the class that reads any tokenizer.json, and lists what ours maps."""
    from transformers import AutoTokenizer, PreTrainedTokenizerFast
    from transformers.models.auto.tokenization_auto import get_tokenizer_config

    saved = get_tokenizer_config(name)
    kinds = f"{type(config).__name__} {config.tokenizer_class} {saved.get('tokenizer_class')}"
    if "TransfoXL" in kinds or "Rag" in kinds:
        raise InputError("its tokeniser may be a pickle")
    reader = PreTrainedTokenizerFast if "TokenizersBackend" in kinds else AutoTokenizer
    return reader.from_pretrained(name, add_prefix_space=True, extra_special_tokens={}, trust_remote_code=False)


def load_pretrained(
    name: str, head: str = "AutoModel", with_weights: bool = True, depth: float = 1.0
) -> tuple[Any, Any, list[str]]:
    """The tokeniser and the model of a name on the Hub or a folder, and the names of the weights that it lacks.

    No code that the model brings is run. `head` names one of transformers' auto classes. Only the lowest layers are
    loaded, which are the share `depth` of all.
    """
    import transformers

    survive_fork()
    no_code, auto_class = {"trust_remote_code": False}, getattr(transformers, head)
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # it warns of each unused head, and the callers check what is missing
    try:
        # A saved configuration says that its attention is chosen, but not which, and so would get the slowest.
        config = transformers.AutoConfig.from_pretrained(name, _attn_implementation_autoset=False, **no_code)
        _read_newer_keys(config)
        if depth < 1 and not config.is_encoder_decoder:
            config.num_hidden_layers = max(1, round(depth * config.num_hidden_layers))
        tokenizer = _load_tokenizer(name, config)
        if not with_weights:
            return tokenizer, auto_class.from_config(config, **no_code).float(), []
        model, loading = auto_class.from_pretrained(name, config=config, output_loading_info=True, **no_code)
        return tokenizer, model.float(), loading["missing_keys"]
    except Exception as error:  # transformers and the libraries under it share no class of error
        reason = str(error).partition("\n")[0]
        if "trust_remote_code" in str(error):
            reason = "it needs code of its own, which is never run"
        elif "not in the zipfile format" in "".join(format_exception(error)):
            reason = "its weights are in the format of before PyTorch 1.6, which is unsafe. Find them as safetensors"
        elif "weights_only" in str(error) or "Unable to load weights" in reason:
            reason = "its weights are damaged, or hold more than tensors"
        raise InputError(f"cannot load the Hugging Face model {name}: {reason}") from error
    finally:
        transformers.logging.set_verbosity(verbosity)


def _split(tokenizer: Any, words: list[str]) -> list[list[int]]:
    texts = [[word] for word in words]
    return tokenizer(texts, is_split_into_words=True, add_special_tokens=False, verbose=False)["input_ids"]


def unspaced_pieces(tokenizer: Any) -> list[list[int]]:
    """For each piece that is a space and at most one character: its id, and that of the character alone, if any."""
    ids = tokenizer.get_vocab()
    spaced = sorted((ids[piece], piece[1:]) for piece in ids if piece[:1] in SPACES and len(piece) <= 2)
    return [[number, ids[rest]] if rest else [number] for number, rest in spaced if not rest or rest in ids]


def piece_features(tokenizer: Any, config: Any) -> PieceFeatures:
    framed = tokenizer("a", return_special_tokens_mask=True)
    inner = [place for place, special in enumerate(framed["special_tokens_mask"]) if not special]
    before, after = framed["input_ids"][: inner[0]], framed["input_ids"][inner[-1] + 1 :]
    # RoBERTa and its kin start their positions at 2. XLNet has no limit, and says -1.
    limits = getattr(config, "max_position_embeddings", MAX_WINDOW) - 2, tokenizer.model_max_length, MAX_WINDOW
    window = max(1, min(limit for limit in limits if limit > 0) - len(before + after))
    padding, unknown = tokenizer.pad_token_id or 0, tokenizer.unk_token_id or 0
    return PieceFeatures(partial(_split, tokenizer), window, before, after, padding, unknown)


def read_pieces(model: torch.nn.Module, pieces: Tensor, lengths: Tensor, layers: int = 1) -> Tensor:
    """(windows, longest, width): the model's first output, computed on groups of windows of similar length.

    With more `layers`, it is the sum of the normalised states of the last layer and of every second one below it.
    """

    def read(pieces: Tensor, lengths: Tensor) -> Tensor:
        attended = torch.arange(pieces.shape[1], device=pieces.device) < lengths[:, None]
        output = model(input_ids=pieces, attention_mask=attended.long(), output_hidden_states=layers > 1)
        if layers == 1:
            return output[0].float()
        states = torch.stack(output.hidden_states[::-2][:layers]).float()
        return torch.nn.functional.layer_norm(states, [int(states.shape[3])]).sum(dim=0)

    if torch.jit.is_tracing():
        return read(pieces, lengths)
    counts, budget = lengths.cpu().numpy(), GPU_PIECES if pieces.is_cuda else CPU_PIECES
    groups = piece_groups(counts, budget, budget if pieces.is_cuda or model.training else CPU_PADDING)
    outputs = [read(pieces[group, : counts[group].max()], lengths[group]) for group in groups]
    padded = [torch.nn.functional.pad(one, (0, 0, 0, pieces.shape[1] - one.shape[1])) for one in outputs]
    return torch.cat(padded)[np.argsort(np.concatenate(groups))]
