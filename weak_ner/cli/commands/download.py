from pathlib import Path

import click


@click.command()
@click.argument("language")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="dumps",
    show_default=True,
    help="Each dump gets a folder of its own in here.",
)
@click.option("--date", metavar="YYYYMMDD", help="[default: the latest finished dump]")
@click.option("--mirror", metavar="URL", default="https://dumps.wikimedia.org", show_default=True)
def download(language: str, out: Path, date: str | None, mirror: str) -> None:
    """Fetch a Wikipedia's articles and category tables, and print their folder.

    LANGUAGE is the code in the wiki's address, such as cy. Run an interrupted command again, and it resumes.
    """
    import shlex

    from weak_ner.labeling.wikipedia.dump.download import fetch, find_dump

    dump = find_dump(language, mirror, date)
    folder = out / dump.name
    size = sum(file.size for file in dump.files)
    click.echo(f"{dump.name}: {len(dump.files)} files, {size / 1e6:,.1f} MB.", err=True)
    for file in dump.files:
        click.echo(f"{file.name}: {'fetched and checked' if fetch(file, folder) else 'already here'}", err=True)
    click.echo(folder)
    click.echo(f"Next: weak-ner wiki {shlex.quote(str(folder))} --out corpus", err=True)
