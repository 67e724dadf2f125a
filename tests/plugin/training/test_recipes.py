import json
import random
from itertools import product

import pytest
import torch

import weak_ner
from weak_ner.corpus.errors import InputError
from weak_ner.learning.recipes import FOLDER, fill_in

RECIPES = sorted(path.stem for path in FOLDER.glob("*.jsonnet"))


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_learns(recipe, small_config, train_config, toy_data):
    """Either type follows the cue `in`, so F1 ends near 0.75. Giving every name one type scores 0.5, and all O 0."""
    quick = "{ phases:: [one + { batch_size: 10 } for one in super.phases], optimizer+:: { lr: 0.002 } }"
    folder = train_config(small_config(recipe, 6, quick, **toy_data))
    assert json.loads((folder / "metrics.json").read_text())["best_validation_f1"] > 0.4


@pytest.mark.parametrize("recipe", ["best", "dsner"])
def test_allennlp_repeats_a_run(recipe, toy_data, run_weak_ner, run_allennlp, weights_of, tmp_path):
    short = tmp_path / "short.jsonnet"
    short.write_text(f"(import '{recipe}.jsonnet') + {{ phases:: [one + {{ epochs: 1 }} for one in super.phases] }}")
    data = toy_data["train_data_path"]
    files = ["--gold", *data["gold"], "--weak", data["weak"][0], "--weak", data["weak"][1]]
    result = run_weak_ner("train", *files, "--recipe", short, "--seed", 7, "--out", tmp_path / "first")
    assert result.exit_code == 0, result.output
    assert run_allennlp("train", tmp_path / "first" / "config.json", "-s", tmp_path / "second") is None
    assert weights_of(tmp_path / "second") == weights_of(tmp_path / "first")


def test_the_default_recipe_reaches_an_f1_of_90_from_weak_labels(small_config, train_config, fixtures):
    """About half of the gold's names never occur in the corpus. The file is only scored: it chooses nothing."""
    fields = {"validation_data_path": None}
    scoring = f"{{ test_data_path: {json.dumps(str(fixtures / 'gold.conll'))}, evaluate_on_test: true }}"
    folder = train_config(small_config("best", 8, scoring, **fields))
    assert json.loads((folder / "metrics.json").read_text())["test_f1"] > 0.9


def test_text_without_spaces_is_labelled_learned_and_tagged_by_character(run_weak_ner, tmp_path):
    draw = random.Random(0)
    people = draw.sample(list(map("".join, product("王李张刘", "伟芳娜敏静", "磊洋勇军"))), 80)
    places = draw.sample(list(map("".join, product("东南西北长武", "安宁平阳山江", "市县"))), 70)
    patterns = ["昨天{0}去了{1}。", "{0}说他住在{1}。", "我们在{1}见到了{0}。", "今天的天气很好。"]
    lines = [draw.choice(patterns).format(draw.choice(people[10:]), draw.choice(places[10:])) for _ in range(300)]
    (tmp_path / "text.txt").write_text("\n".join(lines), encoding="utf-8")
    listed = [f"{name}\t{kind}" for kind, names in (("PER", people), ("LOC", places)) for name in names[15:]]
    (tmp_path / "names.tsv").write_text("\n".join(listed), encoding="utf-8")
    (tmp_path / "short.jsonnet").write_text(
        "(import 'best.jsonnet') + { phases:: [one + { epochs: 6 } for one in super.phases] }"
    )
    weak, folder = tmp_path / "weak.jsonl", tmp_path / "run"
    run_weak_ner("label", tmp_path / "text.txt", "--dictionary", tmp_path / "names.tsv", "--out", weak, "--workers", 1)
    result = run_weak_ner("train", "--weak", weak, "--recipe", tmp_path / "short.jsonnet", "--out", folder)
    assert "Tagging by character" in result.output
    tagger, right = weak_ner.load(folder), 0
    for person, place in zip(people[:10], places[:10], strict=True):  # in neither the text nor the list
        found = [(one["text"], one["label"]) for one in tagger.tag(f"昨天{person}去了{place}。")["entities"]]
        right += found == [(person, "PER"), (place, "LOC")]
    assert right >= 8


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_names_data_that_the_checkout_has(recipe, fixtures):
    config = fill_in(recipe, {})
    data = config["train_data_path"]
    paths = [data] if isinstance(data, str) else sum(data.values(), [])
    assert all((fixtures.parent / path).is_file() for path in [*paths, config["validation_data_path"]])


def test_a_second_words_embedder_has_its_own_dim(small_config, train_config, toy_data):
    second = "{ network+:: { embedders+: { words+: { dim: 12 }, words_too: { type: 'words', dim: 7 } } } }"
    folder = train_config(small_config("lstm_crf", 1, second, **toy_data))
    tables = {name: value for name, value in torch.load(folder / "best.th").items() if "embedders" in name}
    assert {table.shape[1] for name, table in tables.items() if "words_too" in name and table.dim() == 2} == {7}
    assert weak_ner.load(folder).tag("we met N3 .")["words"] == ["we", "met", "N3", "."]


def test_the_seed_changes_the_model(small_config, train_config, toy_data, weights_of):
    first, second = (weights_of(train_config(small_config(epochs=1, seed=seed, **toy_data))) for seed in (1, 2))
    assert first != second


def test_allennlps_own_loader_and_trainer_can_train_the_model(small_config, train_config, toy_data):
    config = small_config(**toy_data)
    config["data_loader"] = config["validation_data_loader"] = {"batch_size": 16, "shuffle": True}
    config["train_data_path"] = config["train_data_path"]["gold"][0]
    config["trainer"] = {"optimizer": {"type": "adam", "lr": 0.01}, "num_epochs": 5, "validation_metric": "+f1"}
    folder = train_config(config)
    assert json.loads((folder / "metrics.json").read_text())["best_validation_f1"] > 0.5
    assert weak_ner.load(folder / "model.tar.gz").tag("we met N3 .")["tags"] == ["O", "O", "B-PER", "O"]


@pytest.mark.parametrize(
    "mistake, said",
    [
        ("{ model+: { dropuot: 0.1 } }", "dropuot"),
        ("{ model+: { dropout: 'half' } }", "dropout to be numeric"),
        ("{ dataset_reader+: { unknown: { type: 'evidence', min_reach: 0 } } }", "min_reach"),
        ("{ optimizer+:: { lr: 1e38 } }", "diverged"),
    ],
)
def test_a_mistaken_setting_is_named(mistake, said, small_config, train_config, toy_data):
    with pytest.raises(InputError, match=said):
        train_config(small_config(extension=mistake, **toy_data))


def test_a_broken_recipe_is_named(tmp_path):
    with pytest.raises(InputError, match="The recipes are .*dsner"):
        fill_in("dsnr", {})
    (tmp_path / "mine.jsonnet").write_text("{ model: }")
    with pytest.raises(InputError, match="mine.jsonnet:1"):
        fill_in(str(tmp_path / "mine.jsonnet"), {})
    (tmp_path / "mine.jsonnet").write_text("{}")
    with pytest.raises(InputError, match="has no field seed"):
        fill_in(str(tmp_path / "mine.jsonnet"), {"seed": 3})
