import click

from weak_ner.cli import corpus_options as options
from weak_ner.corpus.options import ReadingOptions


@click.command()
@click.option("--out", required=True, metavar="DIR", help="The folder for the model, its config and its checkpoints.")
@click.option("--weak", multiple=True, metavar="PATH", help="A weakly labelled corpus, or a folder written by `wiki`.")
@click.option("--gold", multiple=True, metavar="PATH", help="A corpus whose labels are trusted in full.")
@click.option("--dev", metavar="PATH", help="A labelled file to choose the best epoch by.")
@click.option(
    "--recipe", default="best", show_default=True, metavar="NAME", help="A shipped recipe, or a Jsonnet file."
)
@click.option("--encoder", metavar="HF_NAME", help="A Hugging Face encoder, by name or folder, in place of the BiLSTM.")
@click.option("--vectors", metavar="FILE", help="Pretrained word or character vectors, as text.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), metavar="N", help="The random seed.  [default: 1]")
@options.language_option
@options.characters_option
@options.reading_options("weak", "gold", "dev")
@click.option("--recover", is_flag=True, help="Resume the interrupted run in DIR. Needs no other option.")
@options.force_option
def train(
    out: str,
    weak: tuple[str, ...],
    gold: tuple[str, ...],
    dev: str | None,
    recipe: str,
    encoder: str | None,
    vectors: str | None,
    seed: int | None,
    language: str | None,
    characters: bool,
    reading: ReadingOptions,
    recover: bool,
    force: bool,
) -> None:
    """Train a tagger: fills in a recipe, and runs it through AllenNLP."""
    from pathlib import Path

    from weak_ner.cli import training
    from weak_ner.learning.recipes import check_trainer, fill_in
    from weak_ner.learning.run_folder import saved_config

    folder = Path(out)
    if recover and force:
        raise click.UsageError("Give --recover to resume a run or --force to replace it, not both.")
    if recover and not weak and not gold:
        return training.run(saved_config(folder), folder, recover)
    if not weak and not gold:
        raise click.UsageError("Give the data to learn from: --weak, --gold or both.")
    if encoder and vectors:
        raise click.UsageError("--vectors are for the BiLSTM, which --encoder replaces. Give one of them.")
    if encoder and Path(encoder).exists():
        encoder = training.located(encoder)
    chosen = {"seed": seed, "vectors": vectors and training.located(vectors), "pretrained_encoder": encoder}
    fields = training.data_paths(weak, gold, dev) | {name: value for name, value in chosen.items() if value is not None}
    reader = {"language": language, "characters": characters, **reading.to_config()}
    config = fill_in(recipe, fields, {name: value for name, value in reader.items() if value})
    check_trainer(config)
    if recover and config != saved_config(folder):
        raise click.UsageError(
            f"The run in {out} began with other options. To resume it, give only --out and --recover."
        )
    return training.run(config, folder, recover, force)
