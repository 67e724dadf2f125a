"""One pass of a model over a corpus, in bounded memory, for all three lists."""

import pickle
import random
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

from tqdm import tqdm

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.formats.exports import LONG_RECORD
from weak_ner.corpus.options import GUESS, ReadingOptions
from weak_ner.corpus.reading import read_corpus, read_sentences
from weak_ner.corpus.sentence import GOLD, Sentence
from weak_ner.corpus.tags import is_settled
from weak_ner.jobs.batches import in_batches
from weak_ner.review.sampling import Sample
from weak_ner.review.suggestions.doubtful_labels import Doubt, DoubtfulLabels
from weak_ner.review.suggestions.new_names import NewName, NewNames
from weak_ner.review.suggestions.opinions import Opinion, consult

if TYPE_CHECKING:
    from weak_ner.tagging.tagger import Tagger


@dataclass
class Suggestions:
    labels: list[Doubt]
    names: list[NewName]
    to_check: list[Opinion]  # the sentences of `labels`
    to_label: list[Opinion]  # at random: the sentences that a model is least sure of teach it no more
    types: list[str]


def _identity(sentence: Sentence) -> str:
    """The same however the sentence was spaced and tokenised."""
    return "".join("".join(sentence.tokens).split())


def _is_gold(sentence: Sentence) -> bool:
    return any(label.source == GOLD for label in sentence.labels) and is_settled(sentence.tags)


def _replayed(spool: IO[bytes]) -> Iterator[Sentence]:
    end = spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        for tokens, tags, text, characters in pickle.load(spool):
            yield Sentence(tokens, tags, text, characters=characters)


def suggest(
    tagger: Tagger,
    corpora: Iterable[str],
    gold: Iterable[str] = (),
    count: int = 100,
    reading: ReadingOptions = GUESS,
) -> Suggestions:
    """Up to `count` of each kind. The sentences that the `gold` files label in full are left out."""
    tokenizer = tagger.tokenizer
    done = {
        _identity(sentence)
        for path in gold
        for sentence in read_corpus(path, reading, tokenizer)
        if is_settled(sentence.tags)
    }
    labels, names, sample = DoubtfulLabels(count), NewNames(count), Sample[Opinion](4 * count)
    # The names need a second pass, which a pipe would not allow.
    with tempfile.TemporaryFile() as spool, tqdm(desc="Reading", unit=" sentences", disable=None, leave=False) as bar:
        for path in corpora:
            read = read_sentences(path, reading, tokenizer)
            wanted = (one for one in read if _identity(one) not in done and not _is_gold(one))
            for batch in in_batches(wanted):
                for sentence in batch:
                    sentence.characters |= tokenizer.by_character
                    sentence.language = sentence.language or tokenizer.language
                opinions = consult(tagger, path, batch)
                labels.add(opinions)
                names.add(opinions)
                for opinion in opinions:
                    if len(opinion.sentence.tokens) <= LONG_RECORD:
                        sample.offer(lambda one: one, opinion)
                pickle.dump([(one.tokens, one.tags, one.text, one.characters) for one in batch], spool)
                bar.update(len(batch))
        if not spool.tell():
            raise InputError("There is no sentence left to label. Give a weak corpus, or raw text.")
        new_names = names.ranked(_replayed(spool))
    to_check = {_identity(doubt.opinion.sentence): doubt.opinion for doubt in labels.ranked()}
    others = {_identity(one.sentence): one for one in random.Random(0).sample(sample.items, len(sample.items))}
    to_label = [opinion for text, opinion in others.items() if text not in to_check][:count]
    return Suggestions(labels.ranked(), new_names, list(to_check.values()), to_label, tagger.types)
