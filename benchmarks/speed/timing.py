"""Interleaved timing, and the way that the speed benchmarks print it."""

import gc
import statistics
import time

from benchmarks.accuracy.runs import table

SHORTEST_SAMPLE = 0.004  # seconds; a faster job is repeated within each sample


def seconds_of(job, repeats=1):
    started = time.perf_counter()
    for _ in range(repeats):
        job()
    return (time.perf_counter() - started) / repeats


def clean_seconds_of(job):
    """For a job long enough that it might pay for the garbage of the one before."""
    gc.collect()
    return seconds_of(job)


def fastest_of(measures):
    """A measure that tries all of a peer's settings the first time, and from then on only the best."""
    left = list(measures)

    def measure():
        seconds, best = min(((one(), one) for one in left), key=lambda pair: pair[0])
        left[:] = [best]
        return seconds

    return measure


def in_turn(measures, rounds):
    """The median of what each measure returns, over rounds in which they take turns."""
    samples = [{name: measure() for name, measure in measures.items()} for _ in range(rounds)]
    return {name: statistics.median(sample[name] for sample in samples) for name in measures}


def race(jobs, rounds):
    """Each job's median seconds, after a call that warms it up."""
    repeats = {name: int(SHORTEST_SAMPLE / seconds_of(job)) + 1 for name, job in jobs.items()}
    return in_turn({name: lambda name=name: seconds_of(jobs[name], repeats[name]) for name in jobs}, rounds)


def duration(seconds):
    value, unit = next((seconds * scale, unit) for scale, unit in _UNITS if seconds * scale >= 1 or unit == "µs")
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"


_UNITS = (1, "s"), (1e3, "ms"), (1e6, "µs")


def ratio(peer, ours, target=None):
    value = peer / ours
    return f"{value:.{0 if value >= 100 else 1}f}x" + (f" (short of {target}x)" if target and value < target else "")


def show(title, header, rows):
    print(f"\n## {title}\n\n{table(header, rows)}", flush=True)
