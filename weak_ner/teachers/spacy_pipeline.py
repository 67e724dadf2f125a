"""A spaCy pipeline as a label source. spaCy gives no confidence, so all its entities count."""

from pathlib import Path

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.sentence import Label
from weak_ner.labeling.labeler import outside_labels


class SpacyTeacher:
    def __init__(self, name: str) -> None:
        import spacy

        try:
            self._pipeline = spacy.load(name)
        except (OSError, ValueError) as error:
            raise InputError(f"spaCy cannot load {name}: {error}") from error
        self._name = Path(name).name
        # A rule that does not fire is no evidence that a token is no name.
        self._learnt_types = self._types_of({"ner", "beam_ner"})
        self.types = self._types_of({"ner", "beam_ner", "entity_ruler", "span_ruler", "future_entity_ruler"})
        if not self.types:
            raise InputError(f"The spaCy pipeline {name} has no component that finds entities.")

    def _types_of(self, factories: set[str]) -> tuple[str, ...]:
        pipeline = self._pipeline
        parts = (part for name, part in pipeline.pipeline if pipeline.get_pipe_meta(name).factory in factories)
        return tuple(sorted({label for part in parts for label in part.labels}))  # type: ignore[attr-defined]

    def label_tokens(self, sentences: list[list[str]]) -> list[list[Label]]:
        from spacy.tokens import Doc

        documents = (Doc(self._pipeline.vocab, [token or " " for token in tokens]) for tokens in sentences)
        results = []
        for tokens, document in zip(sentences, self._pipeline.pipe(documents), strict=True):
            if len(document) != len(tokens):
                raise InputError(f"The spaCy pipeline {self._name} merges tokens. Remove the component that does.")
            names = [Label(name.start, name.end, (name.label_,), self._name) for name in document.ents]
            is_outside = [not token.ent_type for token in document]
            results.append(names + outside_labels(is_outside, self._learnt_types, self._name))
        return results
