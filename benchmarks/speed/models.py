"""Models to tag with, trained once and only so long that they find names at a natural rate."""

import shutil

from benchmarks.speed import spacy_ner
from benchmarks.speed.process import isolated, log_to
from weak_ner.learning.recipes import fill_in
from weak_ner.plugin.loading import import_plugin

TRAINING_TOKENS, SPACY_TRAINING_TOKENS = 100_000, 20_000
ENCODER_SENTENCES = 24


def train_quietly(config, folder):
    import_plugin()
    from weak_ner.plugin.training.run import train

    log_to(folder.with_suffix(".log"))
    shutil.rmtree(folder, ignore_errors=True)
    train(config, folder)


def _archive(folder, config):
    if not (folder / "model.tar.gz").exists():
        isolated(train_quietly, config, folder)
    return folder / "model.tar.gz"


def brief_default(path, epochs=1, batch_size=32, encoder=None, fine_tune=True):
    """The network that `weak-ner train` gives by default, with one plain phase."""
    fields = {"train_data_path": {"gold": [str(path)]}, "validation_data_path": None, "pretrained_encoder": encoder}
    config, phase = fill_in("best", fields | {"fine_tune": fine_tune}), {"name": "brief", "data": ["gold"]}
    config["trainer"]["callbacks"][0]["phases"] = [phase | {"epochs": epochs, "batch_size": batch_size}]
    return config


def trained_default(bench, corpus):
    sentences = corpus.sentences(bench, "train")
    epochs = TRAINING_TOKENS // sum(len(one.tokens) for one in sentences) + 1
    config = brief_default(bench.write_corpus(f"{corpus.name}-train.jsonl", sentences), epochs, batch_size=16)
    return _archive(bench.out / f"{corpus.name}-default", config)


def trained_encoder(bench, corpus, encoder, fine_tune=True):
    path = bench.write_corpus(f"{corpus.name}-few.jsonl", corpus.sentences(bench, "train")[:ENCODER_SENTENCES])
    config = brief_default(path, batch_size=4, encoder=encoder, fine_tune=fine_tune)
    return _archive(bench.out / f"{corpus.name}-{'encoder' if fine_tune else 'frozen'}", config)


def _train_spacy(bench, corpus, folder):
    training = spacy_ner.Training(corpus, corpus.sentences(bench, "train"))
    training.read(SPACY_TRAINING_TOKENS)
    training.nlp.to_disk(folder)


def spacy_pipeline(bench, corpus):
    folder = bench.out / f"{corpus.name}-spacy"
    if not folder.exists():
        isolated(_train_spacy, bench, corpus, folder)
    return folder
