"""AllenNLP fields, through which corpora reach the vocabulary and single sentences reach the stock loaders."""

from collections.abc import Iterable
from unicodedata import normalize

import numpy as np
from allennlp.data import Field, Vocabulary
from overrides import overrides

from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import types_in
from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.network.batch import Batch
from weak_ner.plugin.vocabulary import TOKENIZER, TYPES, WORDS, entries_of, tag_set_of

Counts = dict[str, dict[str, int]]


def _count(counter: Counts, words: Iterable[tuple[str, int]], masks: Iterable[str], tokenizer: Tokenizer) -> None:
    for word, count in words:
        if not word.endswith("\r") and "@@NEWLINE@@" not in word:  # AllenNLP would read these back as other words
            counter[WORDS][normalize("NFC", word)] += count
    for mask in masks:
        for name in types_in(mask):
            counter[TYPES][name] += 1
    for entry in entries_of(tokenizer):
        counter[TOKENIZER][entry] += 1


class SentenceField(Field):
    """One sentence with its tag masks. A batch of them becomes a `Batch`."""

    def __init__(self, sentence: Sentence, tokenizer: Tokenizer) -> None:
        self.sentence = sentence
        self._tokenizer = tokenizer

    @overrides
    def count_vocab_items(self, counter: Counts) -> None:
        _count(counter, ((word, 1) for word in self.sentence.tokens), self.sentence.tags, self._tokenizer)

    @overrides
    def index(self, vocab: Vocabulary) -> None:
        self._tag_set = tag_set_of(vocab)

    @overrides
    def get_padding_lengths(self) -> dict[str, int]:
        return {}

    @overrides(check_signature=False)  # a batch is made of sentences, not of tensors
    def as_tensor(self, padding_lengths: dict[str, int]) -> Sentence:
        return self.sentence

    @overrides(check_signature=False)
    def batch_tensors(self, tensor_list: list[Sentence]) -> Batch:
        corpus = FlatCorpus([("batch", True, tensor_list)])
        corpus.index_with(self._tag_set)
        return corpus.batch(np.arange(len(corpus)))

    @overrides
    def human_readable_repr(self) -> dict[str, list[str]]:
        return {"tokens": self.sentence.tokens, "tags": self.sentence.tags}

    @overrides
    def __len__(self) -> int:
        return len(self.sentence.tokens)

    def __str__(self) -> str:
        return " ".join(self.sentence.tokens)


class CorpusField(Field):
    """A whole corpus, for building the vocabulary from counts that are already made."""

    def __init__(self, corpus: FlatCorpus, tokenizer: Tokenizer) -> None:
        self._corpus = corpus
        self._tokenizer = tokenizer

    @overrides
    def count_vocab_items(self, counter: Counts) -> None:
        lexicon = self._corpus.lexicon
        _count(counter, zip(lexicon.words, lexicon.counts.tolist(), strict=True), self._corpus.masks, self._tokenizer)
