"""Running a measurement in a process of its own."""

import multiprocessing
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def _use_fork():
    """A peer's workers start as ours do, which is the fastest way."""
    multiprocessing.set_start_method("fork", force=True)


def isolated(function, *arguments):
    """`function(*arguments)` in a fresh fork of a process that has imported AllenNLP and run nothing."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["allennlp.commands"])
    with ProcessPoolExecutor(1, context, _use_fork) as pool:
        return pool.submit(function, *arguments).result()


def log_to(path):
    """Sends all that this process prints from now on to a file."""
    with open(path, "w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)


def allennlp_seconds(*arguments):
    """Runs the `allennlp` command in this process."""
    from allennlp.commands import main

    sys.argv, started = ["allennlp", *map(str, arguments)], time.perf_counter()
    main()
    return time.perf_counter() - started


def command_seconds(name, *arguments, environment=None):
    """Runs a command of this Python installation, from start to exit."""
    command, started = [Path(sys.executable).with_name(name), *map(str, arguments)], time.perf_counter()
    done = subprocess.run(command, env=os.environ | (environment or {}), capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{name} failed:\n{done.stderr}")
    return time.perf_counter() - started
