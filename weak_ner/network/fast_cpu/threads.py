"""Running a kernel's `numba.prange` loops on as many threads as PyTorch has.

numba's threads are PyTorch's own OpenMP team. A separate pool would compete with it while it spins between jobs.
"""

import os
import threading
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numba
import torch

from weak_ner.crf.compiled import kernel, parallel_kernel

_one_at_a_time = threading.Lock()  # not every threading layer of numba's may be entered twice
_caller = threading.local()
_IMPORTED_BY = os.getpid()


def survive_fork() -> None:
    """Keeps a forked process to one thread. OpenMP's threads are not forked, and it would wait for them for ever."""
    if os.getpid() != _IMPORTED_BY and torch.get_num_threads() > 1:
        torch.set_num_threads(1)


def on_threads(function: Callable[..., None]) -> Callable[..., None]:
    """With one thread, numba's pool is never started: that would fail in a forked worker."""
    twin = FunctionType(function.__code__, function.__globals__)
    twin.__qualname__ += "_alone"  # numba's cache tells functions apart by name, not by options
    alone, together = kernel(twin), parallel_kernel(function)

    def run(*arguments: Any) -> None:
        threads = torch.get_num_threads()
        if threads == 1:
            return alone(*arguments)
        with _one_at_a_time:
            if getattr(_caller, "threads", None) != threads:
                numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
                if torch.get_num_threads() != threads:  # numba's first call sets OpenMP's count, which is PyTorch's
                    torch.set_num_threads(threads)
                _caller.threads = threads
            return together(*arguments)

    return run
