"""Standard output and error that cannot end a command, whatever becomes of their reader."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import IO, Any


class Guarded:
    """A text stream that escapes what its encoding lacks, and drops all text once a write has failed.

    Its `buffer` is not guarded, so a protocol that is spoken there still notices a reader that has gone.
    """

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._dropping():
            try:
                self._stream.write(text)
            except UnicodeEncodeError:
                encoding = self.encoding
                self._stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        return len(text)

    def flush(self) -> None:
        with self._dropping():
            self._stream.flush()

    @contextmanager
    def _dropping(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # What is still buffered would fail again when Python exits, and change the exit status.
            with suppress(OSError), open(os.devnull, "wb") as null:  # noqa: PTH123
                os.dup2(null.fileno(), self._stream.fileno())
            if not isinstance(error, BrokenPipeError):
                with suppress(OSError):
                    print(f"warning: going on without printing: {error}", file=sys.__stderr__)


@contextmanager
def guarded() -> Iterator[None]:
    """Guard both streams while the block runs. A process that was started without one has None for it."""
    streams: list[Any] = [stream and Guarded(stream) for stream in (sys.stdout, sys.stderr)]
    with redirect_stdout(streams[0]), redirect_stderr(streams[1]):
        try:
            yield
        finally:
            for stream in filter(None, streams):
                stream.flush()
