import click

from weak_ner.cli import corpus_options as options
from weak_ner.cli.parallel import parallel_options
from weak_ner.corpus.options import ReadingOptions


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("--out", metavar="FILE", required=True, help="The corpus to write: JSON Lines, or columns if .conll.")
@click.option(
    "--dictionary",
    "dictionaries",
    metavar="[TYPE=]PATH",
    multiple=True,
    help="A list of names of one type, a table of name and type, a folder with a list a type, or spaCy patterns.",
)
@click.option("--dictionary-from", "seeds", metavar="CORPUS", multiple=True, help="Match the names of this corpus.")
@click.option("--phrases", metavar="PATH", multiple=True, help="A list of phrases that may be names, of any type.")
@click.option(
    "--labels",
    "label_files",
    metavar="[NAME=]FILE",
    multiple=True,
    help="A labelling of the input's text that was made elsewhere, in any corpus format.",
)
@click.option(
    "--model",
    "models",
    metavar="NAME_OR_PATH",
    multiple=True,
    help="A Hugging Face token classifier, a spaCy pipeline or a model.tar.gz.",
)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0.5,
    show_default=True,
    metavar="P",
    help="Leave unknown what a model is less sure of.",
)
@click.option("--ignore-case", is_flag=True, help="Match names whatever their case.")
@options.rename_option
@click.option(
    "--input-labels",
    type=click.Choice(["gold", "weak", "ignore"]),
    default="gold",
    show_default=True,
    help="Whether an input's fully tagged sentences overrule the sources, are one more source, or lose their tags.",
)
@click.option("--only-matched", is_flag=True, help="Keep only the sentences that have a label.")
@options.tokenized_option
@options.language_option
@options.characters_option
@options.reading_options("inputs", "seeds", "label_files", lists=("dictionaries", "phrases"))
@parallel_options
@options.force_option
def label(
    inputs: tuple[str, ...],
    out: str,
    dictionaries: tuple[str, ...],
    seeds: tuple[str, ...],
    phrases: tuple[str, ...],
    label_files: tuple[str, ...],
    models: tuple[str, ...],
    min_confidence: float,
    ignore_case: bool,
    renamings: dict[str, str],
    input_labels: str,
    only_matched: bool,
    tokenized: bool,
    language: str | None,
    characters: bool,
    reading: ReadingOptions,
    workers: int | None,
    scheduler: str | None,
    force: bool,
) -> None:
    """Label text or a corpus with name lists and other models."""
    import gc
    from dataclasses import replace
    from functools import partial
    from pathlib import Path

    from tqdm import tqdm

    from weak_ner.cli.label_summary import describe
    from weak_ner.corpus.files import check_output
    from weak_ner.corpus.renaming import Renaming
    from weak_ner.corpus.tokenizer import Tokenizer
    from weak_ner.jobs.executor import Executor
    from weak_ner.labeling.job import LabelJob, Settings
    from weak_ner.labeling.name_lists import split_argument
    from weak_ner.labeling.sources.dictionary_files import DictionaryFiles
    from weak_ner.teachers.loading import with_teachers

    if not (dictionaries or seeds or phrases or label_files or models):
        raise click.UsageError(
            "Name a source of labels: --dictionary, --dictionary-from, --phrases, --labels or --model."
        )
    gc.set_threshold(100_000)  # labelling makes millions of small objects, and no cycles
    files = DictionaryFiles(dictionaries, seeds, phrases, ignore_case)
    source_paths = [*files.paths, *filter(Path.exists, map(Path, models))]
    labellings = tuple(map(split_argument, label_files))
    check_output(out, [*inputs, *source_paths, *(path for _, path in labellings)], force)
    renaming = Renaming(renamings)
    tokenizer = Tokenizer(language, characters, tokenized)
    settings = Settings(tokenizer, input_labels, renaming, only_matched, reading, labellings)
    job = LabelJob(inputs, out, replace(settings, batch_size=20_000) if models else settings)
    sources = files.load(renaming, job.tokenizer.by_character, reading)
    # One copy of a model already keeps all cores busy.
    executor = Executor(workers or (1 if models else None), scheduler)
    build = partial(with_teachers, sources, models, min_confidence, renaming, one_thread=(workers or 1) > 1)
    with tqdm(desc="Labelling", unit=" tokens", unit_scale=True, disable=None, leave=False) as bar:
        summary = job.run(build, executor, (source_paths, (files, models, min_confidence)), bar.update)
    click.echo(describe(summary, job.tokenizer, renamings, out), err=True)
