"""The default recipe on real weak labels, beside its controls. No run gets a dev file or vectors.

python -m benchmarks.accuracy.panel --data FOLDER --out runs [SECTION...] [--row NAME]... [--seed N]...
"""

import json
import statistics
from dataclasses import replace
from functools import partial

from benchmarks.accuracy.runs import SEEDS, Run, command_line, mean_and_spread, regenerate, results, table
from benchmarks.data.panel import ROWS, Row

AS_OUTSIDE = "{ dataset_reader+: { unknown: { type: 'outside' } } }"
GOLD_SIZES = (30, 100, 300)


def percent(share):
    return "" if share is None else f"{100 * share:.1f}"


class Panel:
    """Each section gives its runs, and a function that reports them. Sections share the runs that have one name."""

    def __init__(self, rows, seeds, out):
        self.rows, self.seeds, self.out = rows, seeds, out
        self.joined_rows = [row for row in rows if len(row.sources) > 1]

    def runs(self, row, suffix="", **changes):
        scored = {part: row.folder / f"{part}.conll" for part in ("dev", "test")}
        run = replace(Run(f"{row.name} {suffix}".strip(), "best", row.weak, scored=scored), **changes)
        return [replace(run, seed=seed) for seed in self.seeds]

    def finished(self, runs):
        return results(runs, self.out, runs[0].name)

    def f1(self, runs):
        """The cells for dev and test."""
        return [mean_and_spread(one[part]["f1"] for one in self.finished(runs)) for part in ("dev", "test")]

    def margins(self, runs, rivals):
        """By how much `runs` beat the best of `rivals`, on dev and on test. Empty until all have run."""
        found = [self.finished(one) for one in (runs, *rivals)]
        if not all(found):
            return ["", ""]
        means = [[statistics.mean(one[part]["f1"] for one in own) for own in found] for part in ("dev", "test")]
        return [f"{100 * (ours - max(theirs)):+.1f}" for ours, *theirs in means]

    def default(self):
        def cells(row):
            found = self.finished(runs := self.runs(row))
            labels = percent(max(one.label_f1() for one in row.singles)) if row.has_truth else ""
            seconds = f"{statistics.mean(one['seconds'] for one in found):.0f}" if found else ""
            return [row.name, labels, len(found), *self.f1(runs), seconds]

        header = ["Row", "F1 of the labels (of several, the best)", "Seeds", "Dev F1", "Test F1", "CPU seconds"]
        return [run for row in self.rows for run in self.runs(row)], lambda: table(header, map(cells, self.rows))

    def controls(self):
        """Of the two votes, the control is the one whose labels are the better."""
        controls = []
        for row in self.rows:
            controls.append((row, "as it is", None, self.runs(row, "as O", extension=AS_OUTSIDE)))
            if row in self.joined_rows:
                controls.append(self._control(row, "vote", max(row.votes(), key=row.label_f1)))
        return self._listed(controls)

    def hmm(self):
        return self._listed([self._control(row, "hmm", row.hmm()) for row in self.joined_rows])

    def _control(self, row, suffix, path):
        labels = path.stem.removeprefix(f"{row.name}-")
        return row, labels, path, self.runs(row, suffix, weak=[path], extension=AS_OUTSIDE)

    def _listed(self, controls):
        def report():
            header = ["Row", "Labels, with the rest as O", "Their F1", "Dev F1", "Test F1"]
            rows = [
                [row.name, labels, percent(row.label_f1(path)), *self.f1(runs), *self.margins(self.runs(row), [runs])]
                for row, labels, path, runs in controls
            ]
            return table([*header, "The default's lead, dev", "test"], rows)

        return [run for *_, runs in controls for run in runs], report

    def singles(self):
        def report():
            rows = []
            for row in self.joined_rows:
                rows += [[one.name, percent(one.label_f1()), *self.f1(self.runs(one)), "", ""] for one in row.singles]
                margins = self.margins(self.runs(row), map(self.runs, row.singles))
                rows.append([f"**{row.name}**", "", *self.f1(self.runs(row)), *margins])
            return table(["Sources", "Their F1", "Dev F1", "Test F1", "Lead over the best one, dev", "test"], rows)

        return [run for row in self.joined_rows for one in (row, *row.singles) for run in self.runs(one)], report

    def gold(self):
        def seeded(row, size, alone=False):
            runs = self.runs(row, name=f"{row.task} gold {size}", weak=[]) if alone else self.runs(row, f"gold {size}")
            return [replace(run, gold=[row.gold(size, run.seed)]) for run in runs]

        def report():
            rows = []
            for row in self.rows:
                less = [self.runs(row)]
                rows.append([row.name, 0, "", "", *self.f1(less[0]), "", ""])
                for size in GOLD_SIZES:
                    alone, both = seeded(row, size, alone=True), seeded(row, size)
                    rows.append([row.name, size, *self.f1(alone), *self.f1(both), *self.margins(both, [alone, *less])])
                    less.append(both)
            header = ["Row", "Gold sentences", "Gold alone, dev", "test", "With the weak data, dev", "test"]
            note = "Where the training text has no true labels, the gold is from the dev file, which flatters dev F1."
            return table([*header, "Lead over any run with less, dev", "test"], rows) + f"\n\n{note}"

        runs = [seeded(row, size, alone) for row in self.rows for size in GOLD_SIZES for alone in (False, True)]
        return [run for own in runs + list(map(self.runs, self.rows)) for run in own], report

    def rates(self):
        """Missed is one less the recall of exact names, and wrong is one less the precision."""

        def cells(row):
            paths = (run.folder(self.out) / "reports.json" for run in self.runs(row) if run.result(self.out))
            tables = [json.loads(path.read_text())["sources"] for path in paths if path.exists()]
            for (source, kind), true in row.true_scores().items():
                found = [own[source][kind] for own in tables if kind in own.get(source, {})]
                missed, wrong = (mean_and_spread(one[rate] for one in found) for rate in ("missed", "wrong"))
                truly_missed, truly_wrong = percent(1 - true.recall), percent(1 - true.precision)
                yield [row.name, source, kind, true.predicted, missed, truly_missed, wrong, truly_wrong]

        rows = [row for row in self.rows if row.has_truth]
        header = ["Row", "Source", "Type", "Labels", "Missed, estimated", "true", "Wrong, estimated", "true"]
        runs = [run for row in rows for run in self.runs(row)]
        return runs, lambda: table(header, [one for row in rows for one in cells(row)])


SECTIONS = ("default", "controls", "hmm", "singles", "gold", "rates")

if __name__ == "__main__":
    parser = command_line(__doc__.splitlines()[0], SECTIONS)
    parser.add_argument("--row", action="append", metavar="NAME", help=f"such as {', '.join(ROWS)}")
    parser.add_argument("--seed", action="append", type=int, metavar="N", help="1, 2 and 3 if left out")
    options = parser.parse_args()
    data, out = options.data.resolve(), options.out.resolve()
    rows = [Row(name, data / "panel", out / "corpora") for name in options.row or ROWS]
    panel = Panel(rows, options.seed or SEEDS, out)
    regenerate(options, {name: partial(lambda name, *folders: getattr(panel, name)(), name) for name in SECTIONS})
