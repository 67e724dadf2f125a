"""The options of commands that spread their work: they fill an `Executor(workers, scheduler)`."""

from collections.abc import Callable
from typing import TypeVar

import click

Command = TypeVar("Command", bound=Callable)


def parallel_options(command: Command) -> Command:
    workers = click.option(
        "--workers", type=click.IntRange(min=1), metavar="N", help="Processes to use.  [default: all cores]"
    )
    scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
    return workers(scheduler(command))
