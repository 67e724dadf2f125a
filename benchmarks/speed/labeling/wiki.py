"""Whole-command time of `weak-ner wiki` beside two scripts that only extract and tokenise, on the same cores.

Needs Linux, mwparserfromhell, and wikiextractor, which is AGPL and so in none of this project's extras.
"""

import argparse
import bz2
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

FIXTURES = Path(__file__).parents[3] / "fixtures"


def timed(command, cores):
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, preexec_fn=lambda: os.sched_setaffinity(0, cores))
    if done.returncode:
        sys.exit(done.stderr.decode())
    return time.perf_counter() - start


def commands(dump, types, out, options):
    ours = [sys.executable, "-m", "weak_ner", "wiki", dump, "--types", types, "--out", out, "--force"]
    found = {"weak-ner wiki": ours, "weak-ner wiki --anchors-only": [*ours, "--anchors-only"]}
    for peer in ("wikiextractor", "mwparserfromhell"):
        arguments = [peer, dump, f"{out}/peer.jsonl", options.language, str(options.cores)]
        found[f"{peer} + spaCy"] = [sys.executable, Path(__file__).with_name("wiki_peers.py"), *arguments]
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", help="a .bz2 dump")
    parser.add_argument("types")
    parser.add_argument("--language", default="en", help="of spaCy's tokeniser")
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))[: options.cores]
    with tempfile.TemporaryDirectory() as out:
        (tiny := Path(out, "tiny.xml.bz2")).write_bytes(bz2.compress((FIXTURES / "wiki.xml").read_bytes()))
        whole = commands(options.dump, options.types, out, options)
        least = commands(tiny, FIXTURES / "types.json", out, options)
        rounds = [
            [(timed(whole[name], cores), timed(least[name], cores)) for name in whole] for _ in range(options.repeats)
        ]
    medians = np.median(rounds, axis=0)
    ours, our_start_up = medians[0]
    for name, (seconds, start_up) in zip(whole, medians, strict=True):
        ratios = f"{seconds / ours:.2f}x, and {(seconds - start_up) / (ours - our_start_up):.2f}x without start-up"
        print(f"{name:30}{seconds:6.2f} s, of which {start_up:.2f} s on a tiny dump: {ratios}")


if __name__ == "__main__":
    main()
