"""Named-entity taggers for any language or domain, without an annotated corpus."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from weak_ner.tagging.tagger import Tagger


def load(archive: str | os.PathLike[str], device: str | None = None) -> "Tagger":
    """The tagger in a `model.tar.gz` or a training folder, on a GPU if there is one and `device` names no other."""
    from weak_ner.plugin.loading import import_plugin

    import_plugin()
    from weak_ner.tagging.archive import load_tagger

    return load_tagger(archive, device)
