"""Loading AllenNLP and registering our parts, for the callers that do not go through `--include-package`."""

import gc
import pkgutil
import warnings
from importlib import import_module
from importlib.util import find_spec

from weak_ner.corpus.errors import InputError

FOR_TAGGING = ("modules", "models")
FOR_TRAINING = ("dataset_readers", *FOR_TAGGING, "training")


def import_plugin(layers: tuple[str, ...] = FOR_TAGGING) -> None:
    if find_spec("allennlp") is None:
        raise InputError(
            "AllenNLP is not installed. Finish the installation with: pip install --no-deps allennlp==2.10.1"
        )
    was_collecting = gc.isenabled()
    gc.disable()  # these imports make millions of objects and no garbage
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for layer in layers:
                package = import_module(f"weak_ner.{layer}")
                for module in pkgutil.iter_modules(package.__path__):
                    import_module(f"{package.__name__}.{module.name}")
    finally:
        if was_collecting:
            gc.enable()
