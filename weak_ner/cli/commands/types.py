from pathlib import Path

import click

from weak_ner.cli.wiki_options import WORK_FOLDER, dump_files, read_typing, wiki_options, with_default_types


@click.command()
@wiki_options
@click.option("--why", metavar="TITLE", multiple=True, help="Explain this page's type instead. May be repeated.")
@click.option("--containing", metavar="TEXT", default="", help="List only names that contain this text.")
@click.option("--top", type=click.IntRange(1, 100_000), default=20, show_default=True, help="How many of each to list.")
def types(
    dumps: tuple[str, ...],
    types: str | None,
    type_table: Path | None,
    language: str | None,
    characters: bool,
    allow_cut_off: bool,
    work: Path | None,
    workers: int | None,
    scheduler: str | None,
    why: tuple[str, ...],
    containing: str,
    top: int,
) -> None:
    """Help with writing a types file.

    Lists the categories and templates that would type the most links not yet typed, with sample pages.
    Add the right ones to the file, and run it again with --types.
    """
    from tempfile import TemporaryDirectory

    from weak_ner.cli.wiki_summary import describe_reading
    from weak_ner.jobs.executor import Executor
    from weak_ner.labeling.wikipedia.build import read_wiki, typed_index
    from weak_ner.labeling.wikipedia.dump.parsing import Reading
    from weak_ner.labeling.wikipedia.dump.site import ARTICLE
    from weak_ner.labeling.wikipedia.page_types.advice import candidates, coverage, explain

    typing = read_typing(types, type_table, anchors_only=False)
    with TemporaryDirectory() as scratch:
        reading, executor = Reading(language, characters, allow_cut_off), Executor(workers, scheduler)
        parsed = read_wiki(dump_files(dumps), (work or Path(scratch)) / WORK_FOLDER, reading, executor)
        click.echo("\n".join(describe_reading(parsed)), err=True)
        with typed_index(parsed, with_default_types(typing, "page_props rows" in parsed.counts)) as index:
            for title in why:
                click.echo("\n".join(explain(index, parsed.site.title_in(ARTICLE, title))))
            if why:
                return
            for kind, found in candidates(index, top, containing).items():
                click.echo(f"\n{'links':>8}{'pages':>8}  {kind} (its most linked untyped pages)")
                for name, links, pages, samples in found:
                    click.echo(f"{links:8,}{pages:8,}  {name}  ({'; '.join(samples)})")
            click.echo(f"\n{coverage(index)}", err=True)
    click.echo(
        "Next: add the right ones to the types file, then weak-ner wiki DUMP --types FILE --out corpus", err=True
    )
