import click

from weak_ner.cli import corpus_options as options
from weak_ner.corpus.options import ReadingOptions


@click.command()
@click.argument("model")
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True)
@click.option("--out", required=True, metavar="DIR", help="The folder for the lists.")
@click.option("--gold", multiple=True, metavar="PATH", help="Leave out the sentences that this file labels in full.")
@click.option(
    "--count",
    type=click.IntRange(1, 5000),
    default=100,
    show_default=True,
    metavar="N",
    help="The length of each list.",
)
@click.option(
    "--to",
    "tool",
    type=click.Choice(["doccano", "label-studio"]),
    default="doccano",
    show_default=True,
    help="The annotation tool.",
)
@options.reading_options("corpora", "gold")
@options.force_option
def suggest(
    model: str,
    corpora: tuple[str, ...],
    out: str,
    gold: tuple[str, ...],
    count: int,
    tool: str,
    reading: ReadingOptions,
    force: bool,
) -> None:
    """List doubtful labels, names to add to the dictionary, and sentences to label by hand."""
    from pathlib import Path

    import weak_ner
    from weak_ner.corpus.files import STANDARD_STREAM, check_output, corpus_file
    from weak_ner.corpus.text_table import format_table
    from weak_ner.review.suggestions import outputs, survey

    folder = Path(out)
    if out == STANDARD_STREAM or folder.is_file():
        raise click.UsageError("--out must be a folder: there are several files to write.")
    corpora, gold = tuple(map(corpus_file, corpora)), tuple(map(corpus_file, gold))
    check_output(out, [model, *corpora, *gold], force)
    found = survey.suggest(weak_ner.load(model), corpora, gold, count, reading)
    outputs.write_suggestions(found, folder, tool)
    to_check, to_label = outputs.task_files(tool)
    rows = [
        (folder / outputs.LABELS, "labels most likely wrong", len(found.labels)),
        (folder / to_check, "their sentences", len(found.to_check)),
        (folder / outputs.NAMES, "names most worth adding", len(found.names)),
        (folder / to_label, "random sentences to label", len(found.to_label)),
    ]
    steps = (
        "approve each sentence that you finish, and export only the approved ones"
        if tool == "doccano"
        else f"with {outputs.INTERFACE} as the labelling interface, and export them as JSON"
    )
    click.echo(format_table(rows, text_columns=2), err=True)
    click.echo(f"Next: import the sentences into {tool}, {steps}. Then: weak-ner train --gold EXPORT ...", err=True)
