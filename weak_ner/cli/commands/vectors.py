import click

from weak_ner.cli import corpus_options as options
from weak_ner.corpus.options import ReadingOptions


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("--out", metavar="FILE", required=True, help="The file to write, in word2vec's text format.")
@click.option("--dimensions", type=click.IntRange(1, 2000), metavar="N", default=100, show_default=True)
@click.option(
    "--min-count", type=click.IntRange(1), metavar="N", default=2, show_default=True, help="Leave out rarer words."
)
@click.option("--epochs", type=click.IntRange(1), metavar="N", help="[default: 5, and up to 30 on a small corpus]")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), metavar="N", default=0, show_default=True)
@click.option(
    "--threads",
    type=click.IntRange(1),
    metavar="N",
    default=1,
    show_default=True,
    help="More are faster, but then two runs differ.",
)
@options.tokenized_option
@options.language_option
@options.characters_option
@options.reading_options("inputs")
@options.force_option
def vectors(
    inputs: tuple[str, ...],
    out: str,
    dimensions: int,
    min_count: int,
    epochs: int | None,
    seed: int,
    threads: int,
    tokenized: bool,
    language: str | None,
    characters: bool,
    reading: ReadingOptions,
    force: bool,
) -> None:
    """Train word or character vectors on text or corpora."""
    import shlex
    from itertools import chain

    from tqdm import tqdm

    from weak_ner.corpus.files import check_output
    from weak_ner.corpus.formats.vectors import write_vectors
    from weak_ner.corpus.reading import read_sentences
    from weak_ner.corpus.tokenizer import Tokenizer
    from weak_ner.network.skip_gram import train_vectors

    check_output(out, inputs, force)
    tokenizer = Tokenizer(language, characters, tokenized)
    sentences = chain.from_iterable(read_sentences(path, reading, tokenizer) for path in inputs)
    tokens = (tokenizer.tokens("".join(s.tokens)) if characters else s.tokens for s in sentences)
    with tqdm(desc="Training", unit=" epochs", disable=None, leave=False) as bar:
        words, matrix = train_vectors(tokens, dimensions, min_count, epochs, seed, threads, bar.update)
    write_vectors(out, words, matrix)
    click.echo(f"Wrote {len(words):,} vectors of {dimensions} numbers to {out}.", err=True)
    click.echo(f"Next: weak-ner train --vectors {shlex.quote(out)} --weak CORPUS --out tagger", err=True)
