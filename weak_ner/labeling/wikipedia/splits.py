"""Removing duplicates and choosing the silver test and dev sets (Cao et al. 2019, section 6.1)."""

import pickle
from collections import Counter
from collections.abc import Mapping
from typing import BinaryIO, NamedTuple

from weak_ner.jobs.parts import Parts
from weak_ner.labeling.quality import MIN_CONFIDENCE, MIN_COVERAGE
from weak_ner.labeling.wikipedia.dump.index import Index
from weak_ner.labeling.wikipedia.text.frames import FEW, FEW_PAGES

SPLITS = ("train", "dev", "test")
TEST_COVERAGE = 0.3
HELD_OUT = 0.25

SCORE_COLUMNS = {
    "part": "INTEGER",
    "row": "INTEGER",
    "digest": "BIGINT",
    "frame": "BIGINT",
    "confidence": "DOUBLE",  # from anchors alone, like the coverage
    "coverage": "DOUBLE",
}

# Only the sentences that do not simply go to train. Digests stand in for a random order that no worker count changes.
_EXCEPTIONS = f"""
CREATE TABLE firsts AS
    SELECT *, row_number() OVER (PARTITION BY digest ORDER BY confidence DESC, part, row) = 1 AS first FROM scores;
CREATE TABLE exceptions AS
    SELECT part, row, 'repeated' AS split FROM firsts WHERE first AND frame IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY frame ORDER BY digest) > {FEW};
INSERT INTO exceptions
    SELECT part, row, 'test' FROM firsts ANTI JOIN exceptions USING (part, row)
    WHERE first AND coverage > {TEST_COVERAGE}
    QUALIFY row_number() OVER (ORDER BY confidence DESC, digest) <= {HELD_OUT} * count(*) OVER ();
INSERT INTO exceptions
    SELECT part, row, 'dev' FROM firsts ANTI JOIN exceptions USING (part, row)
    WHERE first AND confidence >= {MIN_CONFIDENCE} AND coverage >= {MIN_COVERAGE}
    QUALIFY row_number() OVER (ORDER BY digest) <= {HELD_OUT} * count(*) OVER ();
INSERT INTO exceptions SELECT part, row, 'duplicate' FROM firsts WHERE NOT first;
INSERT INTO exceptions
    SELECT part, row, 'framed' FROM firsts ANTI JOIN exceptions USING (part, row) WHERE frame IS NOT NULL
    QUALIFY count(*) OVER (PARTITION BY frame) > {FEW_PAGES};
"""


# A sentence as a line of the corpus, the type and source of each of its typed mentions, and whether it is of high
# quality. A plain tuple is pickled several times as fast as a named one.
type Labelled = tuple[bytes, list[tuple[str, str]], bool]


class Totals(NamedTuple):
    sentences: Counter[str]  # by split, `duplicate`, `repeated` in its frame, and `high-quality` in train
    mentions: Counter[tuple[str, str, str]]  # by split, type and source
    framed: Counter[str]  # by type, the mentions in train whose sentence has a repeated frame


def write_splits(index: Index, parts: Parts, numbers: list[int], step: str, files: Mapping[str, BinaryIO]) -> Totals:
    """Write each distinct sentence to one of `files`: to train with all its labels, elsewhere with its anchors'."""
    index.load("scores", SCORE_COLUMNS, [parts.path(f"{step}-scores", part) for part in numbers])
    index.run(_EXCEPTIONS)
    exceptions = index.stream("FROM exceptions ORDER BY part, row")
    upcoming = next(exceptions, None)
    totals = Totals(Counter(), Counter(), Counter())
    for part in numbers:
        sentences, silver = pickle.loads(parts.path(f"{step}-lines", part).read_bytes())
        chosen: dict[str, list[Labelled]] = {split: [] for split in (*SPLITS, "duplicate", "repeated")}
        done = 0
        while upcoming and upcoming[0] == part:
            _, row, split = upcoming
            chosen["train"] += sentences[done:row]
            if split == "framed":
                chosen["train"].append(sentences[row])
                _, mentions, _ = sentences[row]
                totals.framed.update(label for label, _ in mentions)
            else:
                chosen[split].append(silver.get(row, sentences[row]))
            done, upcoming = row + 1, next(exceptions, None)
        chosen["train"] += sentences[done:]
        totals.sentences.update({split: len(kept) for split, kept in chosen.items()})
        totals.sentences["high-quality"] += sum(is_good for _, _, is_good in chosen["train"])
        for split in SPLITS:
            files[split].write(b"".join(line for line, _, _ in chosen[split]))
            totals.mentions.update((split, *mention) for _, mentions, _ in chosen[split] for mention in mentions)
    return totals
