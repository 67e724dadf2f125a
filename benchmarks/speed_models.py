"""Models to tag with, trained once and only so long that they find names at a natural rate."""

import speed_configs
from speed_process import isolated, log_to

TRAINING_TOKENS = 400_000


def _train(config, folder):
    from weak_ner.training.run import train

    log_to(folder.with_suffix(".log"))
    train(config, folder)


def _archive(folder, config):
    if not (folder / "model.tar.gz").exists():
        isolated(_train, config, folder)
    return folder / "model.tar.gz"


def trained(bench, corpus):
    """The network of `speed_configs`."""
    sentences = corpus.sentences(bench, "train")
    epochs = TRAINING_TOKENS // sum(len(one.tokens) for one in sentences) + 1
    train = bench.write_corpus(f"{corpus.name}-train.jsonl", sentences)
    return _archive(bench.out / f"{corpus.name}-trained", speed_configs.ours(corpus, train, None, epochs))
