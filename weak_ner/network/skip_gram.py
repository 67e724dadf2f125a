"""Word or character vectors from the user's own text: skip-gram with negative sampling (Mikolov et al. 2013)."""

import tempfile
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched, chain, count

import numpy as np

from weak_ner.corpus.errors import InputError
from weak_ner.crf.compiled import summing_kernel

WINDOW, NEGATIVES, RATE = 5, 5, 0.025  # word2vec's own
FREQUENT = 1e-3  # a word with a larger share of the text is often skipped
TOKENS_TO_SEE = 10_000_000  # a small corpus needs more passes than word2vec's usual five
STRETCH = 50_000  # tokens that a thread takes at a time
BREAK = 0  # the number that stands between sentences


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
    text, numbers, counted = _numbered(sentences)
    frequent = [(word, times) for word, times in counted.most_common() if times >= min_count]
    if len(frequent) < 2:
        raise InputError(f"Too little text for vectors: under two words occur {min_count} times or more.")
    words, counts = [word for word, _ in frequent], np.array([times for _, times in frequent])
    rows = np.full(len(numbers) + 1, -1, np.int32)
    rows[[numbers[word] for word in words]] = range(len(words))
    rarity, noise_shares = FREQUENT * counts.sum() / counts, np.cumsum(counts**0.75)
    kept = np.sqrt(rarity) + rarity
    noise = np.searchsorted(noise_shares, np.linspace(0, noise_shares[-1], 16 * len(words))).astype(np.int32)
    vectors = (np.random.default_rng(seed).random((len(words), dimensions), np.float32) * 2 - 1) / dimensions
    contexts = np.zeros_like(vectors)
    passes = epochs or min(max(TOKENS_TO_SEE // counted.total(), 5), 30)

    def learn(seen: int) -> None:
        stretch, rate = text[seen % len(text) :][:STRETCH], RATE * (1 - seen / (passes * len(text)))
        _learn(stretch, rows, kept, noise, vectors, contexts, rate, np.random.default_rng([seed, seen]))

    with ThreadPoolExecutor(threads) as pool:
        for epoch in range(passes):
            list(pool.map(learn, range(epoch * len(text), (epoch + 1) * len(text), STRETCH), buffersize=2 * threads))
            after_epoch()
    return words, vectors


def _numbered(sentences: Iterable[Sequence[str]]) -> tuple[np.ndarray, dict[str, int], Counter[str]]:
    """The text as numbers, mapped from a temporary file, and each word's number and count."""
    numbers: dict[str, int] = defaultdict(count(BREAK + 1).__next__)
    counted: Counter[str] = Counter()
    with tempfile.TemporaryFile() as file:
        array("i", [BREAK]).tofile(file)
        for some in batched(sentences, 1000, strict=False):
            counted.update(chain.from_iterable(some))
            file.writelines(array("i", [*map(numbers.__getitem__, tokens), BREAK]) for tokens in some)
        file.flush()
        return np.asarray(np.memmap(file, np.intc, "r")), numbers, counted


@summing_kernel
def _learn(
    text: np.ndarray,
    rows: np.ndarray,
    kept: np.ndarray,
    noise: np.ndarray,
    vectors: np.ndarray,
    contexts: np.ndarray,
    rate: float,
    random: np.random.Generator,
) -> None:
    """Each word learns to tell its neighbours from words drawn from `noise`. Threads write without locks."""
    words, sentences = np.empty(len(text), np.int32), np.empty(len(text), np.int32)
    length = sentence = 0
    for number in text:
        sentence += number == BREAK
        if rows[number] >= 0 and random.random() < kept[rows[number]]:
            words[length], sentences[length] = rows[number], sentence
            length += 1
    change = np.empty(vectors.shape[1], np.float32)
    for place in range(length):
        reach = 1 + int(random.random() * WINDOW)
        for near in range(max(place - reach, 0), min(place + reach + 1, length)):
            if near == place or sentences[near] != sentences[place]:
                continue
            word = words[near]
            change[:] = 0
            for draw in range(NEGATIVES + 1):
                other = noise[int(random.random() * len(noise))] if draw else words[place]
                if draw and other == words[place]:
                    continue
                score = np.float32(0)
                for at in range(len(change)):
                    score += vectors[word, at] * contexts[other, at]
                step = np.float32(rate * ((draw == 0) - 1 / (1 + np.exp(-score))))
                for at in range(len(change)):
                    change[at] += step * contexts[other, at]
                for at in range(len(change)):
                    contexts[other, at] += step * vectors[word, at]
            for at in range(len(change)):
                vectors[word, at] += change[at]
