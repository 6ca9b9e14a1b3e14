"""Lines to and from a bot that may crash, hang or flood.

Every read and write blocks, on a thread of its own: not all systems can poll a pipe.
"""

import os
import signal
import subprocess
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import IO, Any

import psutil

from envs.core.wire import Fault

MAX_ANSWER_BYTES = 2**20
KEPT_STDERR_BYTES = 2**15
DESCRIPTORS = 5
"""The file descriptors that a `BotProcess` takes: four pipes, and a file while its children are looked up."""

_CHUNK = 2**16
_GRACE_SECONDS = 0.5

# This shell leads the bot's process group and kills it when its input ends. That happens when our process
# ends, even by `kill -9`.
_WATCHDOG = "read _; kill -KILL 0"
_starting = threading.Lock()  # a start takes six more descriptors for a moment


class BotLink:
    """Exchanges lines with a bot, within time limits. After a `Fault` it can only be closed.

    Its owner closes the connection itself, which also ends a call that is still waiting.

    Args:
        receive: Returns up to so many bytes, or none at the end of the stream, like a socket's `recv`.
        send: Writes some of the bytes and returns how many, like a socket's `send`.
    """

    def __init__(self, receive: Callable[[int], bytes], send: Callable[[memoryview], int]) -> None:
        self._receive, self._send = receive, send
        self._unsent = memoryview(b"")
        self._unread = bytearray()
        self._jobs: SimpleQueue[Callable[[], list[str]] | None] = SimpleQueue()
        self._results: SimpleQueue[list[str] | Exception] = SimpleQueue()
        self._io_thread = _start_thread(_run_jobs, self._jobs, self._results)
        self._stop_thread = weakref.finalize(self, self._jobs.put, None)

    @property
    def stderr(self) -> str:
        """The end of the bot's standard error, where that can be read."""
        return ""

    def cpu_seconds(self) -> float | None:
        """Return the CPU time that the bot has used so far, where that can be read."""
        return None

    def ask(self, message: str, ends_answer: Callable[[str], bool] | None, seconds: float) -> list[str]:
        """Send a message, and return the lines of the answer.

        Args:
            message: The text to send.
            ends_answer: Tells whether a line is the answer's last. It is `None` if no answer is due.
            seconds: The time limit for sending and answering.

        Raises:
            Fault: The bot is late, has gone, or sends too much.
        """
        self._unsent = memoryview(message.encode())
        self._jobs.put(partial(self._talk, ends_answer))
        try:
            result = self._results.get(timeout=min(seconds, threading.TIMEOUT_MAX))
        except Empty:
            failing = "read its input" if self._unsent else "answer"
            raise Fault(f"did not {failing} within {seconds:.3g} s") from None
        if isinstance(result, Exception):
            raise Fault(self._why_gone()) if isinstance(result, EOFError | OSError) else result
        return result

    def close(self, farewell: str = "") -> None:
        """Send a last message if there is one, and stop talking."""
        if farewell:
            with suppress(Fault):
                self.ask(farewell, None, _GRACE_SECONDS)
        self._stop_thread()

    def _why_gone(self) -> str:
        return "closed the connection"

    def _talk(self, ends_answer: Callable[[str], bool] | None) -> list[str]:
        while self._unsent:
            self._unsent = self._unsent[self._send(self._unsent) :]
        return self._listen(ends_answer) if ends_answer else []

    def _listen(self, ends_answer: Callable[[str], bool]) -> list[str]:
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
            if not (chunk := self._receive(_CHUNK)):
                raise EOFError
            self._unread += chunk


class BotProcess(BotLink):
    """A link to a bot that runs as a shell command.

    The bot and its children end when the link is closed or collected, or when our process ends. Windows has
    no process groups, so there a bot whose owner is killed only sees its input end.
    """

    def __init__(self, command: str) -> None:
        pipe, nowhere, watchdog = subprocess.PIPE, subprocess.DEVNULL, None
        shell: Callable[..., Any] = partial(subprocess.Popen, shell=True, stdin=pipe)
        with _starting:
            if hasattr(os, "killpg"):
                watchdog = shell(_WATCHDOG, stdout=nowhere, stderr=nowhere, process_group=0)
            group = watchdog.pid if watchdog else None
            self._bot = bot = shell(command, bufsize=0, stdout=pipe, stderr=pipe, process_group=group)
        self.kill = weakref.finalize(self, _kill, bot, watchdog, os.getpid())
        assert bot.stdin and bot.stdout and bot.stderr
        self._input, self._output, self._stderr = bot.stdin, bot.stdout, bytearray()
        self._stderr_thread = _start_thread(_drain, bot.stderr, self._stderr)
        super().__init__(bot.stdout.read, bot.stdin.write)

    @property
    def stderr(self) -> str:
        return self._stderr[-KEPT_STDERR_BYTES:].decode(errors="replace")

    def cpu_seconds(self) -> float | None:
        """The sum over the bot's processes, with the children that they have waited for."""
        if self._bot.returncode is None:
            with suppress(psutil.Error):
                shell = psutil.Process(self._bot.pid)
                return sum(sum(one.cpu_times()[:4]) for one in [shell, *shell.children(recursive=True)])
        return None

    def close(self, farewell: str = "") -> None:
        super().close(farewell)
        if farewell and not self._unsent:
            self._input.close()
            self._exit_status()
        self.kill()
        self._stderr_thread.join(_GRACE_SECONDS)
        self._io_thread.join(_GRACE_SECONDS)
        # A child that escaped may hold the other end of a pipe. That is closed when its thread lets go.
        if not self._io_thread.is_alive():
            self._input.close()
            self._output.close()

    def _why_gone(self) -> str:
        status = self._exit_status()
        if status is None:
            return "closed its input or output"
        return f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"

    def _exit_status(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self._bot.wait(_GRACE_SECONDS)
        return self._bot.returncode


def _start_thread(job: Callable[..., None], *args: object) -> threading.Thread:
    thread = threading.Thread(target=job, args=args, daemon=True)
    thread.start()
    return thread


def _run_jobs(jobs: SimpleQueue[Any], results: SimpleQueue[Any]) -> None:
    while job := jobs.get():
        try:
            results.put(job())
        except Exception as error:
            results.put(error)
        del job  # an idle thread must not keep its link alive


def _drain(pipe: IO[bytes], kept: bytearray) -> None:
    """Read a bot's stderr, without which the bot would block, and keep the end of it."""
    with pipe:
        while chunk := pipe.read(_CHUNK):
            kept += chunk
            del kept[:-KEPT_STDERR_BYTES]


def _kill(bot: subprocess.Popen[bytes], watchdog: subprocess.Popen[bytes] | None, owner: int) -> None:
    if os.getpid() != owner:  # a forked copy leaves its parent's bots alone
        return
    family: list[psutil.Process] = []  # some may have left the group, as `timeout` does
    with suppress(psutil.Error):
        family = psutil.Process(bot.pid).children(recursive=True) if bot.poll() is None else []
    if watchdog:
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of zombies
            os.killpg(watchdog.pid, signal.SIGKILL)
        watchdog.communicate()
    bot.kill()
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    bot.wait()
