"""What a model of tokenised files loses on raw text, and what an encoder loses without its CRF or in 8-bit integers.

python -m benchmarks.accuracy.raw_text MODEL GOLD [--exports] [--every N]

The gold file's tokens are joined into text as English is typed. A name counts if its characters and type are right.
"""

import argparse
import importlib
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import weak_ner
from benchmarks.accuracy.runs import table
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.tags import spans_of

CLOSING = re.compile(r"[.,;:!?%)\]]|'[a-zA-Z]{0,2}|n't")


def as_typed(tokens):
    """The text, and each token's range in it."""
    text, offsets, is_quoted, is_open = "", [], False, True
    for token in tokens:
        closes, opens = bool(CLOSING.fullmatch(token)), token in ("(", "[", "$")
        if token == '"':
            closes, opens, is_quoted = is_quoted, not is_quoted, not is_quoted
        text += "" if is_open or closes else " "
        offsets.append((len(text), len(text) + len(token)))
        text, is_open = text + token, opens
    return text, offsets


def _of_tags(tags, offsets):
    rows = enumerate(zip(tags, offsets, strict=True))
    return {
        (row, at[start][0], at[end - 1][1], label) for row, (own, at) in rows for start, end, label in spans_of(own)
    }


def _of_entities(entities, label="label"):
    return {(row, one["start"], one["end"], one[label]) for row, own in enumerate(entities) for one in own}


def _of_text(tagger, texts):
    return _of_entities(result["entities"] for result in tagger.tag(texts))


def _of_spaced(classifier, sentences, offsets):
    """The pipeline's names in the tokens joined by spaces, at their places in the typed text."""
    spaced = [" ".join(one.tokens) for one in sentences]
    for row, start, end, label in _of_entities(classifier(spaced), "entity_group"):
        first, last = spaced[row][: start + 1].count(" "), spaced[row][:end].count(" ")
        yield row, offsets[row][first][0], offsets[row][last][1], label


def _exports(model, sentences, texts, offsets, folder):
    from transformers import pipeline

    from weak_ner.tagging.export.hugging_face import write_classifier
    from weak_ner.tagging.export.package import write_package

    sys.path.append(str(folder))
    for name in ("floats", "integers"):
        write_package(model, folder, name, int8=name == "integers")
        importlib.invalidate_caches()
        yield f"Text, the package in {name}", _of_text(importlib.import_module(name).load(), texts)
    write_classifier(model, folder / "classifier", "classifier")
    classifier = pipeline("token-classification", str(folder / "classifier"), aggregation_strategy="first")
    yield "Text, transformers' pipeline", _of_entities(classifier(texts), "entity_group")
    yield "Tokens joined by spaces, transformers' pipeline", set(_of_spaced(classifier, sentences, offsets))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model")
    parser.add_argument("gold")
    parser.add_argument("--exports", action="store_true", help="also score each export of an encoder model")
    parser.add_argument("--every", type=int, default=1, help="take every Nth sentence")
    arguments = parser.parse_args()
    tagger, sentences = weak_ner.load(arguments.model, "cpu"), list(read_corpus(arguments.gold))[:: arguments.every]
    texts, offsets = zip(*(as_typed(one.tokens) for one in sentences), strict=True)
    gold = _of_tags([one.tags for one in sentences], offsets)
    found = {
        "Tokens": _of_tags([result["tags"] for result in tagger.tag_tokens(one.tokens for one in sentences)], offsets),
        "Text": _of_text(tagger, texts),
    }
    if arguments.exports:
        with tempfile.TemporaryDirectory() as folder:
            found.update(_exports(tagger.model, sentences, list(texts), offsets, Path(folder)))
    else:
        tagger.tokenizer = replace(tagger.tokenizer, conventions=None)
        found["Text, without the corpus's conventions"] = _of_text(tagger, texts)
    rows = [
        (name, f"{200 * len(names & gold) / (len(names) + len(gold)):.1f}", len(names), len(names & found["Tokens"]))
        for name, names in found.items()
    ]
    print(table(["Input", "F1", "Names", "Also found from tokens"], rows))


if __name__ == "__main__":
    main()
