"""Time and memory of a piece of work."""

import statistics
import time
import tracemalloc
from collections.abc import Callable
from typing import TypeAlias

Work: TypeAlias = Callable[[], object]


def median_seconds(work: Work, repeats: int, prepare: Work = lambda: None, *, threads: int = 1) -> float:
    """CPU time on one thread and wall-clock time on more. A first pass, which may compile, does not count."""
    clock, seconds = time.process_time if threads == 1 else time.perf_counter, []
    for _ in range(1 + repeats):
        prepare()
        started = clock()
        work()
        seconds.append(clock() - started)
    return max(statistics.median(seconds[1:]), 1e-9)


def peak_bytes(work: Work) -> int:
    """The most that Python and NumPy hold at once for the work."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
