"""Suggestions as spreadsheets to read, and as tasks for an annotation tool."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

import orjson

from weak_ner.corpus.files import atomic_output
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.spreadsheet import START, csv_rows
from weak_ner.corpus.tags import tags_of
from weak_ner.corpus.writing import doccano_record, label_studio_task
from weak_ner.review.excerpts import in_context, phrase, with_text
from weak_ner.review.suggestions.doubtful_labels import Doubt
from weak_ner.review.suggestions.new_names import NewName
from weak_ner.review.suggestions.opinions import Opinion
from weak_ner.review.suggestions.survey import Suggestions

LABELS, NAMES, INTERFACE = "doubtful-labels.csv", "new-names.csv", "label-studio.xml"
Task = tuple[Sentence, dict[str, Any]]  # with the model's names as its tags, and the fields that travel with it


def _label_row(doubt: Doubt) -> list[object]:
    probability, (start, end, types, source, *_), opinion = doubt
    sentence = opinion.sentence
    rivals = [name for name in opinion.names if name.start < end and start < name.end]
    reading = "; ".join(f"{phrase(sentence, name.start, name.end)} ({name.label})" for name in rivals) or "no name"
    name, context = phrase(sentence, start, end), in_context(sentence, start, end)
    return [name, "|".join(types), round(probability, 4), reading, source, context, opinion.file, sentence.line]


def _name_row(name: NewName) -> list[object]:
    place = name.example, name.start, name.end
    return [" ".join(phrase(*place).split()), name.type, name.matches, round(name.confidence, 4), in_context(*place)]


def _tasks(suggestions: Suggestions, opinions: list[Opinion]) -> list[Task]:
    doubted = defaultdict(list)
    for _, label, opinion in suggestions.labels:
        name = phrase(opinion.sentence, label.start, label.end)
        doubted[tuple(opinion.sentence.tokens)].append(f"{name} ({'|'.join(label.types)})")
    tasks = []
    for opinion in opinions:
        tokens = opinion.sentence.tokens
        names = (name for name in opinion.names if "".join(tokens[name.start : name.end]).strip())
        note = "; ".join(doubted[tuple(tokens)])
        sentence = replace(with_text(opinion.sentence), tags=tags_of(names, len(tokens)))
        tasks.append((sentence, {"doubted": note} if note else {}))
    return tasks


def _for_doccano(tasks: list[Task]) -> bytes:
    # doccano exports no sign that a text without names was checked, but it hands back the fields that it was given.
    # A record that has an `annotation_id` and no names is read as all O.
    records = (
        doccano_record(sentence) | fields | {"annotation_id": number}
        for number, (sentence, fields) in enumerate(tasks, 1)
    )
    return b"".join(orjson.dumps(record) + b"\n" for record in records)


def _for_label_studio(tasks: list[Task]) -> bytes:
    records = []
    for sentence, fields in tasks:
        task = label_studio_task(sentence)
        predictions = [work | {"model_version": "weak_ner"} for work in task["annotations"]]
        records.append({"data": task["data"] | fields, "predictions": predictions})
    return orjson.dumps(records, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def _interface(types: list[str]) -> bytes:
    labels = "".join(f"    <Label value={quoteattr(name)}/>\n" for name in types)
    control = f'  <Labels name="label" toName="text">\n{labels}  </Labels>\n'
    return f'<View>\n{control}  <Text name="text" value="$text"/>\n</View>\n'.encode()


def task_files(tool: str) -> list[str]:
    return [f"{stem}.{'jsonl' if tool == 'doccano' else 'json'}" for stem in ("to-check", "to-label")]


def write_suggestions(suggestions: Suggestions, folder: Path, tool: str) -> None:
    encode = _for_doccano if tool == "doccano" else _for_label_studio
    to_check, to_label = task_files(tool)
    label_header = ["name", "type", "probability", "model reads", "source", "context", "file", "line"]
    name_header = ["name", "type", "matches", "confidence", "context"]
    files = {
        LABELS: START + csv_rows([label_header, *map(_label_row, suggestions.labels)]),
        NAMES: START + csv_rows([name_header, *map(_name_row, suggestions.names)]),
        to_check: encode(_tasks(suggestions, suggestions.to_check)),
        to_label: encode(_tasks(suggestions, suggestions.to_label)),
    }
    if tool == "label-studio":
        files[INTERFACE] = _interface(suggestions.types)
    for name, content in files.items():
        with atomic_output(folder / name) as stream:
            stream.write(content)
