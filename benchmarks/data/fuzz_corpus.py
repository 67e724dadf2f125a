"""Feeds damaged corpora and dictionaries to the readers. Anything but a result or an `InputError` is a failure.

python -m benchmarks.data.fuzz_corpus [--seconds N] [--seed N] [--columns-only]
"""

import argparse
import faulthandler
import logging
import random
import tempfile
import time
from collections import Counter
from itertools import islice
from pathlib import Path

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.options import ReadingOptions
from weak_ner.corpus.reading import read_corpus, read_sentences
from weak_ner.corpus.schemes import TagReader
from weak_ner.corpus.writing import FORMATS
from weak_ner.labeling.name_lists import read_dictionary

FIXTURES = Path(__file__).parents[2] / "fixtures" / "names"
HANG_SECONDS = 300
PIECES = [
    *"\t \n\r\"',;|#-?O0{}[]:\\\xa0\ufeff\u0301中😀",
    *["\n\n", "B-", "I-PER", "E-X", "UN", "B-NT", "-DOCSTART-", "# a = b\n", "word\ttag\n", "sentence,word,tag\n"],
    *["null", "-1", "1e999", "true", '"tokens":', '"tags":', '"label":', '"data":', "\\ud800", "name,type\n"],
]


def samples(columns_only: bool) -> list[tuple[str, bytes]]:
    sentences = list(islice(read_corpus(FIXTURES / "test.conll"), 4))
    columns, table = (b"".join(FORMATS[name].encode(sentences)) for name in ("conll", "csv"))
    found = [("a.conll", columns), ("a.txt", columns.replace(b"\t", b" ")), ("a.csv", table)]
    found += [("a.txt", columns.replace(b"\t", b" NN B-NP ")), ("a.tsv", table.replace(b",", b"\t"))]
    if not columns_only:
        found += [("a", b"".join(FORMATS[name].encode(sentences))) for name in ("jsonl", "prodigy", "label-studio")]
        found += [
            ("a.csv", (FIXTURES / "more-names.csv").read_bytes()),
            ("a", b'{"label":"X","pattern":[{"ORTH":"a"}]}'),
        ]
    return found


def damage(content: bytes, chance: random.Random) -> bytes:
    for _ in range(chance.choice([1, 1, 2, 5, 30])):
        start = chance.choice([0, *chance.choices(range(len(content) + 1), k=9)])
        end = start + chance.choice([0, 0, 1, 3, 40, 2000])
        piece = chance.choice(PIECES).encode()
        others = [b"", chance.randbytes(1), content[start:end] * 2, piece * chance.choice([2, 3000])]
        content = content[:start] + chance.choice([piece] * 4 + others) + content[end:]
    return content


def check(path: Path, reader: int) -> None:
    if reader == 3:
        assert all(name and kind for name, kind in read_dictionary(path, None if path.stat().st_size % 2 else "X"))
        return
    for sentence in (
        read_sentences(path) if reader == 2 else read_corpus(path, ReadingOptions(skip_bad_rows=bool(reader)))
    ):
        assert 0 < len(sentence.tokens) == len(sentence.tags)
        assert len(TagReader().read(sentence.tags)) == len(sentence.tags)  # they are masks that can be read again


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=120, help="of processor time")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--columns-only", action="store_true")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    chance, seeds = random.Random(options.seed), samples(options.columns_only)
    folder = Path(tempfile.mkdtemp())
    print(f"If this fails, the newest file in {folder} is the cause.", flush=True)
    outcomes: Counter[str] = Counter()
    slowest = 0.0
    while (start := time.process_time()) < options.seconds:
        name, content = chance.choice(seeds)
        (folder / name).write_bytes(damage(content, chance))
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        try:
            check(folder / name, chance.randrange(3 if options.columns_only else 4))
            outcomes["read"] += 1
        except InputError as error:
            assert str(folder) in str(error), "the message must name the file"
            outcomes["refused"] += 1
        slowest = max(slowest, time.process_time() - start)
    print(f"{outcomes['read']:,} read, {outcomes['refused']:,} refused, no crash. The slowest took {slowest:.2f} s.")


if __name__ == "__main__":
    main()
