"""Raw text to entities, against spaCy's default NER. Ours also gives each entity's confidence; spaCy gives none."""

import json
from functools import partial

import speed_spacy
from speed_models import spacy_pipeline, trained_default
from speed_process import isolated, log_to
from speed_timing import clean_seconds_of, fastest_of, in_turn, ratio, show
from threadpoolctl import threadpool_limits

import weak_ner
from weak_ner.labeling.executor import all_cores

SPACY_BATCH = 256
FILE_TOKENS, LIST_TOKENS, SINGLE_TOKENS = 110_000, 20_000, 5_000


def _texts(bench, corpus, tokens):
    """Distinct sentences, the unseen ones first, and their number of tokens."""
    sentences = corpus.first(bench, tokens)
    return [corpus.text_of(one) for one in sentences], sum(len(one.tokens) for one in sentences)


def _load_spacy(path):
    import spacy

    speed_spacy.use_fastest_blas()
    return spacy.load(path)


def _entities(doc):
    return [{"text": one.text, "label": one.label_, "start": one.start_char, "end": one.end_char} for one in doc.ents]


def _api(archive, pipeline, texts, singly, rounds):
    """Both sides in one process."""
    nlp, tagger = _load_spacy(pipeline), weak_ner.load(archive)

    def ours():
        tagger.tag(texts[:20])
        return clean_seconds_of(lambda: list(map(tagger.tag, texts)) if singly else tagger.tag(texts))

    def spacy(threads):
        with threadpool_limits(threads):
            list(nlp.pipe(texts[:20]))
            docs = map(nlp, texts) if singly else nlp.pipe(texts, batch_size=SPACY_BATCH)
            return clean_seconds_of(lambda: list(map(_entities, docs)))

    return in_turn({"ours": ours, "peer": fastest_of(partial(spacy, count) for count in {1, all_cores()})}, rounds)


def tag_command(archive, source, target):
    from weak_ner.cli.main import main

    main(["tag", str(archive), str(source), "--out", str(target), "--force"], standalone_mode=False)


def _spacy_script(processes, pipeline, source, target):
    nlp = _load_spacy(pipeline)
    with (
        threadpool_limits(all_cores() // processes),
        open(source, encoding="utf-8") as lines,
        open(target, "w", encoding="utf-8") as out,
    ):
        for doc in nlp.pipe(map(str.strip, lines), batch_size=SPACY_BATCH, n_process=processes):
            out.write(json.dumps({"entities": _entities(doc)}) + "\n")


def _file_seconds(bench, command, model, source):
    log_to(bench.out / "tagging.log")
    return clean_seconds_of(lambda: command(model, source, bench.out / "tagged.jsonl"))


def _less_start_up(bench, command, model, texts):
    """Seconds on all the texts, less those on the first twenty."""
    few, whole = (
        isolated(_file_seconds, bench, command, model, bench.write("text.txt", part)) for part in (texts[:20], texts)
    )
    return whole - few


def run(bench):
    rows = []

    def add(work, corpus, tokens, seconds):
        rates = (f"{tokens / seconds[side]:,.0f}" for side in ("ours", "peer"))
        rows.append([work, corpus.name, f"{tokens:,}", *rates, ratio(seconds["peer"], seconds["ours"], 4)])

    for corpus in bench.corpora:
        archive, pipeline = trained_default(bench, corpus), spacy_pipeline(bench, corpus)
        for work, size, singly in (
            ("`tag(texts)`", LIST_TOKENS, False),
            ("`tag(text)`, one by one", SINGLE_TOKENS, True),
        ):
            texts, tokens = _texts(bench, corpus, size)
            add(work, corpus, tokens, isolated(_api, archive, pipeline, texts, singly, bench.rounds))
        texts, tokens = _texts(bench, corpus, FILE_TOKENS)
        if tokens >= FILE_TOKENS:
            scripts = (partial(_spacy_script, count) for count in {1, all_cores()})
            measures = {
                "ours": partial(_less_start_up, bench, tag_command, archive, texts),
                "peer": fastest_of(partial(_less_start_up, bench, script, pipeline, texts) for script in scripts),
            }
            add("`weak-ner tag`, less start-up", corpus, tokens, in_turn(measures, bench.rounds))
    header = ["Interface", "Corpus", "Tokens", "Ours, tokens/s", "spaCy, tokens/s", "Ratio"]
    show("Raw text to entities", header, sorted(rows, key=lambda row: row[0]))
