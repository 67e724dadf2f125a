"""Whole-command time of `weak-ner wiki` beside two scripts that only extract and tokenise, on the same cores.

Needs Linux, mwparserfromhell, and wikiextractor, which is AGPL and so in none of this project's extras.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def timed(command, cores):
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, preexec_fn=lambda: os.sched_setaffinity(0, cores))
    if done.returncode:
        sys.exit(done.stderr.decode())
    return time.perf_counter() - start, float(done.stdout or 0)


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
        ours = [
            sys.executable,
            "-m",
            "weak_ner",
            "wiki",
            options.dump,
            "--types",
            options.types,
            "--out",
            out,
            "--force",
        ]
        commands = {"weak-ner wiki": ours, "weak-ner wiki --anchors-only": [*ours, "--anchors-only"]}
        for peer in ("wikiextractor", "mwparserfromhell"):
            arguments = [peer, options.dump, f"{out}/peer.jsonl", options.language, str(options.cores)]
            commands[f"{peer} + spaCy"] = [sys.executable, Path(__file__).with_name("wiki_peers.py"), *arguments]
        rounds = [[timed(command, cores) for command in commands.values()] for _ in range(options.repeats)]
    base = statistics.median(runs[0][0] for runs in rounds)
    for name, runs in zip(commands, zip(*rounds, strict=True), strict=True):
        seconds, start_up = zip(*runs, strict=True)
        median = statistics.median(seconds)
        without = f", {(median - statistics.median(start_up)) / base:.1f}x without spaCy's start-up" * any(start_up)
        print(f"{name:30}{median:6.2f} s ({min(seconds):.2f} to {max(seconds):.2f})  {median / base:.1f}x{without}")


if __name__ == "__main__":
    main()
