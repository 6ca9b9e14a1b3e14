"""Says on stderr what is being compiled, and every few seconds how far that has come."""

import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from numba.core import event

SECONDS = 5.0

_on_compiling: ContextVar[Callable[[], None] | None] = ContextVar("on_compiling", default=None)


class _Progress(event.Listener):
    def __init__(self, label: str, kernels: Collection[Any]) -> None:
        self._label, self._total = label, len(kernels)
        self._waiting = {kernel.__code__ for kernel in kernels if hasattr(kernel, "__code__")}
        self._due: float | None = None

    def on_start(self, started: Any) -> None:
        if self._due is None:
            self._say("; later runs load it from disk.")
            if notify := _on_compiling.get():
                notify()

    def on_end(self, ended: Any) -> None:
        self._waiting.discard(ended.data["dispatcher"].py_func.__code__)
        if self._due is not None and time.monotonic() > self._due and self._waiting:
            self._say(f": {self._total - len(self._waiting)} of at most {self._total} kernels are done.")

    def _say(self, text: str) -> None:
        self._due = time.monotonic() + SECONDS
        with suppress(OSError):
            print(f"Compiling {self._label}{text}", file=sys.stderr)


@contextmanager
def reported(label: str, kernels: Collection[Any]) -> Iterator[None]:
    """Report any compiling within the block under `label`. `kernels` are all that it may have to compile."""
    with event.install_listener("numba:compile", _Progress(label, kernels)):
        yield


@contextmanager
def on_compiling(notify: Callable[[], None]) -> Iterator[None]:
    """Within the block, call `notify` whenever something that is reported begins to compile."""
    token = _on_compiling.set(notify)
    try:
        yield
    finally:
        _on_compiling.reset(token)
