import json
import random

import pytest


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    """Synthetic data as a config's paths: 40 gold, 50 high-quality and 110 noisy sentences, and 121 to validate on."""
    folder, draw = tmp_path_factory.mktemp("toy"), random.Random(0)

    def write(name, count, rest="O", **fields):
        with open(folder / name, "w") as file:
            for _ in range(count):
                cue, kind = draw.choice([("met", "PER"), ("in", "LOC"), ("in", "PER"), ("at", "LOC")])
                filler = draw.choices(["we", "so", "it", "was", "then"], k=draw.randrange(1, 6))
                tokens = [*filler, cue, f"N{draw.randrange(40)}", "."]
                tags = [rest] * (len(filler) + 1) + [f"B-{kind}", rest]
                print(json.dumps({"tokens": tokens, "tags": tags} | fields), file=file)
        return str(folder / name)

    weak = [write("good.jsonl", 50, "?"), write("noisy.jsonl", 110, "?", confidence=0.01)]
    return {
        "train_data_path": {"gold": [write("gold.jsonl", 40)], "weak": weak},
        "validation_data_path": write("dev.jsonl", 121),
    }
