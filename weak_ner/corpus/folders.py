"""Commands that read a weak corpus also take the folder that `weak-ner wiki` writes."""

import os

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.files import STANDARD_STREAM


def corpus_file(path: str) -> str:
    file = os.path.join(path, "train.jsonl") if os.path.isdir(path) else path
    if file != STANDARD_STREAM and not os.path.exists(file):
        raise InputError(f"{file}: no such file.")
    return file
