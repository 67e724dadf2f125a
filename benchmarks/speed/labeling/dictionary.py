"""Times `weak-ner label` against spaCy's PhraseMatcher on a generated dictionary and text, and measures its memory.

Both are whole commands that read the same files, tokenise, match leftmost longest and write tokens and tags as JSON.

    python -m benchmarks.speed.labeling.dictionary WORK_FOLDER [--names N] [--tokens N]
"""

import argparse
import os
import subprocess
import sys
import time
from itertools import product
from pathlib import Path

import numpy as np
import orjson

TYPES = ["PER", "LOC", "ORG", "MISC"]
SYLLABLES = [a + b for a, b in product("bdfghklmnprstvz", ["a", "e", "i", "o", "u", "an", "el", "ir"])]


def invent_words(random: np.random.Generator, count: int, syllables: tuple[int, int]) -> list[str]:
    draws = random.integers(len(SYLLABLES), size=(count, syllables[1]))
    lengths = random.integers(syllables[0], syllables[1] + 1, size=count)
    return ["".join(SYLLABLES[n] for n in row[:length]) for row, length in zip(draws.tolist(), lengths, strict=True)]


def generate(folder: Path, name_count: int, token_count: int) -> None:
    """Names of one to three words. Paragraphs of Zipf-distributed words, in which one position in 25 is a name."""
    random = np.random.default_rng(0)
    parts = [word.title() for word in invent_words(random, name_count // 3, (3, 4))]
    distinct: dict[str, None] = {}
    while len(distinct) < name_count:
        draws = random.integers(len(parts), size=(name_count, 3)).tolist()
        lengths = random.choice([1, 2, 3], p=[0.15, 0.6, 0.25], size=name_count)
        distinct.update((" ".join(parts[n] for n in row[:k]), None) for row, k in zip(draws, lengths, strict=True))
    names = list(distinct)[:name_count]
    (folder / "names.tsv").write_text("".join(f"{name}\t{TYPES[n % 4]}\n" for n, name in enumerate(names)))
    words = invent_words(random, 500, (1, 2)) + invent_words(random, 100_000, (2, 4))
    weights = 1 / np.arange(1, len(words) + 1)
    with (folder / "text.txt").open("w") as text:
        written = 0
        while written < token_count:
            units = [words[n] for n in random.choice(len(words), p=weights / weights.sum(), size=20_000).tolist()]
            for position in np.flatnonzero(random.random(len(units)) < 0.04):
                units[position] = names[int(name_count * random.random() ** 4)]
            for start in range(0, len(units), 100):
                rows = (units[first : first + 20] for first in range(start, start + 100, 20))
                line = " ".join(f"The {' '.join(row[:8])}, {' '.join(row[8:])}." for row in rows)
                text.write(line + "\n")
                written += line.count(" ") + 11
    lines = (folder / "text.txt").read_text().splitlines(keepends=True)
    (folder / "tenth.txt").write_text("".join(lines[: len(lines) // 10]))


def phrase_matcher(folder: Path) -> None:
    import spacy
    from spacy.matcher import PhraseMatcher
    from spacy.util import filter_spans

    nlp = spacy.blank("en")
    matcher = PhraseMatcher(nlp.vocab)
    rows = [line.split("\t") for line in (folder / "names.tsv").read_text().splitlines()]
    for label in TYPES:
        matcher.add(label, nlp.tokenizer.pipe(name for name, kind in rows if kind == label))
    with (folder / "text.txt").open() as text, (folder / "spacy.jsonl").open("wb") as out:
        for document in nlp.tokenizer.pipe(line.rstrip("\n") for line in text):
            tags = ["?"] * len(document)
            for span in filter_spans(matcher(document, as_spans=True)):
                tags[span.start : span.end] = [f"B-{span.label_}"] + [f"I-{span.label_}"] * (len(span) - 1)
            out.write(orjson.dumps({"tokens": [token.text for token in document], "tags": tags}) + b"\n")


def measure(name: str, command: list[object]) -> float:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, command)], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        raise SystemExit(f"{name} failed")
    print(f"{name:42} {seconds:6.1f} s {usage.ru_maxrss / 1024:6.0f} MB in its largest process", flush=True)
    return seconds


def count_names(path: Path) -> int:
    with path.open("rb") as lines:
        return sum(line.count(b'"B-') for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--names", type=int, default=1_000_000)
    parser.add_argument("--tokens", type=int, default=10_000_000)
    parser.add_argument("--step", choices=["generate", "peer"], help="run just this step")
    options = parser.parse_args()
    folder = options.folder / f"{options.names}-names-{options.tokens}-tokens"
    folder.mkdir(parents=True, exist_ok=True)
    if options.step == "generate":
        return generate(folder, options.names, options.tokens)
    if options.step == "peer":
        return phrase_matcher(folder)
    if not (folder / "tenth.txt").exists():
        subprocess.run([sys.executable, *sys.argv, "--step", "generate"], check=True)
    out = folder / "ours.jsonl"
    label = ["-m", "weak_ner", "label", "--dictionary", folder / "names.tsv", "--out", out, "--force"]
    measure("weak-ner label, a tenth of the text", [*label, folder / "tenth.txt", "--workers", 1])
    one = measure("weak-ner label, one process", [*label, folder / "text.txt", "--workers", 1])
    default = measure("weak-ner label, all cores (the default)", [*label, folder / "text.txt"])
    peer = measure("spaCy's tokeniser and PhraseMatcher", [*sys.argv, "--step", "peer"])
    print(f"Names found: {count_names(out):,} by weak-ner, {count_names(folder / 'spacy.jsonl'):,} by spaCy.")
    print(f"Ratio: {peer / one:.1f}x on one process, {peer / default:.1f}x by default.")
    return None


if __name__ == "__main__":
    main()
