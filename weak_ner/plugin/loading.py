"""Loading AllenNLP and registering our parts, for the callers that do not go through `--include-package`."""

import gc
import pkgutil
import warnings
from importlib import import_module
from importlib.util import find_spec

from weak_ner.corpus.errors import InputError
from weak_ner.plugin.deferred_imports import deferring
from weak_ner.tagging.collector import CollectorPaused

FOR_TAGGING = ("network", "plugin")
FOR_TRAINING = (*FOR_TAGGING, "learning.edits", "plugin.training")
# AllenNLP imports these for parts that we rarely run, and they are most of its start-up.
SLOW_LIBRARIES = {
    "fairscale",
    "h5py",
    "nltk",
    "scipy",
    "sklearn",
    "spacy",
    "tensorboardX",
    "torchvision",
    "transformers",
}


def import_plugin(layers: tuple[str, ...] = FOR_TAGGING) -> None:
    if find_spec("allennlp") is None:
        raise InputError(
            "AllenNLP is not installed. Finish the installation with: pip install --no-deps allennlp==2.10.1"
        )
    with CollectorPaused(), warnings.catch_warnings(), deferring("allennlp", SLOW_LIBRARIES):
        warnings.simplefilter("ignore")
        for layer in layers:
            package = import_module(f"weak_ner.{layer}")
            for module in pkgutil.iter_modules(package.__path__):
                import_module(f"{package.__name__}.{module.name}")
        if not gc.get_freeze_count():  # makes the new objects old, without two passes of the collector
            gc.freeze()
            gc.unfreeze()
