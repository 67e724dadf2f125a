"""The panel's tasks, and the corpora that are derived from them.

Each task is a folder of DATA/panel, with `sources/`, `dev.conll`, `test.conll`, and `train.conll` if the training text
has true labels. Those serve only to draw gold sentences from, and to score the sources.
"""

import random
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.accuracy.aggregators import skweak_hmm, spans_by_source, vote
from benchmarks.accuracy.runs import weak_ner_command
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.scoring.matches import Comparison, Score
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import spans_of, tags_of
from weak_ner.corpus.writing import write_corpus
from weak_ner.labeling.joining import read_joined

ROWS = [  # TASK-SOURCE+SOURCE, where `all` is every file of sources/
    *("conll-tenth", "conll-half", "conll-chatgpt", "conll-kb", "conll-kb+chatgpt+uniner"),
    *("chemistry-dictionary", "chemistry-uniner", "chemistry-dictionary+uniner"),
    *("restaurants-lists+uniner", "wikigold-all", "yoruba-rules", "dutch-links"),
]


@dataclass
class Row:
    name: str
    panel: Path
    corpora: Path  # for what is derived

    def __post_init__(self):
        self.task, _, listed = self.name.partition("-")
        self.folder = self.panel / self.task
        everything = sorted(path.stem for path in (self.folder / "sources").iterdir())
        self.sources = everything if listed == "all" else listed.split("+")
        self.has_truth = (self.folder / "train.conll").exists()
        self.corpora.mkdir(parents=True, exist_ok=True)

    @cached_property
    def singles(self):
        return [Row(f"{self.task}-{source}", self.panel, self.corpora) for source in self.sources]

    @cached_property
    def weak(self):
        return [
            self._lists() if name == "lists" else self.folder / "sources" / f"{name}.conll" for name in self.sources
        ]

    def _lists(self):
        text = min((self.folder / "sources").iterdir())
        options = "--input-labels", "ignore", "--dictionary", self.folder / "lists", "--ignore-case"
        return weak_ner_command("label", text, *options, out=self.corpora / f"{self.task}-lists.jsonl")

    @cached_property
    def _sentences(self):
        return [sentence for _, sentences in read_joined(list(map(str, self.weak))) for sentence in sentences]

    @cached_property
    def _truth(self):
        truth = list(read_corpus(self.folder / "train.conll"))
        if [len(one.tokens) for one in truth] != [len(one.tokens) for one in self._sentences]:
            raise SystemExit(f"{self.name}: the sources and train.conll differ in their sentences.")
        return [sentence.tags for sentence in truth]

    def label_f1(self, path=None):
        """On the training text, of the sources' merged tags or of a derived corpus. None without true labels."""
        if not self.has_truth:
            return None
        return Comparison(
            self._truth, [one.tags for one in (read_corpus(path) if path else self._sentences)]
        ).overall.f1

    def true_scores(self):
        """For each source and each type that it knows."""
        counts = {}
        for sentence, tags in zip(self._sentences, self._truth, strict=True):
            true = set(spans_of(tags))
            for source, spans in spans_by_source(sentence).items():
                for column, counted in enumerate([true.intersection(spans), spans, true]):
                    for span in counted:
                        if span.label in sentence.sources[source]:
                            counts.setdefault((source, span.label), [0, 0, 0])[column] += 1
        return {key: Score(*counts[key]) for key in sorted(counts)}

    def votes(self):
        """Where sources are sparse, hardly a name has a majority. So there are two votes, by whether silence counts."""
        return [
            self._derived(name, lambda counts=counts: [vote(sentence, counts) for sentence in self._sentences])
            for name, counts in (("vote-with-silence", True), ("vote-among-names", False))
        ]

    def hmm(self):
        return self._derived("hmm", lambda: skweak_hmm(self._sentences, self.corpora / "peers"))

    def _derived(self, name, find_spans):
        path = self.corpora / f"{self.name}-{name}.conll"
        if not path.exists():
            pairs = zip(self._sentences, find_spans(), strict=True)
            write_corpus(path, (Sentence(one.tokens, tags_of(spans, len(one.tokens))) for one, spans in pairs), "conll")
        return path

    def gold(self, size, seed):
        """Some gold sentences. For one seed, each draw holds the smaller ones."""
        path = self.corpora / f"{self.task}-gold-{size}-seed-{seed}.conll"
        if not path.exists():
            sentences = list(read_corpus(self.folder / ("train.conll" if self.has_truth else "dev.conll")))
            random.Random(seed).shuffle(sentences)
            write_corpus(path, sentences[:size], "conll")
        return path
