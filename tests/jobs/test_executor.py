import os
from functools import partial
from itertools import count, islice
from operator import add, truediv
from uuid import uuid4

import pytest

from weak_ner.jobs.executor import Executor
from weak_ner.jobs.parts import Parts


@pytest.mark.parametrize("workers", [1, 2])
def test_results_come_in_order_from_an_endless_input(workers):
    results = Executor(workers).map(add, count(), partial(int, 100))
    assert list(islice(results, 50)) == list(range(100, 150))


def test_each_worker_builds_its_state_once():
    states = set(Executor(2).map(format, [""] * 40, uuid4))
    assert len(states) <= 2


@pytest.mark.parametrize(("tasks", "here"), [(2, True), (3, False)])
def test_only_more_than_a_few_tasks_start_processes(tasks, here):
    assert (os.getpid() in set(Executor(2).map(add, [0] * tasks, os.getpid))) == here


@pytest.mark.parametrize("workers", [1, 2])
def test_errors_reach_the_caller_as_themselves(workers):
    with pytest.raises(ZeroDivisionError):
        list(Executor(workers).map(truediv, [1, 2, 0, 3], int))
    with pytest.raises(ValueError, match="no number"):
        list(Executor(workers).map(add, range(5), partial(int, "no number")))


def test_parts_resume_only_the_same_job(tmp_path):
    source = tmp_path / "input"
    source.write_text("one")

    def run(prefix, settings, limit=None):
        parts = Parts(tmp_path / "work", [source], settings)
        return list(islice(parts.map(Executor(1), "step", add, [b"a", b"b", b"c"], lambda: prefix), limit))

    assert run(b"1", "same", limit=2) == [b"1a", b"1b"]
    assert run(b"2", "same") == [b"1a", b"1b", b"2c"]
    assert run(b"3", "other") == [b"3a", b"3b", b"3c"]
    source.write_text("changed")
    assert run(b"4", "other") == [b"4a", b"4b", b"4c"]
