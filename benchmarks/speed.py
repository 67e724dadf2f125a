"""Times weak_ner beside its fastest peers, and prints the tables of docs/speed.md.

python benchmarks/speed.py --data FOLDER [SECTION...]
"""

import argparse
import os
import platform
from importlib import import_module
from pathlib import Path

import speed_corpora
import speed_peers

SECTIONS = {
    "crf": "speed_crf.run",
    "epoch": "speed_allennlp.epoch",
    "inference": "speed_allennlp.inference",
    "to-f1": "speed_to_f1.run",
    "api": "speed_tagging.api",
    "tag": "speed_tagging.command",
    "encoder": "speed_encoder.run",
    "start-up": "speed_start_up.run",
    "scaling": "speed_scaling.run",
    "profile": "speed_profile.run",
    "wiki": "speed_labelling.wiki",
    "dictionary": "speed_labelling.dictionary",
}
CORPORA = {one.name: one for one in speed_corpora.ALL}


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
    corpora = [CORPORA[name] for name in arguments.corpus or CORPORA]
    bench = speed_corpora.Bench(
        arguments.data.resolve(), arguments.out.resolve(), arguments.rounds, corpora, arguments.spacy_seconds
    )
    bench.out.mkdir(parents=True, exist_ok=True)
    speed_peers.install(bench.out / "peers")
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # speed_gpu.py has the GPU's figures
    import torch

    print(f"Python {platform.python_version()}, {speed_peers.versions()}.")
    print(f"{torch.get_num_threads()} threads on {platform.machine()}; medians of {bench.rounds} or more rounds.")
    for section in arguments.sections or SECTIONS:
        module, function = SECTIONS[section].split(".")
        getattr(import_module(module), function)(bench)


if __name__ == "__main__":
    main()
