import click

from weak_ner.cli import corpus_options as options
from weak_ner.corpus.options import ReadingOptions


@click.command()
@click.argument("gold")
@click.argument("predicted")
@click.option("--only", metavar="TYPE,...", help="Score these types alone.")
@options.rename_option
@options.reading_options("gold", "predicted")
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON, from 0 to 1.")
def score(
    gold: str, predicted: str, only: str | None, renamings: dict[str, str], reading: ReadingOptions, as_json: bool
) -> None:
    """Compare predicted names with gold ones, by exact span and type."""
    import json

    from weak_ner.corpus.renaming import Renaming
    from weak_ner.corpus.scoring.evaluation import evaluate
    from weak_ner.corpus.text_table import format_table

    types = [name.strip() for name in only.split(",") if name.strip()] if only else None
    result = evaluate(gold, predicted, types, Renaming(renamings), reading)
    if as_json:
        click.echo(json.dumps(result.to_json(), indent=2, ensure_ascii=False))
        return
    rows = [
        (name, *(f"{100 * share:.2f}" for share in (counts.precision, counts.recall, counts.f1)), *counts)
        for name, counts in result.rows()
    ]
    click.echo(format_table([("type", "precision", "recall", "F1", "correct", "predicted", "gold"), *rows]))
    low, high = result.f1_interval
    click.echo(f"95% bootstrap interval of F1: {100 * low:.2f} to {100 * high:.2f}")
