import json
import random
from statistics import mean

import pytest


@pytest.fixture(scope="module")
def corrupted(tmp_path_factory):
    """A gold seed, and distant sentences of which every third has its label on a word that is no name."""
    folder, draw = tmp_path_factory.mktemp("corrupted"), random.Random(0)

    def write(name, count, rest, is_corrupt):
        with open(folder / name, "w") as file:
            for number in range(count):
                tokens = [*draw.choices(["we", "so", "it", "was", "then"], k=4), "met", f"N{draw.randrange(20)}"]
                tags = [rest] * 6
                tags[draw.randrange(4) if is_corrupt(number) else 5] = "B-PER"
                print(json.dumps({"tokens": tokens, "tags": tags}), file=file)
        return [str(folder / name)]

    gold, weak = write("gold.jsonl", 150, "O", lambda _: False), write("weak.jsonl", 450, "?", lambda n: n % 3 == 0)
    return {"train_data_path": {"gold": gold, "weak": weak}, "validation_data_path": None}


def exported(folder):
    return [json.loads(line) for line in (folder / "keep_probabilities.jsonl").read_text().splitlines()]


def test_the_selector_learns_to_drop_corrupt_sentences(corrupted, small_config, train_config):
    folder = train_config(small_config("dsner", 10, **corrupted))
    rows = exported(folder)
    assert [row["line"] for row in rows] == list(range(1, 451))
    corrupt = mean(row["keep"] for row in rows if row["tags"][5] == "?")
    clean = mean(row["keep"] for row in rows if row["tags"][5] == "B-PER")
    assert corrupt < clean - 0.2
    assert 0.1 < json.loads((folder / "metrics.json").read_text())["selector_keep_rate"] < 0.9


def test_the_random_control_keeps_as_many_but_other_sentences(corrupted, small_config, train_config, weights_of):
    control = "{ more_callbacks:: [{ type: 'instance_selector', shuffle: true }] }"
    folders = [train_config(small_config("dsner", 1, extension, **corrupted)) for extension in ("{}", control)]
    rates = [json.loads((folder / "metrics.json").read_text())["selector_keep_rate"] for folder in folders]
    assert rates[0] == rates[1]
    assert weights_of(folders[0]) != weights_of(folders[1])
