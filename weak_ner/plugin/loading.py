"""Loading AllenNLP and registering our parts, for the callers that do not go through `--include-package`."""

import pkgutil
import warnings
from importlib import import_module
from importlib.util import find_spec

from weak_ner.corpus.errors import InputError


def import_plugin() -> None:
    if find_spec("allennlp") is None:
        raise InputError(
            "AllenNLP is not installed. Finish the installation with: pip install --no-deps allennlp==2.10.1"
        )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for layer in ("weak_ner.plugin", "weak_ner.learning"):
            for module in pkgutil.walk_packages(import_module(layer).__path__, f"{layer}."):
                import_module(module.name)
