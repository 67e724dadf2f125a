"""Options that the commands which read and write corpora share."""

import click


def _parse_renamings(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    names = {}
    for pair in pairs:
        old, equals, new = map(str.strip, pair.partition("="))
        if not old or not equals or "|" in new:
            raise click.BadParameter(f"{pair!r} is not OLD=NEW, or OLD= to drop a type.")
        names[old] = new
    return names


rename_option = click.option(
    "--rename",
    "renamings",
    metavar="OLD=NEW",
    multiple=True,
    callback=_parse_renamings,
    help="Give a type another name. OLD= drops it.",
)
skip_bad_rows_option = click.option(
    "--skip-bad-rows", is_flag=True, help="Drop and count the sentences that have a malformed row."
)
force_option = click.option("--force", is_flag=True, help="Replace the output if it exists.")
language_option = click.option(
    "--language", metavar="CODE", help="The text's language, for splitting sentences and tokens."
)
characters_option = click.option("--characters", is_flag=True, help="Make each character a token.")
tokenized_option = click.option(
    "--tokenized", is_flag=True, help="Plain text is one sentence a line, with spaces between its tokens."
)
