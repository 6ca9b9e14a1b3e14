"""Lines to and from a bot that may crash, hang or flood."""

import os
import select
import signal
import subprocess
import time
import weakref
from collections.abc import Callable
from contextlib import suppress

import psutil

from envs.core.wire import Fault

MAX_ANSWER_BYTES = 2**20
KEPT_STDERR_BYTES = 2**15

_CHUNK = 2**16
_GRACE_SECONDS = 0.5

# It leads the bot's process group, and its input ends when this process does, even by `kill -9`.
_WATCHDOG = "read _; kill -KILL 0"


class Link:
    """Talks over file descriptors, which stay the caller's to close. A socket's is given twice."""

    def __init__(self, reader: int, writer: int, errors: int | None = None) -> None:
        self._reader, self._writer, self._errors = reader, writer, errors
        for descriptor in (reader, writer, errors):
            if descriptor is not None:
                os.set_blocking(descriptor, False)
        self._unread = bytearray()
        self._stderr = bytearray()

    @property
    def stderr(self) -> str:
        """The end of what the bot has written there."""
        return self._stderr.decode(errors="replace")

    def ask(self, message: str, ends_answer: Callable[[str], bool], seconds: float) -> list[str]:
        """Send a message and return the lines of its answer, or raise `Fault`."""
        deadline = time.monotonic() + seconds
        if not self._send(message, deadline):
            raise Fault(f"did not read its input within {seconds:.3g} s")
        lines: list[str] = []
        start = 0
        while True:
            while (end := self._unread.find(b"\n", start)) >= 0:
                lines.append(self._unread[start:end].decode(errors="replace").removesuffix("\r"))
                start = end + 1
                if ends_answer(lines[-1]):
                    del self._unread[:start]
                    return lines
            if len(self._unread) > MAX_ANSWER_BYTES:
                raise Fault(f"sent more than {MAX_ANSWER_BYTES >> 20} MiB without ending its answer")
            if not self._wait(self._reader, select.POLLIN, deadline):
                raise Fault(f"did not answer within {seconds:.3g} s")
            try:
                chunk = os.read(self._reader, _CHUNK)
            except ConnectionError:
                chunk = b""
            if not chunk:
                raise Fault(self._departure())
            self._unread += chunk

    def close(self, farewell: str = "") -> None:
        with suppress(Fault):
            self._send(farewell, time.monotonic() + _GRACE_SECONDS)

    def _departure(self) -> str:
        return "closed the connection"

    def _send(self, message: str, deadline: float) -> bool:
        rest = memoryview(message.encode())
        while rest:
            if not self._wait(self._writer, select.POLLOUT, deadline):
                return False
            try:
                rest = rest[os.write(self._writer, rest) :]
            except ConnectionError:
                raise Fault(self._departure()) from None
        return True

    def _wait(self, descriptor: int, event: int, deadline: float) -> bool:
        """Whether the descriptor is ready in time. Meanwhile stderr is drained, or the bot would block."""
        while True:
            poll, left = select.poll(), deadline - time.monotonic()
            poll.register(descriptor, event)
            if self._errors is not None:
                poll.register(self._errors, select.POLLIN)
            ready = dict(poll.poll(1000 * min(max(left, 0), 3600)))
            if self._errors in ready:
                self._read_stderr()
            if descriptor in ready or left <= 0:
                return descriptor in ready

    def _read_stderr(self) -> None:
        if self._errors is not None:
            with suppress(BlockingIOError):
                chunk = os.read(self._errors, _CHUNK)
                self._stderr = (self._stderr + chunk)[-KEPT_STDERR_BYTES:]
                if not chunk:
                    self._errors = None


class Process(Link):
    """A shell command. It and its children end with `close`, with this object, or with this process."""

    def __init__(self, command: str) -> None:
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        watchdog = subprocess.Popen(
            _WATCHDOG, shell=True, stdin=pipe, stdout=nowhere, stderr=nowhere, process_group=0
        )
        self._bot = bot = subprocess.Popen(
            command, shell=True, stdin=pipe, stdout=pipe, stderr=pipe, process_group=watchdog.pid
        )
        self.kill = weakref.finalize(self, _kill, bot, watchdog, os.getpid())
        assert bot.stdin and bot.stdout and bot.stderr
        super().__init__(bot.stdout.fileno(), bot.stdin.fileno(), bot.stderr.fileno())

    def close(self, farewell: str = "") -> None:
        if farewell and self._bot.stdin:
            super().close(farewell)
            self._bot.stdin.close()
            self._exit_status()
        self.kill()
        self._read_stderr()
        self._errors = None
        with self._bot:  # closes its pipes
            pass

    def _departure(self) -> str:
        status = self._exit_status()
        if status is None:
            return "closed its input or output"
        return f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"

    def _exit_status(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self._bot.wait(_GRACE_SECONDS)
        return self._bot.returncode


def _kill(bot: subprocess.Popen[bytes], watchdog: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() != owner:  # a forked copy leaves its parent's bots alone
        return
    family: list[psutil.Process] = []  # some may have left the group, as `timeout` does
    with suppress(psutil.Error):
        family = psutil.Process(bot.pid).children(recursive=True) if bot.poll() is None else []
    with suppress(ProcessLookupError):
        os.killpg(watchdog.pid, signal.SIGKILL)
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    bot.kill()
    bot.wait()
    watchdog.communicate()
