"""The options of commands that spread their work: they fill an `Executor(workers, scheduler)`."""

from collections.abc import Callable

import click


def parallel_options[Command: Callable](command: Command) -> Command:
    workers = click.option(
        "--workers", type=click.IntRange(min=1), metavar="N", help="Processes to use.  [default: all cores]"
    )
    scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
    return workers(scheduler(command))
