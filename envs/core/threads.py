"""The thread pool that splits large batches. Kernels release the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

MAX_THREADS = 256


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="contestgym")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits the pool but not its threads


def run_all(function: Callable[..., T], calls: Sequence[Sequence[Any]]) -> list[T]:
    """Call `function` with each list of arguments at once, the first on this thread."""
    others = [_pool().submit(function, *args) for args in calls[1:]]
    try:
        return [function(*calls[0]), *(other.result() for other in others)]
    except BaseException:
        wait(others)  # no kernel may go on writing after Ctrl-C
        raise
