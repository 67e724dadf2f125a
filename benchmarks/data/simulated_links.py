"""Gold corpora made to look like Wikipedia: most names unlinked, some links untyped, and no `O`."""

import random

from weak_ner.corpus.options import ReadingOptions
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import UNKNOWN, spans_of, tags_of
from weak_ner.corpus.writing import write_corpus

HIDDEN, UNTYPED = 0.7, 0.1
SEED_SENTENCES = 100
GOLD_FILES = {  # train, dev, test
    "Yoruba": ("yoruba/train.txt", "yoruba/dev.txt", "yoruba/test.txt"),
    "Bengali": ("bengali/train_data.txt", None, "bengali/test_data.txt"),
}


def as_links(sentence, draw):
    kept = [span for span in spans_of(sentence.tags) if draw.random() >= HIDDEN]
    links = [span._replace(label=UNKNOWN) if draw.random() < UNTYPED else span for span in kept]
    return Sentence(sentence.tokens, tags_of(links, len(sentence.tokens), rest=UNKNOWN))


def simulate(language, data, out):
    """The files `weak`, `seed` (gold for some of its sentences), `dev` (if none, a held-out tenth) and `test`."""
    paths = {name: out / "corpora" / language / f"{name}.jsonl" for name in ("weak", "seed", "dev", "test")}
    if not paths["test"].exists():
        reading = ReadingOptions(skip_bad_rows=True)
        train, dev, test = (name and list(read_corpus(data / name, reading)) for name in GOLD_FILES[language])
        draw = random.Random(0)
        draw.shuffle(train)
        if dev is None:
            dev, train = train[: len(train) // 10], train[len(train) // 10 :]
        parts = [as_links(sentence, draw) for sentence in train], train[:SEED_SENTENCES], dev, test
        for path, sentences in zip(paths.values(), parts, strict=True):
            write_corpus(path, sentences, "jsonl")
    return paths
