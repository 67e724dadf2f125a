import sys

import click

from weak_ner.cli import corpus_options as options
from weak_ner.cli.parallel import parallel_options
from weak_ner.corpus.options import ReadingOptions


@click.command()
@click.argument("model")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("--out", default="-", metavar="FILE", help="Where to write the JSON Lines.  [default: standard output]")
@click.option(
    "--min-confidence", type=click.FloatRange(0, 1), default=0.0, metavar="P", help="Leave out less likely names."
)
@options.reading_options("inputs")
@parallel_options
@options.force_option
def tag(
    model: str,
    inputs: tuple[str, ...],
    out: str,
    min_confidence: float,
    reading: ReadingOptions,
    workers: int | None,
    scheduler: str | None,
    force: bool,
) -> None:
    """Find the names in text or a corpus: one result for each line or sentence."""
    from tqdm import tqdm

    from weak_ner.corpus.files import atomic_output, check_output
    from weak_ner.tagging.job import tag_files

    check_output(out, [model, *inputs], force)
    tokens = names = 0
    # A bar would break up results that go to the same terminal.
    hidden = True if out == "-" and sys.stdout.isatty() else None
    with (
        atomic_output(out) as stream,
        tqdm(desc="Tagging", unit=" tokens", unit_scale=True, disable=hidden, leave=False) as bar,
    ):
        for tagged in tag_files(model, inputs, min_confidence, reading, workers, scheduler):
            stream.write(tagged.lines)
            tokens, names = tokens + tagged.tokens, names + tagged.names
            bar.update(tagged.tokens)
    click.echo(f"Found {names:,} names in {tokens:,} tokens." + (f" Wrote {out}" if out != "-" else ""), err=True)
