"""The peers, installed in a folder of their own without their dependencies, so that they run on our torch."""

import shutil
import subprocess
import sys
from importlib import metadata

PEERS = [
    "allennlp-models==2.10.1",
    "pytorch-crf==0.7.2",
    "pytorch-partial-tagger==0.1.18",
    "torch-struct==0.5",
    "wikiextractor==3.1.0",
]
SHARED = ["torch", "numpy", "numba", "allennlp", "spacy", "transformers"]


def install(folder):
    """Puts the peers on the path. allennlp-models' `crf_tagger` becomes a module of that name."""
    if not (folder / "crf_tagger.py").exists():
        command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--upgrade", "--target", folder]
        subprocess.run([*command, "--ignore-requires-python", *PEERS], check=True)
        # AllenNLP imports all of allennlp-models wherever it finds it, and most of that needs further packages.
        models = folder / "allennlp_models"
        shutil.copy(models / "tagging" / "models" / "crf_tagger.py", folder)
        shutil.rmtree(models)
    sys.path.append(str(folder))


def versions():
    return ", ".join([f"{name} {metadata.version(name)}" for name in SHARED] + [p.replace("==", " ") for p in PEERS])
