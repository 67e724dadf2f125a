"""Runs the benchmarks of `weak-ner wiki` and `weak-ner label`, whose figures are in the pages about those commands."""

import os
import subprocess
import sys
from pathlib import Path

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
    for name, (dump, language) in DUMPS.items():
        for cores in sorted({1, all_cores()}):
            print(f"\n## `weak-ner wiki`: {name}, cores: {cores}\n", flush=True)
            options = "--language", language, "--cores", cores, "--repeats", bench.rounds
            _run(bench, "wiki", bench.data / "wikipedia" / dump, TYPES / f"{name}.jsonnet", *options)


def dictionary(bench):
    print("\n## `weak-ner label`\n", flush=True)
    (bench.out / "dictionary").mkdir(exist_ok=True)
    _run(bench, "dictionary", bench.out / "dictionary")
