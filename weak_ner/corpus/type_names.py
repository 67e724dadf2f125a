"""One spelling for each entity type, however a file's rows have typed it."""

import unicodedata
from collections import Counter
from collections.abc import Iterable


def _cleaned(name: str) -> str:
    cleaned = " ".join(unicodedata.normalize("NFKC", name).split()).rstrip(".")
    return cleaned if is_type_name(cleaned) and cleaned[0] != "-" else name  # normalising can lengthen it, or add a bar


def is_type_name(name: object) -> bool:
    return isinstance(name, str) and bool(name.strip()) and "|" not in name and len(name) <= 100


class TypeNames(dict[str, str]):
    """Maps `per`, ` PER ` and `PER.` to whichever spelling is commonest in `sample`, or else comes first."""

    def __init__(self, sample: Iterable[str] = ()) -> None:
        self._chosen: dict[str, str] = {}
        for name, _ in Counter(sample).most_common():
            self.__missing__(name)

    def __missing__(self, name: str) -> str:
        cleaned = _cleaned(name)
        self[name] = self._chosen.setdefault(cleaned.casefold(), cleaned)
        return self[name]

    def knows(self, name: str) -> bool:
        return _cleaned(name).casefold() in self._chosen
