import click

from weak_ner.cli import corpus_options as options
from weak_ner.corpus.options import ReadingOptions

FORMAT_NAMES = ["jsonl", "conll", "csv", "spacy", "doccano", "prodigy", "label-studio", "text"]


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("--out", metavar="FILE", required=True, help="The file to write.")
@click.option("--to", "format_name", type=click.Choice(FORMAT_NAMES), help="[default: by the output's suffix]")
@options.rename_option
@options.language_option
@options.characters_option
@options.reading_options("inputs")
@options.force_option
def convert(
    inputs: tuple[str, ...],
    out: str,
    format_name: str | None,
    renamings: dict[str, str],
    language: str | None,
    characters: bool,
    reading: ReadingOptions,
    force: bool,
) -> None:
    """Write corpora in another format, and say what it cannot hold."""
    from tqdm import tqdm

    from weak_ner.corpus.files import STANDARD_STREAM, check_output
    from weak_ner.corpus.reading import read_corpus
    from weak_ner.corpus.renaming import Renaming
    from weak_ner.corpus.tokenizer import Tokenizer
    from weak_ner.corpus.writing import format_of, write_corpus

    format_name = format_name or ("jsonl" if out == STANDARD_STREAM else format_of(out))
    if format_name is None:
        raise click.UsageError(f"The suffix of {out} names no format. Pass --to {'|'.join(FORMAT_NAMES)}.")
    check_output(out, inputs, force)
    tokenizer = Tokenizer(language, characters)
    sentences = (sentence for path in inputs for sentence in read_corpus(path, reading, tokenizer))
    with tqdm(map(Renaming(renamings).sentence, sentences), unit=" sentences", disable=None, leave=False) as bar:
        written, lost = write_corpus(out, bar, format_name)
    click.echo(f"Wrote {written:,} sentences to {out}, as {format_name}.", err=True)
    for what, count in lost.items():
        click.echo(f"That format cannot hold {what}: lost in {count:,} of them.", err=True)
