"""Named-entity taggers for any language or domain, without an annotated corpus."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from weak_ner.corpus.errors import InputError

if TYPE_CHECKING:
    from weak_ner.api.journey import export, label, score, train
    from weak_ner.network.network_crf import NetworkCrf
    from weak_ner.tagging.tagger import Tagger

__all__ = ["InputError", "export", "label", "load", "score", "train"]


def __getattr__(name: str) -> Any:
    """These are imported when they are first used, so that a command starts at once."""
    if name in __all__:
        return getattr(import_module("weak_ner.api.journey"), name)
    raise AttributeError(f"module 'weak_ner' has no attribute {name!r}")


def load(archive: str | os.PathLike[str], device: str | None = None) -> "Tagger[NetworkCrf]":  # noqa: UP037
    """The tagger in a `model.tar.gz` or a training folder, on a GPU if there is one and `device` names no other."""
    from weak_ner.tagging.archive import load_model
    from weak_ner.tagging.tagger import Tagger

    return Tagger(load_model(archive, device))
