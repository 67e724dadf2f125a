"""Time and peak memory of `weak-ner wiki` on synthetic dumps of some sizes, in which every title is distinct."""

import argparse
import json
import random
import subprocess
import sys
import time
from contextlib import suppress
from itertools import product
from pathlib import Path

import psutil

SYLLABLES = [onset + vowel for onset, vowel in product("bdfgklmnprstvz", "aeiou")]
TYPES = {"PER": "People", "LOC": "Places", "ORG": "Bodies"}
KINDS = [*TYPES.values(), "Things"]
ARTICLE_BYTES = 3700
SENTENCES = 14
CITATION = "&lt;ref&gt;{{cite web |url=https://example.test/a/b |title=A synthetic source |date=2001}}&lt;/ref&gt;"


def word(number):
    return "".join(SYLLABLES[number // len(SYLLABLES) ** place % len(SYLLABLES)] for place in range(4))


def title(number):
    name = word(number).title()
    return [f"{word(number % 997).title()} {name}", name, f"{name} Union", f"{name} thing"][number % 4]


def page(number, namespace, name, text, redirect=""):
    return (
        f"<page><title>{name}</title><ns>{namespace}</ns><id>{number}</id>{redirect}"
        f"<revision><text>{text}</text></revision></page>\n"
    )


def write_dump(path, megabytes):
    """Links favour a few pages, a sixth of them are red, and every other article has a redirect."""
    rng = random.Random(0)
    articles = megabytes * 10**6 // ARTICLE_BYTES
    categories = max(articles // 20, 100)
    phrases = [" ".join(word(int(20_000 ** rng.random()))[:6] for _ in range(6)) for _ in range(100_000)]

    def name():
        return title(int(1.2 * articles * rng.random() ** 3))

    with path.open("w") as out:
        out.write('<mediawiki xml:lang="en"><!-- synthetic -->\n')
        for number in range(categories):
            parent = KINDS[number % 4] if number < 40 else f"Group {number // 40 * 4 + number % 4}"
            out.write(page(2 * articles + number, 14, f"Category:Group {number}", f"[[Category:{parent}]]"))
        for number in range(articles):
            sentences = [
                f"The {rng.choice(phrases)} [[{name()}]] {rng.choice(phrases)}, {name()} {word(rng.getrandbits(20))}."
                + CITATION
                for _ in range(SENTENCES)
            ]
            groups = [f"[[Category:Group {rng.randrange(categories // 4) * 4 + number % 4}]]" for _ in range(3)]
            opening = f"{{{{Infobox {number % 40}\n| name = {title(number)}\n}}}}\n'''{title(number)}''' is one. "
            out.write(page(number, 0, title(number), opening + " ".join(sentences) + "\n" + "\n".join(groups)))
            if number % 2:
                out.write(
                    page(articles + number, 0, f"Old {title(number)}", "", f'<redirect title="{title(number)}"/>')
                )
        out.write("</mediawiki>\n")


def measure(command):
    """Seconds, and the peak memory of the command and its workers together (proportional set size, on Linux)."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stderr=subprocess.PIPE)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_full_info().pss for each in [process, *process.children()]))
        time.sleep(0.5)
    if process.returncode:
        sys.exit(process.stderr.read().decode())
    return time.perf_counter() - start, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the dumps, which are kept, and the corpora")
    parser.add_argument("megabytes", type=int, nargs="+")
    parser.add_argument("--workers", default="4")
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    types = options.folder / "types.json"
    types.write_text(json.dumps({label: {"categories": [root]} for label, root in TYPES.items()}))
    for megabytes in options.megabytes:
        dump = options.folder / f"{megabytes}.xml"
        if not dump.exists():
            write_dump(dump, megabytes)
        arguments = [dump, "--types", types, "--out", dump.with_suffix(""), "--force", "--workers", options.workers]
        seconds, peak = measure([sys.executable, "-m", "weak_ner", "wiki", *arguments])
        size = dump.stat().st_size / 1e6
        print(
            f"{size:,.0f} MB: {seconds:.1f} s, {size / seconds:.1f} MB/s, peak memory {peak / 1e9:.2f} GB", flush=True
        )


if __name__ == "__main__":
    main()
