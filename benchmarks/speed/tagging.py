"""Raw text to entities, against spaCy's default NER. Ours also gives each entity's confidence; spaCy gives none."""

import json
from functools import partial

import torch
from threadpoolctl import threadpool_limits

import weak_ner
from benchmarks.speed import spacy_ner
from benchmarks.speed.models import spacy_pipeline, trained_default
from benchmarks.speed.process import isolated, log_to
from benchmarks.speed.timing import clean_seconds_of, fastest_of, in_turn, ratio, show
from weak_ner.jobs.executor import all_cores

HEADER = ["Corpus", "Tokens", "Ours, tokens/s", "spaCy, tokens/s", "Ratio"]
SPACY_BATCH = 256
LARGE_FILE_TOKENS, FILE_TOKENS, LIST_TOKENS, SINGLE_TOKENS = 200_000, 60_000, 20_000, 5_000


def _texts(bench, corpus, tokens):
    """Distinct sentences, the unseen ones first, and their number of tokens."""
    sentences = corpus.first(bench, tokens)
    return [corpus.text_of(one) for one in sentences], sum(len(one.tokens) for one in sentences)


def _load_spacy(path):
    import spacy

    spacy_ner.use_fastest_blas()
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


def tag_command(archive, source, target, *options):
    from weak_ner.cli.main import main

    main(["tag", str(archive), str(source), "--out", str(target), "--force", *options], standalone_mode=False)


def _spacy_script(pipeline, source, target, processes=1):
    nlp = _load_spacy(pipeline)
    with open(source, encoding="utf-8") as lines, open(target, "w", encoding="utf-8") as out:
        for doc in nlp.pipe(map(str.strip, lines), batch_size=SPACY_BATCH, n_process=processes):
            out.write(json.dumps({"entities": _entities(doc)}) + "\n")


def _less_start_up(bench, job, model, texts, *options):
    """Seconds on all the texts, less those on the first twenty."""
    log_to(bench.out / "tagging.log")
    torch.set_num_threads(1)
    threadpool_limits(1)
    seconds = []
    for part in texts[:20], texts[:20], texts:
        source = bench.write("text.txt", part)
        seconds.append(clean_seconds_of(partial(job, model, source, bench.out / "tagged.jsonl", *options)))
    return seconds[2] - seconds[1]


def _row(corpus, tokens, seconds):
    rates = (f"{tokens / seconds[side]:,.0f}" for side in ("ours", "peer"))
    return corpus.name, f"{tokens:,}", *rates, ratio(seconds["peer"], seconds["ours"], 4)


def api(bench):
    rows = []
    for call, size, singly in ("`tag(texts)`", LIST_TOKENS, False), ("`tag(text)`, one by one", SINGLE_TOKENS, True):
        for corpus in bench.corpora:
            models, (texts, tokens) = (
                (trained_default(bench, corpus), spacy_pipeline(bench, corpus)),
                _texts(bench, corpus, size),
            )
            rows.append([call, *_row(corpus, tokens, isolated(_api, *models, texts, singly, bench.rounds))])
    show("Raw text to entities, by the Python API", ["Call", *HEADER], rows)


def command(bench):
    """Each side scales by adding processes, of one thread each. spaCy keeps to one where that is faster."""
    rows = []
    for cores, size in (1, FILE_TOKENS), (all_cores(), LARGE_FILE_TOKENS):
        for corpus in bench.corpora:
            texts, tokens = _texts(bench, corpus, size)
            if cores > 1 and tokens < size:
                continue
            measure = partial(partial, isolated, _less_start_up, bench)
            ours = measure(tag_command, trained_default(bench, corpus), texts, "--workers", str(cores))
            peer = fastest_of(measure(_spacy_script, spacy_pipeline(bench, corpus), texts, n) for n in {1, cores})
            rounds = bench.rounds if tokens >= size else 3 * bench.rounds  # start-up varies by much of a short run
            rows.append([cores, *_row(corpus, tokens, in_turn({"ours": ours, "peer": peer}, rounds))])
    show("Raw text to entities, by `weak-ner tag`, less start-up", ["Cores", *HEADER], rows)
