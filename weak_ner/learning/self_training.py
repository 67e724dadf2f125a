"""Self-training: the model of the last epoch narrows the masks that it is sure about."""

import copy

import numpy as np
import torch

from weak_ner.learning.flat_corpus import FlatCorpus
from weak_ner.learning.revisions import Revision
from weak_ner.plugin.loaders import Lesson
from weak_ner.plugin.model import WeakTagger


@Revision.register("self_training")
class SelfTraining(Revision):
    """A token takes the tag of the teacher's best allowed path, where that tag's marginal is at least `threshold`.

    The teacher reads without dropout, and the student with it. The teacher may overrule a weak label: the tags that
    the label rules out count for it by `doubt`.
    """

    def __init__(self, threshold: float = 0.9, doubt: float = 0.0) -> None:
        self._threshold, self._doubt = threshold, doubt

    def prepare(self, model: WeakTagger, corpus: FlatCorpus) -> None:
        if not hasattr(self, "_teacher"):  # one copy, since the lexicon keeps tables for each embedder that it meets
            self._teacher = copy.deepcopy(model, {id(model.vocab): model.vocab}).eval()
        self._teacher.load_state_dict(model.state_dict())

    @torch.no_grad()
    def __call__(self, lesson: Lesson, random: np.random.Generator) -> None:
        teacher, batch = self._teacher, lesson.batch
        doubted = ~lesson.gold[:, None, None] & ~lesson.unknown[:, :, None]
        allowed = torch.from_numpy(np.maximum(lesson.allowed, doubted * np.float32(self._doubt)))
        emissions = teacher.emissions(batch)
        best = teacher.crf.viterbi(emissions, batch.mask, allowed)
        chosen = np.eye(emissions.shape[2], dtype=np.float32)[best]
        sure = (teacher.crf.marginals(emissions, batch.mask, allowed).numpy() * chosen).sum(axis=2) >= self._threshold
        overruled = (lesson.allowed * chosen).sum(axis=2) == 0
        lesson.allowed = np.where(sure[:, :, None], chosen, np.maximum(lesson.allowed, chosen * overruled[:, :, None]))
