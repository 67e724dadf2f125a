"""A model as a package that pip installs: its graphs, and a copy of the modules that tagging imports."""

import keyword
import re
import sys
from importlib.metadata import version
from pathlib import Path

from weak_ner.corpus.errors import InputError
from weak_ner.network.network_crf import NetworkCrf
from weak_ner.tagging.export.card import model_card
from weak_ner.tagging.export.graphs import write_model
from weak_ner.tagging.export.onnx_model import PIECES

_OWN_IMPORT = re.compile(r"^from weak_ner\.([\w.]+) import", re.MULTILINE)  # indented ones are seldom run in tagging
# What an exported package installs, by the names of both packages and modules. pip would take it for one of them.
_TAKEN = {"numpy", "onnxruntime", "regex", "sentencex", "tokenizers", "flatbuffers", "packaging", "protobuf", "google"}
_TAKEN |= {"huggingface_hub", "pip", "setuptools", "spacy", "ahocorasick_rs", "weak_ner"}

_INIT = '''"""A named-entity tagger, exported from weak_ner."""

from pathlib import Path

from weak_ner.corpus.errors import InputError
from weak_ner.tagging.export.onnx_model import OnnxModel
from weak_ner.tagging.tagger import Tagger

__all__ = ["InputError", "load"]


def load(threads: int | None = None) -> Tagger[OnnxModel]:
    """The tagger. It computes on all cores, unless `threads` says how many."""
    return Tagger(OnnxModel(Path(__file__).resolve().with_name("model"), threads))
'''
_MAIN = """from weak_ner.tagging.export.command import main

from . import load

main(__package__, load)
"""
_PROJECT = """[build-system]
requires = ["flit_core>=3.4"]
build-backend = "flit_core.buildapi"

[project]
name = "{name}"
version = "1.0.0"
description = "A named-entity tagger"
readme = "README.md"
requires-python = ">=3.14"
dependencies = {dependencies}
"""
_USAGE = """Install this folder with `pip install .`, and then:

```python
import {name}

tagger = {name}.load()
tagger.tag("One text, or a list of them.")
tagger.tag_tokens([["Already", "split", "."]])
```

Each result has `words`, `tags` and `entities`. An entity has its `text`, `label`, `start`, `end` and `confidence`.

This tags a column of a CSV file, and writes a row for each entity, with the other columns:

```console
python -m {name} table.csv --text-column NAME > entities.csv
```"""


def check_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z](\w{0,98}[A-Za-z0-9])?", name, re.ASCII) or keyword.iskeyword(name):
        raise InputError(f"{name!r} cannot name a package. Use ASCII letters, digits and underscores, as in my_tagger.")
    if name.lower() in _TAKEN or name.lower() in sys.stdlib_module_names:
        raise InputError(f"{name} is the name of another Python package. Choose one such as my_tagger.")


def write_package(model: NetworkCrf, folder: Path, name: str, int8: bool = False) -> None:
    files = folder / name / "model"
    write_model(model, files, int8)
    _write_module(_INIT, folder / name / "__init__.py", folder / name)
    _write_module(_MAIN, folder / name / "__main__.py", folder / name)
    # Another release of sentencex may cut sentences elsewhere, and an older one of tokenizers may not read the file.
    dependencies = ["numpy", "onnxruntime", "regex", f"sentencex=={version('sentencex')}"]
    dependencies += [f"tokenizers>={version('tokenizers')},<2"] * (files / PIECES).exists()
    if carried := model.settings.carried:
        _copy_module("labeling.sources.carried", folder / name)
        has_patterns = any(isinstance(rule.get("pattern"), list) for own in carried["rules"].values() for rule in own)
        dependencies += ["ahocorasick_rs>=0.22", *["spacy>=3.5,<4"] * has_patterns]
    (folder / "pyproject.toml").write_text(_PROJECT.format(name=name, dependencies=dependencies).replace("'", '"'))
    weights = "rounded to 8-bit integers" if int8 else "32-bit floats"
    (folder / "README.md").write_text(model_card(model, name, _USAGE.format(name=name), files, weights), "utf-8")


def _write_module(source: str, path: Path, package: Path) -> None:
    """Writes this source, and copies each of our modules that it imports into the package's `_runtime`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(source.replace("from weak_ner.", f"from {package.name}._runtime."), "utf-8")
    for parent in path.parents[: len(path.relative_to(package).parents)]:
        (parent / "__init__.py").touch()
    for module in _OWN_IMPORT.findall(source):
        _copy_module(module, package)


def _copy_module(module: str, package: Path) -> None:
    file = Path(*module.split(".")).with_suffix(".py")
    if not (package / "_runtime" / file).exists():
        _write_module((Path(__file__).parents[2] / file).read_text("utf-8"), package / "_runtime" / file, package)
