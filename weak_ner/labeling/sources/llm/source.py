"""From a text and the user's choices to the model's answers."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.sentence import GOLD, Sentence
from weak_ner.labeling.sources.llm.answers import Answers, text_of
from weak_ner.labeling.sources.llm.asking import answers_for
from weak_ner.labeling.sources.llm.budget import most_useful
from weak_ner.labeling.sources.llm.client import Chat
from weak_ner.labeling.sources.llm.task import Task

MAX_SENTENCES = 500_000  # distinct ones, which are held in memory

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Llm:
    model: str
    url: str
    types_file: str
    budget: int | None = None
    parallel: int = 4

    @classmethod
    def chosen(
        cls, model: str | None, url: str | None, types_file: str | None, budget: int | None, parallel: int
    ) -> Llm | None:
        if model and url and types_file:
            return cls(model, url, types_file, budget, parallel)
        if model or url or types_file or budget:
            raise InputError("An LLM needs all of --llm MODEL, --llm-url URL and --types FILE. There is no default.")
        return None

    def read(self, sentences: Iterable[Sentence]) -> Answers:
        """`sentences` have the other sources' labels, by which a budget is spent."""
        task, chat, distinct = Task.from_file(self.types_file), Chat(self.model, self.url), {}
        for sentence in sentences:
            distinct[text_of(sentence)] = sentence
            if len(distinct) > MAX_SENTENCES:
                if not self.budget:
                    raise InputError(f"--llm takes at most {MAX_SENTENCES:,} sentences. Give an --llm-budget.")
                break
        asked = list(distinct.values())
        if self.budget and self.budget < len(asked):
            asked = [asked[number] for number in most_useful(asked, self.budget)]
        by_text = answers_for(list(map(text_of, asked)), task, chat, self.parallel)
        if asked and not by_text:
            raise InputError(f"{self.model} gave no answer in the form that was asked for. Try a larger model.")
        answers = Answers(
            f"{self.model} (LLM)" if self.model == GOLD else self.model, tuple(task.descriptions), by_text
        )
        lost = sum(answers.align(one)[1] for one in asked if text_of(one) in by_text)
        logger.info(
            f"{self.model}: {len(asked) - len(by_text):,} sentences got no usable answer, and stay unknown. Of "
            f"{sum(map(len, by_text.values())):,} entities, {lost:,} are not in the text or of no known type."
        )
        return answers
