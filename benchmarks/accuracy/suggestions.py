"""Whether the lists of `weak-ner suggest` beat chance, on the panel's tasks, whose true labels are known.

python -m benchmarks.accuracy.suggestions --data FOLDER --out runs [--row NAME]... [--seed N]...
"""

import statistics
from collections import Counter, defaultdict
from functools import partial

import weak_ner
from benchmarks.accuracy.panel import Panel
from benchmarks.accuracy.runs import SEEDS, command_line, mean_and_spread, regenerate, table
from benchmarks.data.panel import ROWS, Row
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.tags import spans_of, types_in
from weak_ner.corpus.writing import write_corpus
from weak_ner.labeling.joining import read_joined
from weak_ner.review.suggestions.survey import suggest

COUNT = 100
TASKS = ("wikigold-all", "restaurants-lists+uniner", "chemistry-dictionary")


def wrong_labels(found, weak, truth):
    """The share that is wrong among the listed labels, and among one random label of each distinct name."""
    by_name = defaultdict(list)
    for sentence in weak:
        for start, end, types in {label[:3] for label in sentence.names if label.types and not label.optional}:
            is_wrong = not any((start, end, name) in truth[tuple(sentence.tokens)] for name in types)
            by_name[(*sentence.tokens[start:end], types)].append(is_wrong)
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


def shares(row, run, out):
    weak = [sentence for _, sentences in read_joined(list(map(str, row.weak))) for sentence in sentences]
    write_corpus(joined := row.corpora / f"{row.name}-joined.jsonl", weak)
    truth = {tuple(one.tokens): spans_of(one.tags) for one in read_corpus(row.folder / "train.conll")}
    tagger = weak_ner.load(run.folder(out) / "model.tar.gz")
    found = suggest(tagger, [str(joined)], count=COUNT)
    return *wrong_labels(found, weak, truth), *good_names(found, tagger, weak, truth), len(found.names)


def lists(names, seeds, data, out):
    rows = [Row(name, data / "panel", out / "corpora") for name in names]
    runs = {row.name: Panel(rows, seeds, out).runs(row, "asked", keep_model=True) for row in rows}

    def cells(row):
        *figures, counts = zip(*(shares(row, run, out) for run in runs[row.name]), strict=True)
        return [row.name, *map(mean_and_spread, figures), f"{statistics.mean(counts):.0f}"]

    header = ["Task", "Wrong: listed", "at random", "Good names: listed", "all tagged", "Names listed"]
    return [run for own in runs.values() for run in own], lambda: table(header, map(cells, rows))


if __name__ == "__main__":
    parser = command_line(__doc__.splitlines()[0], ("lists",))
    parser.add_argument("--row", action="append", choices=ROWS, metavar="NAME", help=f"of {', '.join(ROWS)}")
    parser.add_argument("--seed", action="append", type=int, metavar="N", help="1, 2 and 3 if left out")
    options = parser.parse_args()
    regenerate(options, {"lists": partial(lists, options.row or TASKS, options.seed or SEEDS)})
