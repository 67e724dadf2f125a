from typing import Any

from weak_ner.learning.diagnosis.of_labels import diagnose_labels
from weak_ner.learning.diagnosis.of_model import Tagged, agreement, diagnose_model
from weak_ner.learning.edits.contract import Run
from weak_ner.learning.flat_corpus import mention_counts


def diagnose(run: Run) -> dict[str, Any]:
    """The reports of a run that has ended."""
    corpus, rates, tagged = run.corpus, run.reports.get("sources", {}), Tagged.by(run.network, run.corpus)
    names = mention_counts(corpus.gold_masks + corpus.weak_masks)
    findings = diagnose_labels(corpus, run.letter_case, rates, names) + diagnose_model(corpus, tagged, rates)
    return {
        "findings": [one._asdict() for one in sorted(findings, reverse=True)],
        "agreement": agreement(corpus, tagged),
    }
