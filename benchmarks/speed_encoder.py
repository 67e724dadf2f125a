"""Raw text to entities with a pretrained encoder, against transformers' token-classification pipeline."""

from functools import partial

from speed_corpora import ENGLISH
from speed_models import trained_encoder
from speed_process import isolated, log_to
from speed_timing import in_turn, ratio, seconds_of, show

import weak_ner

ENCODER = "dslim/bert-base-NER"
SENTENCES, SINGLE_SENTENCES, PIPELINE_BATCH = 48, 12, 8


def _measure(bench, archive, texts):
    from transformers import pipeline

    log_to(bench.out / "encoder.log")
    tagger, peer = weak_ner.load(archive), pipeline("token-classification", ENCODER, aggregation_strategy="first")
    tagger.tag(texts[:2]), peer(texts[:2])
    few = texts[:SINGLE_SENTENCES]
    jobs = {
        "ours": lambda: tagger.tag(texts),
        "as it comes": lambda: peer(texts),
        f"batches of {PIPELINE_BATCH}": lambda: peer(texts, batch_size=PIPELINE_BATCH),
        f"batches of {PIPELINE_BATCH}, text sorted by length": lambda: peer(
            sorted(texts, key=len), batch_size=PIPELINE_BATCH
        ),
        "ours singly": lambda: list(map(tagger.tag, few)),
        "singly": lambda: list(map(peer, few)),
    }
    return in_turn({name: partial(seconds_of, job) for name, job in jobs.items()}, bench.rounds)


def run(bench):
    sentences = ENGLISH.sentences(bench, "dev")[:SENTENCES]
    seconds = isolated(_measure, bench, trained_encoder(bench, ENGLISH, ENCODER), list(map(ENGLISH.text_of, sentences)))

    def row(work, setting, count, ours, peer):
        tokens = sum(len(one.tokens) for one in sentences[:count])
        return work, setting, f"{tokens / ours:,.0f}", f"{tokens / peer:,.0f}", ratio(peer, ours, 2)

    last = row(
        "`tag(text)`, one by one", "as it comes", SINGLE_SENTENCES, seconds.pop("ours singly"), seconds.pop("singly")
    )
    ours = seconds.pop("ours")
    rows = [row("`tag(texts)`", setting, SENTENCES, ours, peer) for setting, peer in seconds.items()]
    header = ["Interface", "The pipeline's setting", "Ours, tokens/s", "Pipeline, tokens/s", "Ratio"]
    show(f"Raw text to entities with {ENCODER}", header, [*rows, last])
