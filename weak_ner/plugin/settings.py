"""What training works out from the corpus and a loaded model needs again.

It lives in the vocabulary, the one thing that AllenNLP hands from the data to the model, the workers and the archive.
"""

import json
from typing import Any

from allennlp.data import Vocabulary

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.tags import TagSet
from weak_ner.corpus.tokenizer import Tokenizer

ARCHIVE_FORMAT = 1
WORDS = "tokens"
TYPES = "type_labels"
SETTINGS = "setting_labels"  # AllenNLP adds no padding token to a namespace that ends in "labels"


def entry(name: str, value: Any) -> str:
    return f"{name}={json.dumps(value)}"


def setting(vocab: Vocabulary, name: str, first_value: Any = None) -> Any:
    """The value recorded under `name`. If there is none yet, `first_value` is recorded."""
    for line in vocab.get_token_to_index_vocabulary(SETTINGS):
        key, _, value = line.partition("=")
        if key == name:
            return json.loads(value)
    vocab.add_token_to_namespace(entry(name, first_value), SETTINGS)
    return first_value


def listed(vocab: Vocabulary, namespace: str) -> list[str]:
    return list(vocab.get_index_to_token_vocabulary(namespace).values())


def training_words(vocab: Vocabulary) -> list[str]:
    """The vocabulary as the corpus made it, before pretrained vectors added their words."""
    words = listed(vocab, WORDS)
    return words[: setting(vocab, "training_words", len(words))]


def tag_set_of(vocab: Vocabulary) -> TagSet:
    return TagSet(sorted(listed(vocab, TYPES)))


def tokenizer_of(vocab: Vocabulary) -> Tokenizer:
    return Tokenizer(setting(vocab, "language"), setting(vocab, "characters", False))


def check_format(vocab: Vocabulary, name: str = "this model") -> None:
    found = setting(vocab, "format", ARCHIVE_FORMAT)
    if found > ARCHIVE_FORMAT:
        raise InputError(
            f"{name} is in archive format {found}, and this release reads format {ARCHIVE_FORMAT}. Upgrade weak_ner."
        )
