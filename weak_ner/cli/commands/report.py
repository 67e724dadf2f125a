import click

from weak_ner.cli import corpus_options as options
from weak_ner.corpus.options import ReadingOptions


@click.command()
@click.argument("path", metavar="CORPUS_OR_RUN")
@click.option("--out", default="report.html", show_default=True, metavar="FILE", help="The page to write.")
@click.option("--gold", metavar="PATH", help="Score a run on this file.  [default: its dev file]")
@options.reading_options("path", "gold")
@options.force_option
def report(path: str, out: str, gold: str | None, reading: ReadingOptions, force: bool) -> None:
    """Write one self-contained HTML page about a corpus or a training folder."""
    from weak_ner.corpus.files import STANDARD_STREAM, atomic_output, check_output, corpus_file
    from weak_ner.review.report.page import corpus_page, run_page
    from weak_ner.review.report.run_summary import RunSummary, run_folder

    if folder := run_folder(path):
        run = RunSummary.read(folder)
        check_output(out, [*run.inputs(), *filter(None, [gold])], force)
        page = run_page(run, gold, reading)
    elif gold:
        raise click.UsageError(
            f"--gold scores a run, and {path} is no training folder. For two files, use `weak-ner score`."
        )
    else:
        path = corpus_file(path)
        check_output(out, [path], force)
        page = corpus_page(path, reading)
    with atomic_output(out) as stream:
        stream.write(page.encode(errors="replace"))  # a file's name need not be Unicode
    if out != STANDARD_STREAM:
        click.echo(f"Wrote {out}. Open it in a browser.", err=True)
