"""Whether the lists of `weak-ner suggest` beat chance, on weak corpora whose true labels are known.

python -m benchmarks.accuracy.suggestions DATA [--seeds 3]
"""

import argparse
import os
import random
import statistics
import tempfile
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path

import weak_ner
from benchmarks.accuracy.runs import Run, mean_and_spread, score, table
from weak_ner.cli.main import main as weak_ner_command
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.sentence import Sentence
from weak_ner.corpus.tags import UNKNOWN, Span, spans_of, tags_of, types_in
from weak_ner.corpus.writing import write_corpus
from weak_ner.plugin.loading import import_plugin
from weak_ner.review.suggestions.survey import suggest

COUNT = 50
HIDDEN, SPOILT = 0.5, 0.1  # of the distinct names; of the remaining labels


def spoil(gold, draw):
    """Hides some names everywhere, and gives some of the other labels a wrong type or one more token."""
    types = sorted({span.label for sentence in gold for span in spans_of(sentence.tags)})
    is_hidden = defaultdict(lambda: draw.random() < HIDDEN)
    for sentence in gold:
        spans = []
        for start, end, label in spans_of(sentence.tags):
            if is_hidden[tuple(sentence.tokens[start:end])]:
                continue
            if draw.random() < SPOILT:
                if sentence.tags[end : end + 1] == ["O"] and draw.random() < 0.5:
                    end += 1
                else:
                    label = draw.choice([other for other in types if other != label])
            spans.append(Span(start, end, label))
        yield Sentence(sentence.tokens, tags_of(spans, len(sentence.tokens), UNKNOWN))


def wrong_labels(found, weak, truth):
    """The share that is wrong among the listed labels, and among one random label of each distinct name."""
    by_name = defaultdict(list)
    for sentence in weak:
        for span in spans_of(sentence.tags):
            name = (*sentence.tokens[span.start : span.end], span.label)
            by_name[name].append(span not in truth[tuple(sentence.tokens)])
    listed = [
        not any((label.start, label.end, name) in truth[tuple(opinion.sentence.tokens)] for name in label.types)
        for _, label, opinion in found.labels
    ]
    return statistics.mean(listed), statistics.mean(map(statistics.mean, by_name.values()))


def good_names(found, tagger, weak, truth):
    """The share whose matches are mostly right among the listed names, and among all new ones that the model tags."""
    matches, right, tagged = Counter(), Counter(), set()
    for sentence, names in zip(weak, tagger.label_tokens([sentence.tokens for sentence in weak]), strict=True):
        tokens, free = sentence.tokens, {}
        for start in range(len(tokens)):
            for end in range(start + 1, len(tokens) + 1):
                if types_in(sentence.tags[end - 1]):
                    break
                free[start, end] = tuple(tokens[start:end])
        matches.update(free.values())
        right.update((free[span[:2]], span.label) for span in truth[tuple(tokens)] if span[:2] in free)
        tagged.update((free[name[:2]], name.types[0]) for name in names if name[:2] in free)
    listed = [(tuple(name.example.tokens[name.start : name.end]), name.type) for name in found.names]
    return [statistics.mean(2 * right[name] > matches[name[0]] for name in names) for names in (listed, tagged)]


def measure(gold, weak, held_out, seed, folder):
    from weak_ner.plugin.training.run import train

    def trained(name, by_hand):
        labelled = {tuple(sentence.tokens) for sentence in by_hand}
        files = {"weak": [one for one in weak if tuple(one.tokens) not in labelled], "gold": by_hand}
        paths = {kind: [folder / f"{name}-{kind}.jsonl"] for kind, sentences in files.items() if sentences}
        for kind, (path,) in paths.items():
            write_corpus(path, files[kind])
        train(Run(name, "best", seed=seed, **paths).config(), folder / name)
        return weak_ner.load(folder / name)

    truth = {tuple(sentence.tokens): spans_of(sentence.tags) for sentence in gold}
    tagger = trained("first", [])
    found = suggest(tagger, [str(folder / "first-weak.jsonl")], count=COUNT)
    by_tokens = {tuple(sentence.tokens): sentence for sentence in gold}
    chosen = [by_tokens[tuple(opinion.sentence.tokens)] for opinion in found.to_label]
    budget, at_random = sum(len(sentence.tokens) for sentence in chosen), []
    for sentence in random.Random(seed).sample(gold, len(gold)):
        if budget > 0:
            at_random.append(sentence)
            budget -= len(sentence.tokens)
    taggers = tagger, trained("chosen", chosen), trained("random", at_random)
    f1 = [score(one, held_out)["f1"] for one in taggers]
    return [*wrong_labels(found, weak, truth), *good_names(found, tagger, weak, truth), *f1]


def tasks(data, folder):
    """Each one's name, true corpus, way to make the weak corpus, and file to score on."""
    for name, train, size, dev in [
        ("Setswana", "setswana/train.txt", 700, "setswana/dev.txt"),
        ("EC", "ec/train", None, "ec/dev"),
    ]:
        yield f"{name}, spoilt", list(islice(read_corpus(data / train), size)), spoil, data / dev
    sentences = list(read_corpus(data / "bc5cdr/dev.conll"))
    write_corpus(folder / "text.jsonl", sentences[:1000])
    write_corpus(folder / "rest.jsonl", sentences[1000:])
    label = ["label", folder / "text.jsonl", "--dictionary", data / "bc5cdr/dictionary.tsv", "--ignore-case"]
    label += ["--input-labels", "ignore", "--out", folder / "weak.jsonl"]
    weak_ner_command(list(map(str, label)), standalone_mode=False)
    yield "BC5CDR, dictionary", sentences[:1000], lambda *_: read_corpus(folder / "weak.jsonl"), folder / "rest.jsonl"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    os.environ["TQDM_DISABLE"] = "1"
    import_plugin()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, gold, make_weak, held_out in tasks(arguments.data, Path(folder)):
            figures = [
                measure(
                    gold, list(make_weak(gold, random.Random(seed))), held_out, seed, Path(tempfile.mkdtemp(dir=folder))
                )
                for seed in range(1, arguments.seeds + 1)
            ]
            rows.append([name, *map(mean_and_spread, zip(*figures, strict=True))])
    header = ["Corpus", "Wrong: listed", "at random", "Good names: listed", "all tagged"]
    print(table([*header, "F1: before", "+ listed", "+ random"], rows))


if __name__ == "__main__":
    main()
