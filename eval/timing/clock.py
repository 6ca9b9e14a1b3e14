"""Measure the time and the memory that a piece of work takes."""

import statistics
import time
import tracemalloc
from collections.abc import Callable
from typing import TypeAlias

Work: TypeAlias = Callable[[], object]


def median_seconds(work: Work, repeats: int, prepare: Work = lambda: None, *, threads: int = 1) -> float:
    """Return the median time of `work`. A first pass, which may compile, is not counted.

    Args:
        work: The function to time.
        repeats: The number of passes that count.
        prepare: Called before each pass, outside the timing.
        threads: The threads that `work` uses. One gets CPU time, and more get wall-clock time.
    """
    clock, seconds = time.process_time if threads == 1 else time.perf_counter, []
    for _ in range(1 + repeats):
        prepare()
        started = clock()
        work()
        seconds.append(clock() - started)
    return max(statistics.median(seconds[1:]), 1e-9)


def peak_bytes(work: Work) -> int:
    """Return the most memory that Python and NumPy hold at once for `work`."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
