"""Runs the benchmarks of `weak-ner wiki` and `weak-ner label`, whose figures are in the pages about those commands."""

import os
import subprocess
import sys
from pathlib import Path

from weak_ner.labeling.executor import all_cores

DUMP = "wikipedia/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
TYPES = Path(__file__).parent / "types" / "en.jsonnet"


def _run(bench, script, *arguments):
    print(f"\n## {script}\n", flush=True)
    path = os.pathsep.join([str(bench.out / "peers"), *filter(None, [os.environ.get("PYTHONPATH")])])
    command = [sys.executable, Path(__file__).with_name(script), *map(str, arguments)]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, check=True)


def wiki(bench):
    options = "--cores", all_cores(), "--repeats", bench.rounds
    _run(bench, "wiki_speed.py", bench.data / DUMP, TYPES, *options)


def dictionary(bench):
    (bench.out / "dictionary").mkdir(exist_ok=True)
    _run(bench, "dictionary_speed.py", bench.out / "dictionary")
