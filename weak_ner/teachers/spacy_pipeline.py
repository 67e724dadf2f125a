"""A spaCy pipeline as a label source. spaCy gives no confidence, so all its entities count."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.sentence import Label
from weak_ner.labeling.claims import outside_labels


def _refuse_foreign_parts(folder: Path) -> None:
    """spaCy's own components read only data. Those on PyTorch or transformers may run what the folder holds."""
    import spacy

    config = spacy.util.load_config(folder / "config.cfg", interpolate=True)
    spacy.blank("xx")  # registers the built-in factories
    for key, value in _settings([config.get("nlp"), config.get("components")]):
        if key == "factory":
            factories = spacy.registry.factories
            is_own = value in factories and factories.get(value).__module__.startswith("spacy.")
        else:
            is_own = not (key.startswith("@") or key == "source") or (
                key in ("@architectures", "@layers", "@scorers", "@misc", "@tokenizers", "@vectors")
                and re.match(r"spacy(-legacy)?\.(?!Torch)", str(value))
            )
        if not is_own:
            raise InputError(
                f"{folder} uses {value}, which could run code that the folder brings. If you trust it, make it a "
                "package with `python -m spacy package`, install that, and give the package's name."
            )


def _settings(section: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(section, dict):
        yield from section.items()
    for value in section.values() if isinstance(section, dict) else section if isinstance(section, list) else ():
        yield from _settings(value)


class SpacyTeacher:
    def __init__(self, name: str) -> None:
        import spacy

        try:
            folder = Path(name) if Path(name, "config.cfg").is_file() else None
            if folder:
                _refuse_foreign_parts(folder)
            self._pipeline = spacy.load(folder or name, exclude=["tokenizer"])
        except (OSError, ValueError, ImportError) as error:
            raise InputError(f"spaCy cannot load {name}: {error}") from error
        self.name = Path(name).name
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
                raise InputError(f"The spaCy pipeline {self.name} merges tokens. Remove the component that does.")
            names = [Label(name.start, name.end, (name.label_,), self.name) for name in document.ents]
            is_outside = [not token.ent_type for token in document]
            results.append(names + outside_labels(is_outside, self._learnt_types, self.name))
        return results
