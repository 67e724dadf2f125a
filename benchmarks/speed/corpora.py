"""The corpora of the speed benchmarks, and their files in the forms that each side reads."""

import json
from bisect import bisect_left
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from weak_ner.corpus.options import ReadingOptions
from weak_ner.corpus.reading import read_corpus


class Corpus(NamedTuple):
    name: str
    train: str
    dev: str
    language: str
    by_character: bool = False

    def sentences(self, bench, part):
        return list(read_corpus(bench.data / getattr(self, part), ReadingOptions(skip_bad_rows=True)))

    def first(self, bench, tokens):
        """The dev sentences and then the training ones, up to about this many tokens."""
        sentences = self.sentences(bench, "dev") + self.sentences(bench, "train")
        ends = list(accumulate(len(one.tokens) for one in sentences))
        return sentences[: bisect_left(ends, tokens) + 1]

    def text_of(self, sentence):
        return ("" if self.by_character else " ").join(sentence.tokens)


EC = Corpus("EC", "ec/train", "ec/dev", "zh", by_character=True)
NEWS = Corpus("NEWS", "news/train", "news/dev", "zh", by_character=True)
SETSWANA = Corpus("Setswana", "setswana/train.txt", "setswana/dev.txt", "tn")
BC5CDR = Corpus("BC5CDR", "bc5cdr/dev.conll", "bc5cdr/test.conll", "en")
ENGLISH = Corpus("Wikigold", "wikigold/distant.conll", "wikigold/dev.conll", "en")
ALL = EC, NEWS, SETSWANA, BC5CDR


class Bench(NamedTuple):
    data: Path
    out: Path  # scratch files, and models that later runs use again
    rounds: int
    corpora: list[Corpus]
    spacy_seconds: float  # of training, after which spaCy is stopped even if it is still learning

    def write(self, name, lines):
        (self.out / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return self.out / name

    def write_json(self, name, records):
        return self.write(name, (json.dumps(record, ensure_ascii=False) for record in records))

    def write_corpus(self, name, sentences):
        return self.write_json(name, ({"tokens": one.tokens, "tags": one.tags} for one in sentences))

    def write_pairs(self, name, sentences):
        """For AllenNLP's `sequence_tagging` reader."""
        pairs = (zip(one.tokens, one.tags, strict=True) for one in sentences)
        return self.write(name, ("\t".join(f"{token}###{tag}" for token, tag in pair) for pair in pairs))
