"""spaCy's default NER, as `spacy init config --pipeline ner` sets it up, trained on our corpora."""

import itertools
import random
import time

from weak_ner.corpus.tags import UNKNOWN, spans_of

TOKENS_BETWEEN_SCORES = 100_000  # or an epoch, if that is less
PATIENCE = 8  # scores


def _example(nlp, sentence, by_character):
    """Unknown tokens are marked as missing, so spaCy learns nothing from them."""
    from spacy.tokens import Doc, Span
    from spacy.training import Example

    bare = Doc(nlp.vocab, sentence.tokens, [not by_character] * len(sentence.tokens))
    gold = bare.copy()
    names = [Span(gold, *span) for span in spans_of(["O" if tag == UNKNOWN else tag for tag in sentence.tags])]
    gold.set_ents(names, missing=[gold[at : at + 1] for at, tag in enumerate(sentence.tags) if tag == UNKNOWN])
    return Example(bare, gold)


def use_fastest_blas():
    """spaCy's own BLIS falls back to generic code on recent AMD processors, at a third of the speed of NumPy's BLAS."""
    from thinc.api import NumpyOps, set_current_ops

    set_current_ops(NumpyOps(use_blis=False))


class Training:
    def __init__(self, corpus, sentences, seed=0):
        import spacy
        from spacy.cli.init_config import init_config
        from spacy.schemas import ConfigSchemaTraining

        use_fastest_blas()
        spacy.util.fix_random_seed(seed)
        config = init_config(lang=corpus.language, pipeline=["ner"], optimize="efficiency")
        self.nlp, self._by_character = spacy.util.load_model_from_config(config, auto_fill=True), corpus.by_character
        self._settings = spacy.registry.resolve(self.nlp.config.interpolate()["training"], schema=ConfigSchemaTraining)
        self._examples = self.examples(sentences)
        self.nlp.initialize(lambda: self._examples, sgd=self._settings["optimizer"])

    def examples(self, sentences):
        return [_example(self.nlp, sentence, self._by_character) for sentence in sentences]

    def steps(self):
        """Trains without end, and yields the tokens of each batch."""
        while True:
            random.shuffle(self._examples)
            for batch in self._settings["batcher"](self._examples):
                self.nlp.update(batch, drop=self._settings["dropout"], sgd=self._settings["optimizer"])
                self._settings["optimizer"].step_schedules()
                yield sum(map(len, batch))

    def read(self, tokens):
        next(total for total in itertools.accumulate(self.steps()) if total >= tokens)

    def curve(self, dev):
        """Yields seconds of training and F1 on `dev`, until that has stopped rising."""
        examples, interval = self.examples(dev), min(TOKENS_BETWEEN_SCORES, sum(map(len, self._examples)))
        seconds, started, unscored, scores = 0.0, time.perf_counter(), 0, []
        for tokens in self.steps():
            if (unscored := unscored + tokens) < interval:
                continue
            seconds += time.perf_counter() - started
            scores.append(self.nlp.evaluate(examples)["ents_f"])
            yield seconds, scores[-1]
            if max(scores) in scores[:-PATIENCE]:
                return
            started, unscored = time.perf_counter(), 0
