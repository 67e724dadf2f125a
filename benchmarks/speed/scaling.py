"""How time and peak memory grow with the input, on copies of one corpus."""

import resource
import sys

from benchmarks.speed import configs
from benchmarks.speed.corpora import SETSWANA
from benchmarks.speed.models import brief_default, train_quietly, trained_default
from benchmarks.speed.process import isolated, log_to
from benchmarks.speed.tagging import tag_command
from benchmarks.speed.timing import duration, ratio, show

TAGGED_COPIES, TRAINED_COPIES, STOCK_COPIES = (10, 100), (1, 10), (1, 3)


def _measured(log, job, *arguments):
    """The processor seconds of all of the job's processes, and the peak bytes of the largest."""
    log_to(log)
    job(*arguments)
    used = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    seconds, peak = sum(one.ru_utime + one.ru_stime for one in used), max(one.ru_maxrss for one in used)
    return seconds, peak * (1 if sys.platform == "darwin" else 1024)


def _stock_epoch(path):
    """AllenNLP's reader and loader alone, with no model."""
    from allennlp.common import Params
    from allennlp.data import DataLoader, DatasetReader, Vocabulary

    config = configs.crf_tagger(SETSWANA, path, path)
    reader = DatasetReader.from_params(Params(config["dataset_reader"]))
    loader = DataLoader.from_params(Params(config["data_loader"]), reader=reader, data_path=path)
    loader.index_with(Vocabulary.from_instances(loader.iter_instances()))
    for _ in loader:
        pass


def run(bench):
    sentences, archive = SETSWANA.sentences(bench, "train"), trained_default(bench, SETSWANA)
    tokens, rows = sum(len(one.tokens) for one in sentences), []

    def grow(work, sizes, job_for):
        """Returns the peak bytes that each further token costs."""
        results = [isolated(_measured, bench.out / "scaling.log", *job_for(copies)) for copies in sizes]
        growth = (results[1][1] - results[0][1]) / tokens / (sizes[1] - sizes[0])
        times, peaks = zip(*((duration(seconds), f"{peak / 1e6:,.0f} MB") for seconds, peak in results), strict=True)
        counts = (f"{tokens * copies:,}" for copies in sizes)
        rows.append([work, *(" to ".join(pair) for pair in (counts, times, peaks)), f"{growth:,.1f}"])
        return growth

    def tagging(copies):
        source = bench.write("copies.txt", list(map(SETSWANA.text_of, sentences)) * copies)
        return tag_command, archive, source, bench.out / "copies-tagged.jsonl"

    def training(copies):
        return (
            train_quietly,
            brief_default(bench.write_corpus("copies.jsonl", sentences * copies)),
            bench.out / "copies",
        )

    grow("`weak-ner tag`", TAGGED_COPIES, tagging)
    ours = grow("Reading, an epoch of training, and saving", TRAINED_COPIES, training)
    stock = grow(
        "AllenNLP's reader and loader, without a model",
        STOCK_COPIES,
        lambda copies: (_stock_epoch, bench.write_pairs("copies.pairs", sentences * copies)),
    )
    show(
        "Growth with the input",
        ["Work", "Tokens", "Processor time", "Peak memory", "Bytes for each further token"],
        rows,
    )
    print(f"\nMemory per token in training, AllenNLP's over ours: {ratio(stock, max(ours, 1), 5)}")
