"""Taggers from a Wikipedia dump, scored on news for PER, LOC and ORG. No run gets a dev file.

python -m benchmarks.accuracy.wikipedia --data FOLDER --out runs [SECTION...] [--language NAME]... [--seed N]...
"""

from dataclasses import replace
from functools import partial

from benchmarks.accuracy.best import MULTILINGUAL, TEACHER
from benchmarks.accuracy.papers_cao import WIKI_TYPES
from benchmarks.accuracy.runs import (
    SEEDS,
    Run,
    command_line,
    mean_and_spread,
    regenerate,
    results,
    run_all,
    table,
    weak_ner_command,
)

CODES = {"Setswana": "tn", "Hausa": "ha"}
BY_MODEL = "--model", TEACHER, "--rename", "MISC="


def typed_by(how, options, language, data, out):
    dump = next((data / "wikipedia").glob(f"{CODES[language]}wiki-*.bz2"))
    corpus = weak_ner_command("wiki", dump, *options, out=out / "corpora" / f"{language}-{how.replace(' ', '-')}")
    scored = {part: data / language.lower() / f"{part}.txt" for part in ("dev", "test")}
    return Run(f"{language}, {how}", "best", [corpus], scored=scored, only=WIKI_TYPES)


def types_file(language, data, out):
    types = data / "wikipedia" / f"{CODES[language]}wiki.types.json"
    return [typed_by("types file", ["--types", types], language, data, out)]


def model(language, data, out):
    return [replace(typed_by("model", BY_MODEL, language, data, out), keep_model=True)]


def encoder(language, data, out):
    run = typed_by("model", BY_MODEL, language, data, out)
    return [replace(run, name=f"{run.name} and encoder", encoder=MULTILINGUAL)]


def second_round(language, data, out):
    """The first tagger types the pages too. For Setswana, it also labels news, which is then trained on."""
    run_all(first := model(language, data, out), out, 1)
    own = "--model", first[0].folder(out)
    runs = [typed_by("second round", [*BY_MODEL, *own], language, data, out)]
    if (news := data / language.lower() / "train.txt").exists():
        path = out / "corpora" / f"{language}-news.jsonl"
        weak = [*first[0].weak, weak_ner_command("label", news, "--input-labels", "ignore", *own, out=path)]
        runs.append(replace(first[0], name=f"{first[0].name} and raw news", weak=weak, keep_model=False))
    return runs


def section(make, languages, seeds, data, out):
    runs = [replace(run, seed=seed) for language in languages for run in make(language, data, out) for seed in seeds]

    def cells(name):
        found = results(runs, out, name)
        overall = (mean_and_spread(one[part]["f1"] for one in found) for part in ("dev", "test"))
        by_type = (mean_and_spread(one["test"]["by_type"][kind] for one in found) for kind in WIKI_TYPES)
        return [name, len(found), *overall, *by_type]

    header = ["The pages are typed by", "Seeds", "Dev F1", "Test F1", *WIKI_TYPES]
    return runs, lambda: table(header, map(cells, dict.fromkeys(run.name for run in runs)))


SECTIONS = {"types-file": types_file, "model": model, "encoder": encoder, "second-round": second_round}

if __name__ == "__main__":
    parser = command_line(__doc__.splitlines()[0], SECTIONS)
    parser.add_argument("--language", action="append", choices=CODES, help="both if left out")
    parser.add_argument("--seed", action="append", type=int, metavar="N", help="1, 2 and 3 if left out")
    options = parser.parse_args()
    chosen = options.language or list(CODES), options.seed or SEEDS
    regenerate(options, {name: partial(section, make, *chosen) for name, make in SECTIONS.items()})
