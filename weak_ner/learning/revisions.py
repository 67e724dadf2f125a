"""The contract of the parts that change a training batch before the model sees it."""

import numpy as np
from allennlp.common import Registrable

from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.plugin.loaders import Lesson
from weak_ner.plugin.model import WeakTagger


class Revision(Registrable):
    def prepare(self, model: WeakTagger, corpus: FlatCorpus) -> None:
        """Called before each epoch. Recovery restores only the model, so all else must follow from it and `corpus`."""

    def __call__(self, lesson: Lesson, random: np.random.Generator) -> None:
        raise NotImplementedError
