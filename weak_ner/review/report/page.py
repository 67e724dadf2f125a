"""Filling in the pages. Each is one file, with no script and nothing to fetch."""

import math
import os
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

from weak_ner.corpus.errors import InputError
from weak_ner.corpus.options import GUESS, ReadingOptions
from weak_ner.corpus.reading import read_corpus
from weak_ner.corpus.tags import UNKNOWN
from weak_ner.labeling import quality
from weak_ner.learning.diagnosis.finding import Finding
from weak_ner.learning.run_folder import saved_reports
from weak_ner.review.report import disagreements, mistakes
from weak_ner.review.report.corpus_summary import CorpusSummary
from weak_ner.review.report.highlighting import direction_of
from weak_ner.review.report.run_summary import RunSummary

_GOLDEN_ANGLE = 137.5  # steps of it keep any number of hues apart


def axis_top(highest: float) -> float:
    """A round number, at least `highest`, whose quarters are round too."""
    if highest <= 0:
        return 1
    unit = 10.0 ** math.floor(math.log10(highest))
    return next(step * unit for step in (1, 1.2, 1.6, 2, 2.4, 3.2, 4, 6, 8, 10) if step * unit >= highest)


def _render(template: str, types: Iterable[str], **values: Any) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    named = sorted(name for name in types if name != UNKNOWN and "|" not in name)
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number="{:,.0f}".format, percent=lambda share: f"{100 * share:.1f}", direction=direction_of
    )
    hues = {name: round(205 + _GOLDEN_ANGLE * place) % 360 for place, name in enumerate(named)}
    environment.globals.update(hues=hues, axis_top=axis_top)
    return environment.get_template(template).render(values)


def corpus_page(path: str, reading: ReadingOptions = GUESS) -> str:
    with tqdm(read_corpus(path, reading), desc="Reading", unit=" sentences", disable=None, leave=False) as bar:
        corpus = CorpusSummary(bar)
    if not corpus.sentences:
        raise InputError(f"{path} is empty.")
    findings, rates = corpus.diagnose()
    shown = {"corpus": corpus, "findings": findings, "rates": rates, "kinds": disagreements.KINDS, "quality": quality}
    return _render("corpus.html", corpus.label_counts(), name=path, **shown)


def run_page(run: RunSummary, gold: str | None = None, reading: ReadingOptions = GUESS) -> str:
    """The model is scored on `gold`, or else on the run's dev file if that is still there."""
    scored = gold or (run.dev if run.dev and os.path.isfile(run.dev) else None)
    found = run.mistakes_on(scored, reading) if scored else None
    reports = saved_reports(run.folder)
    findings = [Finding(**one) for one in reports.get("findings", ())] + (found.findings() if found else [])
    rates = reports.get("sources", {})
    types = {*(found.scores.by_type if found else ()), *(name for own in rates.values() for name in own)}
    shown = {"findings": sorted(findings, reverse=True), "rates": rates, "agreement": reports.get("agreement", {})}
    shown |= {"run": run, "scored": scored, "found": found, "kind": mistakes}
    return _render("run.html", types, name=run.folder.resolve().name, **shown)
