"""What `wiki` and `types` share: the options that name a wiki's files and types, and the folder to work in."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from weak_ner.cli.corpus_options import characters_option, language_option, llm_options, rename_option
from weak_ner.cli.parallel import parallel_options

if TYPE_CHECKING:
    from weak_ner.labeling.sources.llm.source import Llm
    from weak_ner.labeling.wikipedia.build import Typing

WORK_FOLDER = ".weak-ner-parts"
WIKIDATA_TYPES = "wikidata-types.csv"  # which `download` leaves beside a dump

_OPTIONS: list[Callable[[Any], Any]] = [
    click.argument("dumps", metavar="DUMP...", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True)),
    click.option(
        "--types",
        metavar="FILE",
        help="The types file, or `food` for the English food map.  [default: PER, LOC and ORG through page_props]",
    ),
    click.option(
        "--type-table",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="CSV or TSV of titles or Wikidata items, and their types.",
    ),
    click.option(
        "--model",
        "models",
        metavar="NAME_OR_PATH",
        multiple=True,
        help="A tagger, of any language, whose view of a page's mentions gives the page its type.",
    ),
    llm_options,
    rename_option,
    language_option,
    characters_option,
    click.option("--allow-cut-off", is_flag=True, help="Use the whole pages of a dump that ends too early."),
    click.option(
        "--work",
        type=click.Path(file_okay=False, path_type=Path),
        help="Keep the parsed dump in this folder, for later runs of `wiki` and `types`.",
    ),
    parallel_options,
]


def wiki_options[Command: Callable](command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def dump_files(dumps: tuple[str, ...]) -> list[Path]:
    """The files named, each once. A folder stands for the dumps and tables in it, as `download` leaves them."""
    files: list[Path] = []
    for path in (Path("/dev/stdin" if dump == "-" else dump) for dump in dumps):
        inside = [file for file in sorted(path.glob("[!.]*")) if re.search(r"\.xml|\.sql|-namespaces\.json", file.name)]
        files += [file for file in inside if file.suffix != ".part"] or [path]
    return list(dict.fromkeys(files))


def read_typing(
    dumps: tuple[str, ...],
    types: str | None,
    type_table: Path | None,
    models: tuple[str, ...],
    llm: Llm | None,
    renamings: dict[str, str],
    anchors_only: bool = False,
) -> Typing:
    from weak_ner.corpus.renaming import Renaming
    from weak_ner.labeling.sources import Renamed
    from weak_ner.labeling.wikipedia.build import Typing
    from weak_ner.labeling.wikipedia.page_types.type_map import TypeMap, read_type_map
    from weak_ner.teachers.loading import with_teachers

    def teachers(sentences: list[Any]) -> list[Any]:
        asked = [Renamed(llm.read(sentences), Renaming(renamings))] if llm else []
        return with_teachers(asked, models, 0.0, Renaming(renamings))

    if not types and not type_table:
        type_table = next((path for dump in dumps if (path := Path(dump, WIKIDATA_TYPES)).is_file()), None)
    type_map = read_type_map(types) if types else TypeMap(str(type_table or ", ".join(models) or "no types file"), {})
    return Typing(type_map, type_table, anchors_only, teachers if models or llm else None)


def with_default_types(typing: Typing, has_page_props: bool) -> Typing:
    from dataclasses import replace

    from weak_ner.labeling.wikipedia.page_types.type_map import DEFAULT, read_type_map

    if typing.type_map.roots or typing.table or not has_page_props:
        return typing
    return replace(typing, type_map=read_type_map(DEFAULT))
