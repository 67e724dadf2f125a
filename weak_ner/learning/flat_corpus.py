"""A corpus as flat arrays, ten bytes a token, mapped from temporary files so that it may be larger than memory."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

import numpy as np
from more_itertools import chunked

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import TagSet, is_typed, types_in
from weak_ner.learning.claims import Claims
from weak_ner.learning.labelled_batch import LabelledBatch, MaskTable
from weak_ner.network.batch import Lexicon, Numbering, batches_by_length, grid

MAX_MASKS = 2**16
SENTENCE = np.dtype(
    [
        ("length", np.int32),
        ("file", np.int32),
        ("line", np.int64),
        ("document", np.int32),  # -1 where unknown
        ("confidence", np.float32),
        ("coverage", np.float32),
    ]
)


class _Column:
    def __init__(self, dtype: np.dtype | type) -> None:
        self._dtype = dtype
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (closed in `mapped`)

    def extend(self, values: Iterable) -> np.ndarray:
        chunk = values if isinstance(values, np.ndarray) else np.fromiter(values, self._dtype)
        self._file.write(chunk.tobytes())
        return chunk

    def mapped(self) -> np.ndarray:
        with self._file as file:
            file.flush()
            return np.asarray(np.memmap(file, self._dtype, "r")) if file.tell() else np.empty(0, self._dtype)


def _quality(sentence: Sentence) -> tuple[float, float]:
    """Where the source gave no scores, its labels are taken as certain, and Cao et al.'s Eq 2 equals Eq 3."""
    coverage = sentence.coverage
    if coverage is None:
        coverage = sum(map(is_typed, sentence.tags)) / len(sentence.tags)
    return coverage if sentence.confidence is None else sentence.confidence, coverage


class FlatCorpus:
    """The sentences of some files, each given as its name, whether it is gold, and its sentences."""

    def __init__(self, files: Iterable[tuple[str, bool, Iterable[Sentence]]]) -> None:
        words, masks, documents = Numbering(), Numbering(), Numbering()
        word_ids, mask_ids, rows = _Column(np.int32), _Column(np.uint16), _Column(SENTENCE)
        self.files: list[str] = []
        self.languages: Counter[str | None] = Counter()
        self.gold_masks: Counter[str] = Counter()
        self.weak_masks: Counter[str] = Counter()
        self.claims, pattern_ids = Claims(), _Column(np.int32)
        gold_files = []
        for number, (name, gold, sentences) in enumerate(files):
            self.files.append(name)
            gold_files.append(gold)
            for chunk in chunked((sentence for sentence in sentences if sentence.tokens), 256):
                tags = list(chain.from_iterable(sentence.tags for sentence in chunk))
                (self.gold_masks if gold else self.weak_masks).update(tags)
                if len(self.gold_masks) + len(self.weak_masks) > MAX_MASKS:
                    raise InputError(f"{name}: more than {MAX_MASKS:,} distinct tags. Is the last column the tag?")
                mask_ids.extend(map(masks.__getitem__, tags))
                word_ids.extend(map(words.__getitem__, chain.from_iterable(sentence.tokens for sentence in chunk)))
                rows.extend(
                    (len(one.tokens), number, one.line, documents[one.document] if one.document else -1, *_quality(one))
                    for one in chunk
                )
                pattern_ids.extend(self.claims.number(chunk))
                self.languages.update(sentence.language for sentence in chunk)
        self.word_ids, self.mask_ids, self.sentences = word_ids.mapped(), mask_ids.mapped(), rows.mapped()
        self.pattern_ids = pattern_ids.mapped()
        self.masks: list[str] = list(masks)
        self.lengths = self.sentences["length"].astype(np.int64)
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.gold = np.array(gold_files, bool)[self.sentences["file"]]
        self.lexicon = Lexicon(list(words), tally(self.word_ids, len(words)))

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def types(self) -> list[str]:
        return sorted({name for mask in self.masks for name in types_in(mask)})

    def index_with(self, tag_set: TagSet) -> None:
        self.tag_set = tag_set
        self.mask_table = MaskTable(self.masks, tag_set)

    def batch(self, sentences: np.ndarray) -> LabelledBatch:
        lengths = self.lengths[sentences]
        places = grid(self.starts[sentences], lengths)
        words = self.word_ids[places].astype(np.int64)
        return LabelledBatch(self.lexicon, words, lengths, self.mask_table, self.mask_ids[places], sentences, places)

    def spread(self, tokens: int, among: np.ndarray | None = None) -> np.ndarray:
        """The sentences that `among` marks, or all. If they have more than about this many tokens, an even spread."""
        sentences = np.arange(len(self)) if among is None else np.flatnonzero(among)
        return sentences[:: int(self.lengths[sentences].sum()) // tokens + 1]

    def sample(self, tokens: int = 5_000_000) -> Iterator[LabelledBatch]:
        sentences = self.spread(tokens)
        lengths = self.lengths[sentences]
        return (self.batch(sentences[group]) for group in batches_by_length(lengths, lengths, 1024))

    def places(self, sentences: np.ndarray) -> np.ndarray:
        """The flat positions of these sentences' tokens, in a row."""
        lengths = self.lengths[sentences]
        return np.repeat(self.starts[sentences] - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())

    def record(self, sentence: int) -> dict[str, object]:
        """A sentence as a line of a corpus, with where it was read."""
        row, places = (
            self.sentences[sentence],
            slice(self.starts[sentence], self.starts[sentence] + self.lengths[sentence]),
        )
        return {
            "tokens": [self.lexicon.words[word] for word in self.word_ids[places]],
            "tags": [self.masks[mask] for mask in self.mask_ids[places]],
            "file": self.files[row["file"]],
            "line": int(row["line"]),
        }


def tally(ids: np.ndarray, size: int) -> np.ndarray:
    """How often each id occurs, without a copy of them all in memory."""
    counts = np.zeros(size, np.int64)
    for start in range(0, len(ids), 1 << 20):
        counts += np.bincount(ids[start : start + (1 << 20)], minlength=size)
    return counts


def mention_counts(masks: Counter[str]) -> Counter[str]:
    """How many mentions of each type a corpus with these tag counts has, or may have where sources disagree."""
    counts: Counter[str] = Counter()
    for mask, count in masks.items():
        counts.update({name: count * (f"B-{name}" in mask.split("|")) for name in types_in(mask)})
    return counts
