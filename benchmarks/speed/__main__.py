"""Times weak_ner beside its fastest peers, and prints the tables of docs/benchmarks/speed.md.

python -m benchmarks.speed --data FOLDER [SECTION...]
"""

import argparse
import os
import platform
from importlib import import_module
from pathlib import Path

from benchmarks.speed import corpora, peers

SECTIONS = {
    "crf": "crf.run",
    "epoch": "allennlp_commands.epoch",
    "inference": "allennlp_commands.inference",
    "to-f1": "to_f1.run",
    "api": "tagging.api",
    "tag": "tagging.command",
    "encoder": "encoder.run",
    "kernels": "kernels.run",
    "start-up": "start_up.run",
    "scaling": "scaling.run",
    "profile": "step_profile.run",
    "wiki": "labeling.commands.wiki",
    "dictionary": "labeling.commands.dictionary",
    "rules": "labeling.commands.rules",
    "journey": "journey.run",
}
CORPORA = {one.name: one for one in corpora.ALL}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}; all if left out")
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora and dumps")
    parser.add_argument("--out", type=Path, default=Path("runs/speed"), help="for peers, models and scratch files")
    parser.add_argument("--corpus", action="append", choices=CORPORA, help="all if left out")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--spacy-seconds", type=float, default=3600, help="the longest that spaCy trains for to-f1")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"there is no section {', '.join(sorted(unknown))}")
    chosen = [CORPORA[name] for name in arguments.corpus or CORPORA]
    bench = corpora.Bench(
        arguments.data.resolve(), arguments.out.resolve(), arguments.rounds, chosen, arguments.spacy_seconds
    )
    bench.out.mkdir(parents=True, exist_ok=True)
    peers.install(bench.out / "peers")
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # gpu.py has the GPU's figures
    import torch

    print(f"Python {platform.python_version()}, {peers.versions()}.")
    print(f"{torch.get_num_threads()} threads on {platform.machine()}; medians of {bench.rounds} or more rounds.")
    for section in arguments.sections or SECTIONS:
        module, function = SECTIONS[section].rsplit(".", 1)
        getattr(import_module(f"benchmarks.speed.{module}"), function)(bench)


if __name__ == "__main__":
    main()
