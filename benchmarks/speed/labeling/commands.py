"""Runs the benchmarks of `weak-ner wiki` and `weak-ner label`, whose figures are in the pages about those commands."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.data.larger_dump import write_copies
from weak_ner.jobs.executor import all_cores

DUMPS = {  # by types file: the dump, and the language of spaCy's tokeniser
    "en": ("enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2", "en"),
    "nv": ("nvwiki-latest-pages-articles.xml.bz2", "xx"),
}
TYPES = Path(__file__).parents[2] / "data" / "types"


def _run(bench, script, *arguments):
    path = os.pathsep.join([str(bench.out / "peers"), *filter(None, [os.environ.get("PYTHONPATH")])])
    command = [sys.executable, "-m", f"benchmarks.speed.labeling.{script}", *map(str, arguments)]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, check=True)


def wiki(bench):
    dumps = [(bench.data / "wikipedia" / dump, name, language) for name, (dump, language) in DUMPS.items()]
    for copies in (9, 18):
        if not (large := bench.out / f"{copies}-copies.xml.bz2").exists():
            write_copies(dumps[0][0], large, copies)
        dumps.append((large, "en", "en"))
    for dump, name, language in dumps:
        print(f"\n## `weak-ner wiki`: {dump.name}\n", flush=True)
        options = "--language", language, "--cores", all_cores(), "--repeats", bench.rounds
        _run(bench, "wiki", dump, TYPES / f"{name}.jsonnet", *options)


def dictionary(bench):
    print("\n## `weak-ner label`\n", flush=True)
    (bench.out / "dictionary").mkdir(exist_ok=True)
    _run(bench, "dictionary", bench.out / "dictionary")


def rules(bench):
    print("\n## `weak-ner label --rules`\n", flush=True)
    text = bench.data / "bc5cdr" / "raw.txt"
    _run(bench, "rules", bench.out / "rules", bench.write("few.txt", text.read_text().splitlines()[:500]), text)
