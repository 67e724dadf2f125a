"""Turning the labels of several sources into one tag mask a token.

Gold wins. Labels on the same tokens whose types are compatible intersect. On a conflict of type or boundary every
reading stays a legal path. A source's claim that tokens are outside any name counts only for the types that it has,
and contradicts no name if it may just mean "not matched".
"""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache, reduce
from itertools import groupby
from operator import and_

from weak_ner.corpus.sentence import GOLD, Label, Sentence
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN

Marks = dict[str, int]  # for each type, a bit for each token that some source puts outside all names of it


def merge(sentence: Sentence, labels: Iterable[Label]) -> None:
    """Adds `labels` to those of the sentence, and sets the tags of the tokens that they touch.

    A token that no name covers is `O` if every type of the sentence's sources is ruled out there.
    """
    old = set(sentence.labels)
    claims = list(dict.fromkeys([*sentence.labels, *labels]) if old else labels)
    names = sorted([label for label in claims if not label.outside])
    denials = [label for label in claims if label.outside] if len(names) < len(claims) else []
    sentence.labels = names + denials
    tags = sentence.tags
    denied = _marks([label for label in denials if not label.optional]) if denials else None
    if denied:
        names = _allowed_by_gold(names, _marks([label for label in denials if label.source == GOLD]))
    for cluster in _clusters(names):
        if not denied and (len(cluster) == 1 or len({(label[:3], label.optional) for label in cluster}) == 1):
            start, end, own_types, _, _, optional, _ = cluster[0]
            if not old or not old.issuperset(cluster):
                first, rest = _masks(own_types, optional)
                tags[start:end] = [first] + [rest] * (end - start - 1)
        else:
            cluster = _after_gold(cluster)
            readings = _readings(cluster, denied)
            if not old.issuperset(cluster) or denied and readings != _readings(cluster, None):
                for part in _clusters(readings):
                    _write(part, tags)
    if denials:
        wanted = {name for types in sentence.sources.values() for name in types}
        ruled_out = f"{_ruled_out(wanted, _marks(denials)):0{len(tags)}b}"[::-1]
        for position, tag in enumerate(tags):
            if tag in (OUTSIDE, UNKNOWN):
                tags[position] = OUTSIDE if ruled_out[position] == "1" else UNKNOWN


def _marks(denials: list[Label]) -> Marks:
    by_types: dict[tuple[str, ...], int] = {}
    for label in denials:
        by_types[label.types] = by_types.get(label.types, 0) | (1 << label.end) - (1 << label.start)
    marks: Marks = {}
    for types, bits in by_types.items():
        for name in types:
            marks[name] = marks.get(name, 0) | bits
    return marks


def _ruled_out(types: Collection[str], marks: Marks) -> int:
    return reduce(and_, (marks.get(name, 0) for name in types)) if types else 0


def _touches(label: Label, bits: int) -> bool:
    return bool(bits & (1 << label.end) - (1 << label.start))


def _is_denied(label: Label, denied: Marks) -> bool:
    return _touches(label, _ruled_out(label.types, denied))


def _allowed_by_gold(names: list[Label], denied: Marks) -> list[Label]:
    return [
        name
        for name in names
        if not _is_denied(name, denied)
        and not (_is_phrase(name) and any(_touches(name, bits) for bits in denied.values()))
    ]


def _is_phrase(label: Label) -> bool:
    return label.optional and not label.types


def _clusters(labels: list[Label]) -> Iterator[list[Label]]:
    """Groups of sorted labels that overlap."""
    cluster: list[Label] = []
    end = 0
    for label in labels:
        if cluster and label.start >= end:
            yield cluster
            cluster = []
        cluster.append(label)
        if label.end > end:
            end = label.end
    if cluster:
        yield cluster


def _after_gold(cluster: list[Label]) -> list[Label]:
    """Less the labels that contradict a gold one."""
    gold = {position: label for label in cluster if label.source == GOLD for position in range(label.start, label.end)}
    if not gold:
        return cluster

    def agrees(label: Label, trusted: Label) -> bool:
        shares_a_type = not label.types or not trusted.types or not set(label.types).isdisjoint(trusted.types)
        return label[:2] == trusted[:2] and shares_a_type

    return [
        label
        for label in cluster
        if all(agrees(label, gold[position]) for position in range(label.start, label.end) if position in gold)
    ]


def _readings(cluster: list[Label], denied: Marks | None) -> list[Label]:
    """One label for each distinct range."""
    readings = []
    for (start, end), group in groupby(cluster, key=lambda label: label[:2]):
        labels = list(group)
        # A label that may be no name cannot narrow or widen the types of one that is sure.
        sure = [set(label.types) for label in labels if label.types and not label.optional]
        typed = sure or [set(label.types) for label in labels if label.types] or [set()]
        types = tuple(sorted(set.intersection(*typed) or set.union(*typed)))
        reading = Label(start, end, types, "", optional=all(label.optional for label in labels))
        if denied and _is_denied(reading, denied) and all(label.source != GOLD for label in labels):
            reading = reading._replace(optional=True)
        readings.append(reading)
    return readings


def _write(readings: list[Label], tags: list[str]) -> None:
    """Each token allows what any reading gives it, and `O` unless the sure readings agree that it is in a name."""
    start, end = readings[0].start, max(reading.end for reading in readings)
    options: list[set[str]] = [set() for _ in range(start, end)]
    sure = [reading for reading in readings if not reading.optional]
    for reading in sure:
        _allow(reading, options[reading.start - start : reading.end - start])
    settled = [{option[0] for option in allowed} for allowed in options]
    for reading in readings:
        own = slice(reading.start - start, reading.end - start)
        # What may be no name gives way to a sure reading that holds it, and takes the type of one that it runs along.
        if reading.optional and not any(other.start <= reading.start and reading.end <= other.end for other in sure):
            _allow(reading, options[own], None if reading.types else settled[own])
    for part in _clusters(sure):
        for position in range(max(reading.start for reading in part), min(reading.end for reading in part)):
            options[position - start].add("")
    tags[start:end] = [_spell(frozenset(allowed)) for allowed in options]


def _allow(reading: Label, options: list[set[str]], unless_prefixes: list[set[str]] | None = None) -> None:
    first, rest = _masks(reading.types, False)
    for index, allowed in enumerate(options):
        mask = rest if index else first
        if not unless_prefixes or mask[0] not in unless_prefixes[index]:
            allowed.update(mask.split("|"))


@lru_cache(maxsize=4096)
def _spell(options: frozenset[str]) -> str:
    """An empty option marks a token that cannot be `O`."""
    named = [option for option in options if option and (option[2:] == UNKNOWN or f"{option[0]}-?" not in options)]
    return "|".join(sorted(named) + [OUTSIDE] * ("" not in options))


@lru_cache(maxsize=4096)
def _masks(types: tuple[str, ...], optional: bool) -> tuple[str, ...]:
    """For a name's first token, and for the others."""
    names = sorted(set(types)) or [UNKNOWN]
    return tuple("|".join([f"{prefix}-{name}" for name in names] + [OUTSIDE] * optional) for prefix in "BI")
