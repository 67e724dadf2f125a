"""Named-entity taggers for any language or domain, without an annotated corpus."""

import os
from typing import TYPE_CHECKING

from weak_ner.corpus.errors import InputError

if TYPE_CHECKING:
    from weak_ner.network.network_crf import NetworkCrf
    from weak_ner.tagging.tagger import Tagger

__all__ = ["InputError", "load"]


def load(archive: str | os.PathLike[str], device: str | None = None) -> "Tagger[NetworkCrf]":
    """The tagger in a `model.tar.gz` or a training folder, on a GPU if there is one and `device` names no other."""
    from weak_ner.tagging.archive import load_model
    from weak_ner.tagging.tagger import Tagger

    return Tagger(load_model(archive, device))
