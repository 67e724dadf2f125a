"""The words, the types and the tokeniser of a corpus, in the one object that AllenNLP hands from data to a new model.

A saved model does not read them from here: it has its `Settings`.
"""

import json
from functools import lru_cache

from allennlp.data import Vocabulary

from weak_ner.corpus.tags import TagSet
from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.network.features import RESERVED_WORDS
from weak_ner.network.settings import Settings
from weak_ner.tagging.archive import ARCHIVE_FORMAT

WORDS = "tokens"
TYPES = "type_labels"
TOKENIZER = "setting_labels"  # AllenNLP adds no padding token to a namespace that ends in "labels"


@lru_cache(4)
def entries_of(tokenizer: Tokenizer) -> list[str]:
    """With the format, which the releases that read only format 1 look for here."""
    return [
        f"{name}={json.dumps(value)}" for name, value in (tokenizer.settings() | {"format": ARCHIVE_FORMAT}).items()
    ]


def _listed(vocab: Vocabulary, namespace: str) -> list[str]:
    return list(vocab.get_index_to_token_vocabulary(namespace).values())


def words_of(vocab: Vocabulary) -> list[str]:
    return _listed(vocab, WORDS)[len(RESERVED_WORDS) :]


def tag_set_of(vocab: Vocabulary) -> TagSet:
    return TagSet(sorted(_listed(vocab, TYPES)))


def tokenizer_of(vocab: Vocabulary) -> Tokenizer:
    found = {name: json.loads(value) for name, value in (entry.split("=", 1) for entry in _listed(vocab, TOKENIZER))}
    return Tokenizer.from_settings(Tokenizer().settings() | found)


def vocabulary_of(settings: Settings) -> Vocabulary:
    return Vocabulary(
        tokens_to_add={WORDS: settings.words, TYPES: settings.types, TOKENIZER: entries_of(settings.tokenizer)}
    )
