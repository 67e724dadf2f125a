"""Whole lines about a run's progress, which suit a log file as well as a terminal."""

import logging
import sys
from time import monotonic

from tqdm import tqdm

from weak_ner.learning.schedule import Schedule

FIRST_LINE, NEXT_LINES = 5.0, 30.0  # seconds

logger = logging.getLogger(__name__)


class ProgressLines:
    """Measures the speed from the end of the first step, which may have compiled kernels."""

    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self._started: float | None = None
        self._work = self._next_line = 0.0

    def add_step(self, work: float) -> None:
        now, schedule = monotonic(), self._schedule
        if self._started is None:
            self._started, self._next_line = now, now + FIRST_LINE
            return
        self._work += work
        if now < self._next_line:
            return
        self._next_line = now + NEXT_LINES
        left = duration(schedule.work_left() * (now - self._started) / self._work)
        position, fitted = schedule.position, schedule.current
        with tqdm.external_write_mode(sys.stderr):
            logger.info(
                f"  {fitted.phase.name} {position.epoch + 1:>3}/{fitted.epochs}  batch {position.batches:,}."
                f" The whole run will take {'up to' if schedule.may_stop_early else 'about'} {left} more."
            )


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
