"""The migration from archive format 1, whose settings lay in AllenNLP's config and among its vocabulary's tokens."""

import json
import re
from pathlib import Path
from typing import Any

from torch import Tensor

from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.network.encoders import ENCODERS
from weak_ner.network.settings import Settings, as_part

RECORDED = "vocabulary/setting_labels.txt"  # lines of `name=JSON`
_RENAMED = {
    "feedforward._linear_layers.": "feedforward.layers.",
    "feedforward._activations.": "feedforward.activations.",
}
_RENAMED_IN_OUR_ENCODERS = {
    "encoder.lstm.": "encoder.rnn.",
    "encoder._module.": "encoder.rnn.",
    "encoder._transformer.": "encoder.transformer.",
    "encoder._positional_embedding.": "encoder.positions.",
}


def _tokens(path: Path) -> list[str]:
    return [line.replace("@@NEWLINE@@", "\n") for line in re.split("\r?\n", path.read_bytes().decode())[:-1]]


def migrate(folder: Path, weights: dict[str, Tensor]) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The settings and the weights as format 2 has them. The temperature stays in the weights."""
    model = json.loads((folder / "config.json").read_bytes())["model"]
    recorded = {name: json.loads(value) for name, value in (line.split("=", 1) for line in _tokens(folder / RECORDED))}
    tokenizer = Tokenizer(recorded.get("language"), recorded.get("characters", False))
    words = _tokens(folder / "vocabulary/tokens.txt")[1:]  # the first is the unknown word; the padding is not listed
    learned = recorded.get("training_words", len(words) + 2) - 2

    chosen = tokenizer.by_character and model.get("character_embedders") or model["embedders"]
    embedders, weights = {name: as_part(part) for name, part in chosen.items()}, dict(weights)
    for name, part in embedders.items():
        if part["type"] == "words":
            part |= {"dim": recorded["word_dim"], "pretrained_words": words[learned:]}
        elif part["type"] == "bigrams":
            part["keys"] = [key for key in weights.pop(f"embedders.{name}.known").tolist() if key >= 0]
    same = {
        key: model[key] for key in model.keys() & {"encoder", "feedforward", "input_dropout", "dropout", "decoding"}
    }
    types = sorted(_tokens(folder / "vocabulary/type_labels.txt"))
    settings = Settings(types, words[:learned], embedders, tokenizer=tokenizer, **same)

    is_ours = settings.encoder and as_part(settings.encoder)["type"] in ENCODERS
    for old, new in (_RENAMED | (_RENAMED_IN_OUR_ENCODERS if is_ours else {"encoder.": "encoder.wrapped."})).items():
        weights = {new + name[len(old) :] if name.startswith(old) else name: one for name, one in weights.items()}
    prefixed = {f"core.{'' if name.startswith('crf.') else 'network.'}{name}": one for name, one in weights.items()}
    return settings.to_json(), prefixed
