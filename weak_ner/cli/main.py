"""The `weak-ner` command. Each module of `commands` is one subcommand, and imports its layer only when it runs."""

import logging
import pkgutil
from importlib import import_module
from typing import Any

import click

from weak_ner.cli import commands
from weak_ner.corpus.errors import InputError


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = getattr(import_module(f"{commands.__name__}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage(), err=True)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="weak_ner")
@click.pass_context
def main(context: click.Context) -> None:
    """Build a named-entity tagger without an annotated corpus."""
    logger, handler = logging.getLogger("weak_ner"), _ToStandardError(logging.INFO)
    logger.addHandler(handler)
    context.call_on_close(lambda: logger.removeHandler(handler))
