"""A recipe's network outside AllenNLP's trainer, for timing single steps."""

import tempfile
from typing import Any, NamedTuple

import numpy as np
import torch

from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.learning.recipes import fill_in


class Network(NamedTuple):
    model: Any
    optimizer: Any
    corpus: Any


def synthetic_sentences(count, types=("LOC", "ORG", "PER")):
    """Made-up words with Zipf's frequencies, 25 a sentence on average. One in ten is a name."""
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("aeiouklmnprst"), random.integers(2, 10))) for _ in range(10_000)]
    sentences = []
    for length in random.integers(5, 46, count):
        ranks = (len(words) ** random.random(length)).astype(int) - 1
        tags = [f"B-{types[rank % len(types)]}" if rank % 10 == 9 else "O" for rank in ranks]
        sentences.append(Sentence([words[rank] for rank in ranks], tags))
    return sentences


def untrained(recipe, sentences, device="cpu", extension="{}"):
    from allennlp.common import Params
    from allennlp.data import Instance, Vocabulary
    from allennlp.models import Model
    from allennlp.training.optimizers import Optimizer

    from weak_ner.learning.flat_corpus import FlatCorpus
    from weak_ner.plugin.fields import CorpusField

    torch.manual_seed(0)
    config, corpus = fill_in(recipe, {}, extension=extension), FlatCorpus([("benchmark", True, sentences)])
    field = CorpusField(corpus, Tokenizer())
    vocab = Vocabulary.from_instances([Instance({"corpus": field})])
    with tempfile.TemporaryDirectory() as folder:
        model = Model.from_params(Params(config["model"]), vocab=vocab, serialization_dir=folder).to(device)
    corpus.index_with(model.core.tag_set)
    model.core.observe(corpus.sample())
    learned = [[name, one] for name, one in model.named_parameters() if one.requires_grad]
    return Network(
        model, Optimizer.from_params(Params(config["trainer"]["optimizer"]), model_parameters=learned), corpus
    )


def training_step(network, rows):
    def step():
        network.optimizer.zero_grad()
        network.model(network.corpus.batch(rows))["loss"].backward()
        network.optimizer.step()

    return step
