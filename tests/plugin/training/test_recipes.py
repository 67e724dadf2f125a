import json

import pytest

import weak_ner
from weak_ner.corpus.errors import InputError
from weak_ner.learning.recipes import FOLDER, fill_in

RECIPES = sorted(path.stem for path in FOLDER.glob("*.jsonnet"))


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_learns_and_allennlp_repeats_it(
    recipe, toy_data, run_weak_ner, run_allennlp, weights_of, tmp_path
):
    short = tmp_path / "short.jsonnet"
    short.write_text(f"(import '{recipe}.jsonnet') + {{ phases:: [one + {{ epochs: 2 }} for one in super.phases] }}")
    data = toy_data["train_data_path"]
    files = ["--gold", *data["gold"], "--weak", data["weak"][0], "--weak", data["weak"][1]]
    result = run_weak_ner("train", *files, "--recipe", short, "--seed", 7, "--out", tmp_path / "first")
    assert result.exit_code == 0, result.output
    history = json.loads((tmp_path / "first" / "history.json").read_text())
    assert history[1]["loss"] < history[0]["loss"]
    assert weak_ner.load(tmp_path / "first" / "model.tar.gz").types == ["LOC", "PER"]

    assert run_allennlp("train", tmp_path / "first" / "config.json", "-s", tmp_path / "second") is None
    assert weights_of(tmp_path / "second") == weights_of(tmp_path / "first")


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_names_data_that_the_checkout_has(recipe, fixtures):
    config = fill_in(recipe, {})
    data = config["train_data_path"]
    paths = [data] if isinstance(data, str) else sum(data.values(), [])
    assert all((fixtures.parent / path).is_file() for path in [*paths, config["validation_data_path"]])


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
