"""Fixtures for the tests that need a trained model. AllenNLP is imported only when one of them is used."""

from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(scope="session")
def fixtures():
    return FIXTURES


@pytest.fixture(scope="session")
def small_config():
    """A recipe's config on the fixtures, with `epochs` in each phase. The other arguments are those of `fill_in`."""
    from weak_ner.training.recipes import fill_in

    def config(recipe="ours", epochs=2, extension="{}", reader=None, **fields):
        paths = {
            "train_data_path": {"weak": [str(FIXTURES / "corpus")], "gold": []},
            "validation_data_path": str(FIXTURES / "corpus" / "dev.jsonl"),
        }
        shortened = f"{{ phases:: [phase + {{ epochs: {epochs} }} for phase in super.phases] }}"
        return fill_in(recipe, paths | fields, reader, f"{shortened} + {extension}")

    return config


@pytest.fixture(scope="session")
def train_config(tmp_path_factory):
    """Trains a config in this process, in `folder` or a new one, and gives the folder."""
    from weak_ner.plugin import FOR_TRAINING, import_plugin

    import_plugin(FOR_TRAINING)
    from weak_ner.training.run import train

    def run(config, folder=None, recover=False):
        folder = folder or tmp_path_factory.mktemp("run")
        train(config, folder, recover)
        return folder

    return run


@pytest.fixture(scope="session")
def archive(small_config, train_config):
    """The `model.tar.gz` of a short run of `ours` on the fixture corpus. Its folder is the run's. Change neither."""
    quick = "{ network+:: { encoder+: { hidden_size: 32 } }, optimizer+:: { lr: 0.01 } }"
    return train_config(small_config("ours", 6, quick)) / "model.tar.gz"
