"""The threads that share a large step. Kernels release the GIL.

A step hands work over several times. A `ThreadPoolExecutor` takes about 22 µs for that, and this pool 3 µs,
because a thread polls for a moment before it sleeps.
"""

import os
from collections.abc import Callable, Sequence
from threading import Lock, Thread
from typing import Any, TypeVar

import numba
import numpy as np

from envs.core.kernel.polling import signal_and_poll

T = TypeVar("T")

_POLLS = 0 if numba.config.DISABLE_JIT else 300_000  # about 100 µs
_PADDED = 32  # so that no two counters share a cache line


class _PoolThread:
    """Runs one call at a time. The locks hand it over, and the counters say when a lock will not block."""

    _call: tuple[Callable[..., Any], Sequence[Any]] | None
    _outcome: tuple[Any, BaseException | None]

    def __init__(self) -> None:
        self._calls, self._posted, self._done = 0, np.zeros(_PADDED, np.int64), np.zeros(_PADDED, np.int64)
        self._poll = signal_and_poll.bind(self._posted, 0, self._done, 0, 0)
        self._has_call, self._has_outcome = Lock(), Lock()
        self._has_call.acquire()
        self._has_outcome.acquire()
        Thread(target=self._serve, name="contestgym", daemon=True).start()

    def post(self, function: Callable[..., Any], arguments: Sequence[Any]) -> None:
        self._call = function, arguments
        self._calls += 1
        self._has_call.release()
        self._posted[0] = self._calls

    def outcome(self) -> tuple[Any, BaseException | None]:
        """Return the call's result and exception. If the thread has not got a core yet, run the call here."""
        if self._has_call.acquire(blocking=False):
            return self._run()
        self._poll(self._posted, self._calls, self._done, self._calls, _POLLS)
        self._has_outcome.acquire()
        outcome, self._outcome = self._outcome, (None, None)
        return outcome

    def stop_polling(self) -> None:
        self._posted[0] = self._calls + 1

    def _serve(self) -> None:
        while self._has_call.acquire():
            calls, self._outcome = self._calls, self._run()
            self._has_outcome.release()
            self._poll(self._done, calls, self._posted, calls + 1, _POLLS)

    def _run(self) -> tuple[Any, BaseException | None]:
        assert self._call is not None
        (function, arguments), self._call = self._call, None  # an idle thread keeps no batch alive
        try:
            return function(*arguments), None
        except BaseException as error:
            return None, error


_idle: list[_PoolThread] = []

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # a child inherits the pool but not its threads


def run_all(function: Callable[..., T], calls: Sequence[Sequence[Any]]) -> list[T]:
    """Call `function` with each list of arguments at once, the first on this thread."""
    threads = [_take_thread() for _ in calls[1:]]
    for thread, arguments in zip(threads, calls[1:], strict=True):
        thread.post(function, arguments)
    try:
        results = [function(*calls[0])]
    finally:  # no kernel may go on writing after Ctrl-C
        outcomes = [thread.outcome() for thread in threads]
        _idle.extend(reversed(threads))  # each gets the same games next time, which its core's cache holds
    for result, error in outcomes:
        if error is not None:
            raise error
        results.append(result)
    return results


def stop_polling() -> None:
    """Send the idle threads to sleep now, so that they add nothing to a measurement of CPU time."""
    for thread in _idle:
        thread.stop_polling()


def _take_thread() -> _PoolThread:
    try:
        return _idle.pop()
    except IndexError:
        return _PoolThread()
