"""The dataset reader: corpus files in, tag masks and the high-quality/noisy split out."""

import logging
import os
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
from allennlp.common import Lazy, Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader, Instance
from overrides import overrides
from tqdm import tqdm

from weak_ner.corpus.files import corpus_file
from weak_ner.corpus.options import ReadingOptions
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN
from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.labeling.joining import read_joined
from weak_ner.labeling.quality import MIN_CONFIDENCE, MIN_COVERAGE, is_high_quality
from weak_ner.learning.edits.contract import MaskEdit
from weak_ner.learning.edits.unknown import Free
from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.learning.tokenizing import tokenizer_for
from weak_ner.plugin.fields import SentenceField
from weak_ner.plugin.plain_errors import plain_errors

LARGE_INPUT = 10_000_000  # bytes; from here, reading takes long enough to be worth a line

logger = logging.getLogger(__name__)


def _files(data_path: Any) -> list[tuple[str, bool]]:
    """Each file, and whether it is gold. A folder means its train.jsonl only where it is named as weak or gold."""
    if not isinstance(data_path, dict | Params):
        return [(str(path), False) for path in (data_path if isinstance(data_path, list) else [data_path])]
    if not set(data_path) <= {"weak", "gold"}:
        raise ConfigurationError(f'expected a data path with the keys "weak" and "gold", got {sorted(data_path)}')
    files = []
    for kind in ("gold", "weak"):
        paths = data_path.get(kind, [])
        for path in paths if isinstance(paths, list) else [paths]:
            files.append((corpus_file(str(path)), kind == "gold"))
    return files


@DatasetReader.register("weak_corpus")
class WeakCorpusReader(DatasetReader):
    """Reads one corpus, or `{"weak": [...], "gold": [...]}`, in any format that `read_corpus` knows.

    `min_confidence` and `min_coverage` are the thresholds of Cao et al. 2019, Eq 4. `unknown` says what the unlabelled
    tokens of weak sentences become in training. `language` and `characters` choose the tokeniser that the model will
    use on raw text; left out, they follow from the corpus. The other keys are those of `ReadingOptions`.
    """

    def __init__(
        self,
        unknown: Lazy[MaskEdit] = Lazy(Free),  # noqa: B008 (it holds no state)
        min_confidence: float = MIN_CONFIDENCE,
        min_coverage: float = MIN_COVERAGE,
        language: str | None = None,
        characters: bool | None = None,
        skip_bad_rows: bool = False,
        format: str | None = None,
        encoding: str | None = None,
        tag_column: Any = None,
        text_column: Any = None,
        class_names: list[str] | None = None,
        files: Any = None,
        offset_unit: str | None = None,
    ) -> None:
        super().__init__()
        self._unknown = unknown
        self._thresholds = np.float32(min_confidence), np.float32(min_coverage)
        self._language = language
        self._characters = characters
        self.tokenizer: Tokenizer | None = None  # a model's, or else chosen from the first data that is read
        own = files.as_dict(quiet=True) if isinstance(files, Params) else files or {}
        with plain_errors():
            self.reading = ReadingOptions(
                format, encoding, tag_column, text_column, tuple(class_names or ()), offset_unit, skip_bad_rows, own
            )

    @cached_property
    def unknown(self) -> MaskEdit:
        """Built only for training, so that an archive opens whatever keys its release gave the edit."""
        return self._unknown.construct()

    def read_flat(self, data_path: Any, for_training: bool = False) -> FlatCorpus:
        shown = partial(tqdm, bar_format="Reading: {n:,} sentences", delay=1, leave=False, disable=None)
        files = self._open(data_path, for_training)
        return FlatCorpus((path, gold, shown(sentences)) for path, gold, sentences in files)

    def subsets(self, corpus: FlatCorpus) -> dict[str, np.ndarray]:
        """For each subset that a phase can train on, which sentences are in it."""
        confidence, coverage = corpus.sentences["confidence"], corpus.sentences["coverage"]
        high_quality = corpus.gold | is_high_quality(confidence, coverage, *self._thresholds)
        return {"gold": corpus.gold, "weak": ~corpus.gold, "high_quality": high_quality, "noisy": ~high_quality}

    @overrides
    def _read(self, file_path: Any) -> Iterator[Instance]:
        """For AllenNLP's own loaders. They serve testing too, so only a file named as weak loses its `O`."""
        with plain_errors():
            for _, gold, sentences in self._open(file_path, isinstance(file_path, dict | Params)):
                for sentence in sentences:
                    if not gold and isinstance(file_path, dict | Params):
                        sentence.tags = [UNKNOWN if tag == OUTSIDE else tag for tag in sentence.tags]
                    yield self._instance(sentence)

    @overrides(check_signature=False)  # each reader chooses its own arguments
    def text_to_instance(self, tokens: list[str], tags: list[str] | None = None) -> Instance:
        return self._instance(Sentence(tokens, tags or [UNKNOWN] * len(tokens)))

    def _instance(self, sentence: Sentence) -> Instance:
        tokenizer = self.tokenizer or Tokenizer(self._language, bool(self._characters))
        return Instance({"batch": SentenceField(sentence, tokenizer)})

    def _open(self, data_path: Any, for_training: bool) -> Iterator[tuple[str, bool, Iterator[Sentence]]]:
        """For training, the weak files are sources of one corpus."""
        files = _files(data_path)
        if (size := sum(os.path.getsize(path) for path, _ in files if os.path.isfile(path))) > LARGE_INPUT:
            logger.info(f"Reading {size / 1e6:,.0f} MB of text.")
        if self.tokenizer is None:
            self.tokenizer = tokenizer_for([path for path, _ in files], self.reading, self._language, self._characters)
        for path, gold in files:
            if gold or not for_training:
                yield path, gold, read_corpus(path, self.reading, self.tokenizer)
        if for_training:
            for path, sentences in read_joined(
                [path for path, gold in files if not gold], self.reading, self.tokenizer
            ):
                yield path, False, sentences
