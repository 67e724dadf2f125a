"""Training word or character vectors on the user's own text, with gensim's skip-gram (Mikolov et al. 2013)."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from weak_ner.corpus.errors import InputError

_TOKENS_TO_SEE = 10_000_000  # a small corpus needs more passes than word2vec's usual five


def train_vectors(
    sentences: Iterable[Sequence[str]],
    dimensions: int = 100,
    min_count: int = 2,
    epochs: int | None = None,
    seed: int = 0,
    threads: int = 1,
    after_epoch: Callable[[], object] = lambda: None,
) -> tuple[list[str], np.ndarray]:
    """The words, most frequent first, and their vectors. On one thread the result depends on the seed alone."""
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    class Progress(CallbackAny2Vec):
        def on_epoch_end(self, model: Word2Vec) -> None:
            after_epoch()

    # gensim reads a file without the interpreter lock, and numbers let a token hold spaces.
    numbers: dict[str, str] = defaultdict(map(str, count()).__next__)
    with TemporaryDirectory() as folder:
        path = Path(folder, "tokens")
        with path.open("w") as stream:
            stream.writelines(" ".join(map(numbers.__getitem__, tokens)) + "\n" for tokens in sentences)
        model = Word2Vec(vector_size=dimensions, min_count=min_count, sg=1, seed=seed, workers=threads)
        model.build_vocab(corpus_file=str(path))
        if len(model.wv) < 2:
            raise InputError(f"Too little text for vectors: under two words occur {min_count} times or more.")
        total = model.corpus_total_words
        epochs = epochs or min(max(_TOKENS_TO_SEE // total, 5), 30)
        model.train(corpus_file=str(path), total_words=total, epochs=epochs, callbacks=[Progress()])
    words = list(numbers)
    return [words[int(number)] for number in model.wv.index_to_key], model.wv.vectors
