"""The diagnosis of a run that has ended."""

from typing import Any

import numpy as np
import torch

from weak_ner.learning.diagnosis.of_labels import diagnose_labels
from weak_ner.learning.diagnosis.of_model import Tagged, agreement, diagnose_model
from weak_ner.learning.edits.contract import Run
from weak_ner.learning.flat_corpus import mention_counts

SAMPLE_TOKENS = 10_000  # which a fine-tuned encoder reads in seconds


@torch.no_grad()
def _tagged(run: Run) -> Tagged:
    model, parts = run.network.eval(), []
    for batch in run.corpus.sample(SAMPLE_TOKENS):
        tags = model.decode(model.emissions(batch), batch)
        columns = run.corpus.pattern_ids[batch.places], batch.masks.gold[batch.mask_ids], tags
        parts.append([column[batch.present] for column in columns])
    return Tagged(*map(np.concatenate, zip(*parts, strict=True)))


def diagnose(run: Run) -> dict[str, Any]:
    corpus, rates, tagged = run.corpus, run.reports.get("sources", {}), _tagged(run)
    names = mention_counts(corpus.gold_masks + corpus.weak_masks)
    findings = diagnose_labels(corpus, run.letter_case, rates, names) + diagnose_model(corpus, tagged, rates)
    return {
        "findings": [one._asdict() for one in sorted(findings, reverse=True)],
        "agreement": agreement(corpus, tagged),
    }
