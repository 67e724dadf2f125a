"""One ordered, lazy `map`, run in this process, on local processes or on a Dask cluster."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any
from uuid import uuid4

from weak_ner.corpus.errors import InputError

FEW_TASKS = 2  # starting processes for these would cost more than it saves
TASKS_IN_FLIGHT = 3  # for each worker

# Forked workers share the state and the imports, and do not run the user's script again. Elsewhere forking is unsafe.
_PROCESSES = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
_worker = threading.local()


def all_cores() -> int:
    return os.process_cpu_count() or 1


@dataclass(frozen=True)
class Executor:
    workers: int | None = None  # local processes; all cores if left out
    scheduler: str | None = None  # the address of a Dask scheduler, which then does the work instead

    def map[State, Task, Result](
        self, function: Callable[[State, Task], Result], tasks: Iterable[Task], build_state: Callable[[], State]
    ) -> Iterator[Result]:
        """`function(state, task)` for each task, in order, reading only a few tasks ahead.

        Each worker calls `build_state` once. Both callables must pickle: module-level functions, or partials of them.
        """
        tasks = iter(tasks)
        if self.scheduler:
            yield from _map_on_cluster(self.scheduler, function, tasks, build_state)
            return
        workers = self.workers or all_cores()
        first = list(islice(tasks, max(workers, FEW_TASKS + 1)))
        if workers > 1 and len(first) > FEW_TASKS:
            yield from _map_on_processes(min(workers, len(first)), function, chain(first, tasks), build_state)
        elif first:
            state = build_state()
            yield from (function(state, task) for task in chain(first, tasks))


def _in_order(submit: Callable[[Any], Any], tasks: Iterator[Any], workers: Callable[[], int]) -> Iterator[Any]:
    futures: deque[Any] = deque()
    for task in tasks:
        futures.append(submit(task))
        while len(futures) >= TASKS_IN_FLIGHT * workers():
            yield futures.popleft().result()
    while futures:
        yield futures.popleft().result()


def _map_on_processes(workers: int, function: Callable, tasks: Iterator[Any], build_state: Callable) -> Iterator[Any]:
    pool = ProcessPoolExecutor(workers, _PROCESSES, initializer=_start_process, initargs=(build_state,))
    gc.freeze()  # a forked worker shares the state's memory, until a collection writes to every object in it
    try:
        yield from _in_order(lambda task: pool.submit(_run_in_process, function, task), tasks, lambda: workers)
    except BrokenProcessPool as error:
        raise InputError("A worker process was killed, perhaps for lack of memory. Try fewer --workers.") from error
    finally:
        pool.shutdown(cancel_futures=True)
        gc.unfreeze()


def _start_process(build_state: Callable) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # Built by the first task, so that an error reaches the caller as itself.
    _worker.build_state, _worker.built = build_state, False


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_in_process(function: Callable, task: Any) -> Any:
    if not _worker.built:
        _worker.state, _worker.built = _worker.build_state(), True
    return function(_worker.state, task)


def _map_on_cluster(address: str, function: Callable, tasks: Iterator[Any], build_state: Callable) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask: pip install 'dask[distributed]'") from error

    with Client(address, set_as_default=False) as client:
        job = uuid4().hex
        # Pickled here, so that Dask neither looks inside nor sends the state again with each task.
        builder = client.submit(bytes, pickle.dumps(build_state), pure=False)
        yield from _in_order(
            lambda task: client.submit(_run_on_cluster, job, builder, pickle.dumps((function, task)), pure=False),
            tasks,
            lambda: max(1, sum(client.nthreads().values())),
        )


def _run_on_cluster(job: str, builder: bytes, call: bytes) -> Any:
    if getattr(_worker, "job", None) != job:
        _worker.state, _worker.job = pickle.loads(builder)(), job
    function, task = pickle.loads(call)
    return function(_worker.state, task)
