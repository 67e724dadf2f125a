"""The contract of the parts that turn tokens into vectors."""

import numpy as np
import torch
from allennlp.common import Registrable
from torch import Tensor

from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.network.batch import Batch

CPU = torch.device("cpu")


class Embedder(torch.nn.Module, Registrable):
    def get_output_dim(self) -> int:
        raise NotImplementedError

    def observe(self, corpus: FlatCorpus) -> None:
        """Called before training, and again on recovery, for what the vocabulary cannot tell about the corpus."""

    def forward(self, batch: Batch) -> Tensor:
        """(batch, time, dim); or, where a vector depends on the word alone, (words, dim) for `batch.distinct`."""
        raise NotImplementedError


def look_up(table: Tensor, ids: np.ndarray) -> Tensor:
    """`table[ids]`, through the indexing whose gradient is fastest on a CPU."""
    if not torch.is_grad_enabled() and table.device == CPU:  # on one sentence, NumPy is twice as fast
        return torch.from_numpy(table.numpy().take(ids, axis=0))
    flat = torch.from_numpy(ids.reshape(-1)).to(table.device)
    return table.index_select(0, flat).view(*ids.shape, table.shape[1])
