"""Telling what kind of sentence or text each record of a JSON or Parquet file holds."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from weak_ner.corpus.errors import BadRow, InputError
from weak_ner.corpus.files import plain_name
from weak_ner.corpus.formats.exports import TEXT_KEYS, Annotation, Mark, marks_in, sentences_in, span_keys, text_in
from weak_ner.corpus.formats.json_records import Record
from weak_ner.corpus.formats.jsonl import TAG_KEYS, TOKEN_KEYS, VERSION_KEY, check_version, from_record, tags_in
from weak_ner.corpus.formats.offsets import OffsetReader
from weak_ner.corpus.formats.passages import Passage
from weak_ner.corpus.formats.tools import doccano, label_studio, prodigy
from weak_ner.corpus.options import InputFile
from weak_ner.corpus.schemes import TagReader, class_name
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tokenizer import Tokenizer
from weak_ner.corpus.type_names import TypeNames, is_type_name

_SAMPLE = 100  # records
_OWN_KEYS = {*TOKEN_KEYS, *TAG_KEYS, "entities", "tokenized_text", "is_labelled", VERSION_KEY}
_Parsed = tuple[int, Sentence | Annotation | BadRow, dict[str, Any]]  # with its line and its record


def read_records(
    records: Iterator[Record], file: InputFile, tokenizer: Tokenizer | None, by_id: bool = False
) -> Iterator[Sentence | Passage | BadRow]:
    """Without a `tokenizer`, labels are not wanted. With `by_id`, records with one id are about one text."""
    parsed = _parse(records, file, tokenizer is not None, by_id)
    if tokenizer is None:
        for line, item, record in parsed:
            yield (
                Passage(item.text, line, fields=_others(record, item.text, file))
                if isinstance(item, Annotation)
                else item
            )
        return
    parsed = _merged(parsed, file)
    head = list(islice(parsed, _SAMPLE))
    sample = [item for _, item, _ in head if isinstance(item, Annotation) and item.marks is not None]
    offsets = OffsetReader(file, sample)
    types = TypeNames(mark.label for annotation in sample for mark in annotation.marks or ())
    source, labelled, unlabelled = plain_name(file.path).name, 0, 0
    for line, item, record in chain(head, parsed):
        if not isinstance(item, Annotation):
            yield item
        elif item.marks is None:
            unlabelled += 1
            yield Passage(
                item.text, line, tokenizer=_own_tokenizer(record, tokenizer), fields=_others(record, item.text, file)
            )
        else:
            labelled += 1
            item.marks = [Mark(a, b, types[label], quoted, score) for a, b, label, quoted, score in item.marks]
            own, where = _own_tokenizer(record, tokenizer) or tokenizer, f"{file.path}, line {line}"
            try:
                for sentence in sentences_in(offsets.in_characters(item), own, source, where):
                    sentence.line = line
                    yield sentence
            except BadRow as problem:
                yield BadRow(str(problem), line)
    if labelled and unlabelled:
        file.say(f"{unlabelled} of {labelled + unlabelled} records have no labels yet. Their tags are unknown.")


def _parse(records: Iterator[Record], file: InputFile, with_labels: bool, by_id: bool) -> Iterator[_Parsed]:
    options = file.options
    head = list(islice(records, _SAMPLE))
    first = [record for _, record in head if isinstance(record, dict)]
    keys = {option: _given_key(first, file, option) for option in ("text_column", "tag_column")}
    is_keyed = any(keys.values())
    tags: list[Any] = []
    for record in first:
        with suppress(BadRow):
            if _has_tokens(record := _rekeyed(record, **keys), options.format):
                tags += tags_in(record) or ()
                _say_choice([key for key in TAG_KEYS if tags_in({key: record.get(key)})], file, keys["tag_column"])
    tag_reader = TagReader(tags, file=file)
    for line, entry in chain(head, records):
        try:
            if isinstance(entry, BadRow):
                raise entry
            record = _rekeyed(entry, **keys) if is_keyed else entry
            if _has_tokens(record, options.format):
                if not with_labels:
                    record = {key: value for key, value in record.items() if key not in TAG_KEYS}
                sentence = from_record(record, tag_reader)
                sentence.line = line
                if VERSION_KEY not in record:
                    sentence.fields = _others(record, sentence.text, file)
                yield line, sentence, record
                continue
            check_version(record)
            annotation = _annotation(record, file, with_labels, keys["tag_column"])
            if by_id:
                annotation.task, annotation.rank = (str(record.get("id")), annotation.text), (bool(annotation.marks),)
            yield line, annotation, record
        except BadRow as problem:
            yield line, BadRow(str(problem), line), {}
        except InputError as error:
            raise InputError(f"{file.path}, line {line}: {error}") from None


def _others(record: dict[str, Any], text: str | None, file: InputFile) -> dict[str, Any]:
    """What a record has beside its text and its labels."""
    fields, chosen = _fields(record), file.options.text_column
    own = {*_OWN_KEYS, *span_keys(fields), chosen, *(key for key in TEXT_KEYS if fields.get(key) == text)}
    kept = {key: value for key, value in fields.items() if key not in own}
    return kept if fields is record or "id" not in record else {"id": record["id"]} | kept


def _given_key(sample: list[dict[str, Any]], file: InputFile, option: str) -> str | None:
    key = getattr(file.options, option)
    if key is not None and sample and not any(key in record or key in _fields(record) for record in sample):
        file.decline(option, f"it has no key {key}, only {', '.join(list(sample[0])[:9])}")
        return None
    return key


def _fields(record: dict[str, Any]) -> dict[str, Any]:
    return record["data"] if isinstance(record.get("data"), dict) else record


def _rekeyed(record: dict[str, Any], text_column: str | None, tag_column: str | None) -> dict[str, Any]:
    """The record, with what the user has chosen under the usual keys."""
    if text_column:
        text = _fields(record).get(text_column)
        if not isinstance(text, str | list):
            raise BadRow(f'"{text_column}" holds no text')
        if _fields(record) is not record:
            record = record | {"data": record["data"] | {"text": text}}
        else:
            record = record | ({"tokens": text} if isinstance(text, list) else {"text": text, "tokens": None})
    if tag_column:
        chosen = record.get(tag_column)
        others = {*TAG_KEYS, *span_keys(record), "label"}
        record = {key: value for key, value in record.items() if key not in others}
        is_tags = isinstance(chosen, list) and chosen and not isinstance(chosen[0], list | dict)
        record["tags" if is_tags else "spans"] = chosen
    return record


def _say_choice(keys: list[str], file: InputFile, given: str | None) -> None:
    if len(keys) > 1 and not given:
        file.say(f'took the labels under "{keys[0]}", not "{keys[1]}". --tag-column overrules that.')


def _has_tokens(record: dict[str, Any], format_name: str | None) -> bool:
    """Whether the record is tokens and tags. Prodigy has tokens too, but as objects, and its labels are spans."""
    if VERSION_KEY in record and "tokens" in record and "label" not in record:
        return True
    tokens = record.get("tokens", record.get("words"))
    if tokens is None or isinstance(tokens, list) and tokens and isinstance(tokens[0], dict):
        return False
    if "label" in record and "text" in record and format_name != "jsonl" and doccano.is_record(record):
        return False
    tags = tags_in(record)
    return bool(tags) and not isinstance(tags[0], list | dict) or not span_keys(record)  # type: ignore[index]


def _annotation(record: dict[str, Any], file: InputFile, with_labels: bool, given: str | None) -> Annotation:
    try:
        tool = next((tool for tool in (doccano, label_studio, prodigy) if tool.is_record(record)), None)
        if tool is label_studio:
            record = label_studio.as_task(record)
        if not with_labels:
            return label_studio.read({}, text_in(record)) if tool is label_studio else Annotation(text_in(record), None)
        annotation = tool.read(record, text_in(record)) if tool else _any_spans(record, file, given)
    except AttributeError, LookupError, OverflowError, TypeError, ValueError:
        raise BadRow("a span lacks its start, end or label") from None
    if file.options.format == "doccano":
        annotation.unit = "utf-16"
    for index, mark in enumerate(annotation.marks or ()):
        if isinstance(mark.label, int):
            annotation.marks[index] = mark._replace(label=class_name(mark.label, file.options.class_names))  # type: ignore[index]
        elif not is_type_name(mark.label):
            raise BadRow(f"the label {mark.label!r} is not the name of a type")
    return annotation


def _any_spans(record: dict[str, Any], file: InputFile, given: str | None) -> Annotation:
    """Spans under any key, as models and scripts write them."""
    keys = span_keys(record)
    _say_choice(keys, file, given)
    marks = marks_in(record[keys[0]], scored=True) if keys else [] if record.get("is_labelled") is True else None
    if "tokenized_text" in record:  # GLiNER's training data, in which a span includes its end
        marks = [mark._replace(end=mark.end + 1) for mark in marks or ()]
    tokens = next(filter(None, map(record.get, ("tokenized_text", "tokens", "words"))), None)
    if not isinstance(tokens, list) or not isinstance(tokens[0], str):
        is_doccano = bool(keys) and "start_offset" in record[keys[0]][0]
        return Annotation(text_in(record), marks, unit="utf-16" if is_doccano else "characters")
    text = record.get("text", record.get("sentence"))
    located = Sentence(tokens, [], text if isinstance(text, str) else None).located()[0]
    if isinstance(text, str) and "tokenized_text" not in record:
        return Annotation(text, marks, tokens=tokens if located == text else None)
    return Annotation(located, marks, unit="tokens", tokens=tokens)


def _merged(parsed: Iterable[_Parsed], file: InputFile) -> Iterator[_Parsed]:
    """Makes one annotation of the records of each task. These come last, as a later record may add to any of them."""
    tasks: dict[Hashable, tuple[int, Annotation, dict[str, Any]]] = {}
    disputed = set()
    for entry in parsed:
        line, item, record = entry
        if not isinstance(item, Annotation) or item.task is None:
            yield entry
            continue
        held = tasks.setdefault(item.task, (line, item, record))[1]
        if held is not item and not item.is_complete:
            held.marks = [*(held.marks or ()), *(item.marks or ())] or None
        elif held is not item:
            if None not in (held.marks, item.marks) and set(held.marks or ()) != set(item.marks or ()):
                disputed.add(item.task)
            if item.rank >= held.rank:
                tasks[item.task] = line, item, record
    if disputed:
        file.say(f"annotators disagree on {len(disputed)} of the texts. Took the last one's labels.")
    yield from tasks.values()


def _own_tokenizer(record: dict[str, Any], default: Tokenizer) -> Tokenizer | None:
    """Annotation tools carry a record's other keys from import to export, so these two come back."""
    fields = _fields(record)
    if "language" not in fields and "characters" not in fields:
        return None
    language = default.language or (fields["language"] if isinstance(fields.get("language"), str) else None)
    own = Tokenizer(language, default.characters or fields.get("characters") is True, default.tokenized)
    return None if own == default else own
