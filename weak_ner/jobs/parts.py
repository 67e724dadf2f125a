"""The finished parts of a long job, kept on disk so that an interrupted run resumes."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any
from uuid import uuid4

from weak_ner.jobs.executor import Executor


class Parts:
    """A work folder for one job. Whatever a job with other inputs or settings left there is cleared."""

    def __init__(self, folder: Path, inputs: Iterable[Path], settings: object) -> None:
        """`settings` is whatever else decides the result, and is compared by its `repr`."""
        self.folder = folder.absolute()
        job = repr((version("weak_ner"), [_identity(path) for path in inputs], settings))
        marker = self.folder / f"job-{hashlib.sha256(job.encode()).hexdigest()}"
        self.resumed = marker.exists()
        if not self.resumed:
            self.remove()
            self.folder.mkdir(parents=True)
            marker.touch()

    def path(self, step: str, number: int) -> Path:
        return self.folder / f"{number:08}.{step}"

    def map[State, Task](
        self,
        executor: Executor,
        step: str,
        function: Callable[[State, Task], bytes],
        tasks: Iterable[Task],
        build_state: Callable[[], State],
    ) -> Iterator[bytes]:
        """As `executor.map`, saving each result. Tasks whose results an earlier run saved are not run again."""
        tasks = iter(tasks)
        number = 0
        while self.path(step, number).exists():
            next(tasks, None)
            yield self.path(step, number).read_bytes()
            number += 1
        for result in executor.map(function, tasks, build_state):
            write_whole(self.path(step, number), result)
            yield result
            number += 1

    def remove(self) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)


def write_whole(path: Path, content: bytes) -> None:
    """Write a file that has its name only once it is whole."""
    unfinished = path.with_name(f".{uuid4().hex}")
    unfinished.write_bytes(content)
    os.replace(unfinished, path)


def _identity(path: Path) -> Any:
    if path.is_dir():
        return [_identity(child) for child in sorted(path.iterdir())]
    if not path.is_file():
        return uuid4()  # a pipe may bring anything, so its job is always new
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns
