"""All that a model is built from, but for its weights."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from weak_ner.corpus.tokenizer import Tokenizer

Part = dict[str, Any]  # a `type` and its keys, as in a config


@dataclass
class Settings:
    types: list[str]
    words: list[str]  # of the training corpus, in NFC, the most frequent first
    embedders: dict[str, Part]  # their vectors are joined in the order of their names
    encoder: Part | None = None
    feedforward: Part | None = None
    input_dropout: float = 0.0
    dropout: float = 0.0
    decoding: str = "viterbi"  # or "mbr", for Yang et al.'s Eq 3
    restores_case: bool = False  # of sentences that are all in lower case or capitals, or are headlines
    temperature: float = 1.0  # divides all scores before they become probabilities
    tokenizer: Tokenizer = Tokenizer()
    facts: dict[str, Any] = field(default_factory=dict)  # for a model card, such as "scores" and "sources"
    carried: dict[str, Any] | None = None  # lists and rules, as `Carried` takes them

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"tokenizer": self.tokenizer.settings(), "embedders": _without_files(self.embedders)}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Settings:
        tokenizer = Tokenizer.from_settings(saved["tokenizer"])
        parsed: dict[str, Any] = {"tokenizer": tokenizer, "embedders": _without_files(saved["embedders"])}
        return cls(**saved | parsed)


def _without_files(embedders: dict[str, Part]) -> dict[str, Part]:
    """A saved model has its pretrained weights with it, and must open no file that it names."""
    return {
        name: {key: value for key, value in as_part(part).items() if key != "pretrained_file"}
        for name, part in embedders.items()
    }


def as_part(part: Part | str) -> Part:
    """A config may give a bare type."""
    return {"type": part} if isinstance(part, str) else dict(part)


def build(kinds: Mapping[str, Callable[..., Any]], part: Part | str, **given: Any) -> Any:
    """The part, which can only be one of `kinds`. It gets those of `given` that it has a parameter for."""
    keys = as_part(part)
    kind = keys.pop("type", None)
    if kind not in kinds:
        raise ValueError(f"expected a type among {', '.join(kinds)}, got {kind}")
    parameters = inspect.signature(kinds[kind]).parameters
    keys = {key: value for key, value in given.items() if key in parameters} | keys
    for key in keys.keys() & parameters.keys():
        if parameters[key].annotation in (int, float):  # Jsonnet's external variables are strings
            keys[key] = parameters[key].annotation(keys[key])
    try:
        return kinds[kind](**keys)
    except TypeError as error:
        raise ValueError(f"the keys of {kind} do not fit: {error}") from error
