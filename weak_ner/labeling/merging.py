"""Turning the labels of several sources into one tag mask a token.

Gold wins. Labels on the same tokens whose types are compatible intersect. On a conflict of type or boundary every
reading stays a legal path. A source's claim that tokens are outside any name counts only for the types that it has.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from weak_ner.corpus.sentence import Label, Sentence
from weak_ner.corpus.tags import OUTSIDE, UNKNOWN, types_in

GOLD = "gold"  # the source of labels that are trusted in full


def merge(sentence: Sentence, labels: Iterable[Label], types: Collection[str] = ()) -> None:
    """Adds `labels` to those of the sentence, and sets the tags of the tokens that they touch.

    A token that no name covers keeps its tag, or becomes `O` if sources rule out all of `types` there.
    """
    names = list(labels)
    denials = [label for label in names if label.outside]
    if denials:
        names = [label for label in names if not label.outside]
    names = sorted(dict.fromkeys(sentence.labels + names) if sentence.labels else names)
    tags = sentence.tags
    denied = _denied_types(denials, len(tags)) if denials else None
    if denials:
        names = _allowed_by_gold(names, denials, len(tags))
    kept: list[Label] = []
    old = set(sentence.labels)
    for cluster in _clusters(names):
        if len(cluster) == 1 and not denied:
            start, end, own_types, _, _, optional, _ = cluster[0]
            if not old or cluster[0] not in old:
                first, rest = _masks(own_types, optional)
                tags[start:end] = [first] + [rest] * (end - start - 1)
        else:
            cluster = _after_gold(cluster)
            readings = _readings(cluster, denied)
            if not old.issuperset(cluster) or denied and readings != _readings(cluster, None):
                for part in _clusters(readings):
                    _write(part, tags)
        kept += cluster
    sentence.labels = kept
    if denied:
        wanted = frozenset(types)
        for position, ruled_out in enumerate(denied):
            if ruled_out and tags[position] == UNKNOWN and wanted <= ruled_out:
                tags[position] = OUTSIDE


def labels_in(tags: Sequence[str], source: str) -> list[Label]:
    """The labels that some masks stand for, where a corpus has not recorded them."""
    labels: list[Label] = []
    for position, tag in enumerate(tags):
        if tag in (OUTSIDE, UNKNOWN):
            continue
        options = tag.split("|")
        if labels and labels[-1].end == position and any(option[0] == "I" for option in options):
            labels[-1] = labels[-1]._replace(end=position + 1)
        else:
            types = () if any(option[2:] == UNKNOWN for option in options) else types_in(tag)
            labels.append(Label(position, position + 1, types, source, optional=OUTSIDE in options))
    return labels


def _denied_types(denials: list[Label], length: int) -> list[frozenset[str]]:
    denied: list[frozenset[str]] = [frozenset()] * length
    for label in denials:
        types = frozenset(label.types)
        denied[label.start : label.end] = [old | types if old else types for old in denied[label.start : label.end]]
    return denied


def _is_denied(label: Label, denied: list[frozenset[str]]) -> bool:
    return bool(label.types) and any(types.issuperset(label.types) for types in denied[label.start : label.end])


def _allowed_by_gold(names: list[Label], denials: list[Label], length: int) -> list[Label]:
    denied = _denied_types([label for label in denials if label.source == GOLD], length)
    return [
        name
        for name in names
        if not _is_denied(name, denied) and not (_is_phrase(name) and any(denied[name.start : name.end]))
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

    def agrees(label: Label, trusted: Label) -> bool:
        shares_a_type = not label.types or not trusted.types or not set(label.types).isdisjoint(trusted.types)
        return label[:2] == trusted[:2] and shares_a_type

    return [
        label
        for label in cluster
        if all(agrees(label, gold[position]) for position in range(label.start, label.end) if position in gold)
    ]


def _readings(cluster: list[Label], denied: list[frozenset[str]] | None) -> list[Label]:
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
