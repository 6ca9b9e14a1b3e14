"""Play one game as a contest bot.

This process keeps the clock and talks to the engine. The agent lives in a second one, so that no import,
compilation or long search can make an answer late, and nothing that it prints can reach the engine.
"""

import copy
import itertools
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from multiprocessing import connection
from typing import Any, BinaryIO

import agents
from envs.core.agent import Guest
from envs.core.errors import InputError
from envs.core.pilot import Pilot
from envs.core.scenario import Scenario
from envs.core.wire import Client

MAX_LINE_BYTES = 2**20

_TURN_SHARE = 0.7  # of a time limit that the agent may use
# Of the time for a whole game, the agent has one share from the start, and once it is ready another
# comes turn by turn. The rest is for delays that the engine counts and this process cannot see.
_ADVANCE, _INSTALMENTS = 0.4, 0.3
_MOST_NOTICES = 10

# The agent's replies are numbered: these two, and then the turns from 1.
_LOADED, _READY = -1, 0


def play(
    scenario: Scenario,
    agent: str,
    reader: BinaryIO,
    writer: BinaryIO,
    *,
    name: str = "contestgym",
    patience: float = 1.0,
    started: float | None = None,
) -> int:
    """Play until the engine says or shows that the game is over, and return the number of turns missed.

    `reader` needs a file descriptor. `started` is the `time.monotonic()` when the engine's clock started,
    if that was before its set-up message.
    """
    if (wire := scenario.game.wire) is None:
        raise InputError(f"{scenario.name} has no protocol on standard input and output")
    if not name.isprintable() or not name.strip():
        raise InputError(f"a bot's name must be printable text, got {name!r}")
    lines, missed = _lines(reader), 0
    with closing(_Worker(scenario, agent)) as worker:
        # A wrong agent is refused before any input comes, except on Windows, which cannot wait for stdin.
        if os.name == "posix" and reader not in connection.wait([reader, worker.replies]):  # type: ignore[list-item]
            worker.reply(_LOADED, None)
        try:
            client = wire.client(scenario.config, _unless_refused(lines))
        except EOFError:
            worker.reply(_LOADED, None)
            raise InputError("the input ended before the engine's set-up message did") from None
        started = time.monotonic() if started is None else started
        limits = client.limits.scaled(patience)
        worker.requests.put(client)
        with suppress(EOFError, ConnectionError):
            if hello := client.hello(name):
                worker.reply(_READY, started + _TURN_SHARE * limits.setup)
                _write(writer, hello)
            turn, heard, notices, left = 0, True, 0, _ADVANCE * limits.total
            while (message := client.read(lines)) is not None:
                turn, began = turn + 1, time.monotonic()
                worker.requests.put((turn, message, heard))
                left = left + _INSTALMENTS * limits.total / limits.turns if worker.is_ready else max(left, 0)
                answer = worker.reply(turn, began + min(_TURN_SHARE * limits.turn, left))
                _write(writer, client.idle(message) if answer is None else answer)
                left -= time.monotonic() - began
                if heard != (answer is not None) and (notices := notices + 1) <= _MOST_NOTICES:
                    news = "is not ready in time, so it gives no orders" if heard else "plays"
                    last = " No more such changes are reported." if notices == _MOST_NOTICES else ""
                    print(f"From turn {turn} the agent {news}.{last}", file=sys.stderr)
                heard = answer is not None
                missed += not heard
    return missed


def _lines(reader: BinaryIO) -> Iterator[str]:
    while line := reader.readline(MAX_LINE_BYTES + 1):
        if len(line) > MAX_LINE_BYTES:
            raise InputError(f"a line from the engine is longer than {MAX_LINE_BYTES >> 20} MiB")
        if text := line.decode("utf-8-sig", "replace").strip():
            yield text
    raise EOFError


def _unless_refused(lines: Iterator[str]) -> Iterator[str]:
    """A server that has no room says why in a comment, in place of its set-up message."""
    if (first := next(lines)).startswith("# Too many"):
        raise InputError(f"the server says {first[2:200]!r}")
    return itertools.chain([first], lines)


def _write(writer: BinaryIO, text: str) -> None:
    writer.write(text.encode())
    writer.flush()


class _Worker:
    def __init__(self, scenario: Scenario, agent: str) -> None:
        # It never blocks, however far the agent falls behind.
        self.requests: multiprocessing.Queue[Any] = multiprocessing.Queue()
        self.requests.cancel_join_thread()
        self.replies, theirs = multiprocessing.Pipe(duplex=False)
        self._process = multiprocessing.Process(target=_work, args=(scenario, agent, self.requests, theirs))
        self._process.start()
        theirs.close()
        self.is_ready = False

    def reply(self, number: int, deadline: float | None) -> str | None:
        """The reply with this number, or `None` at the deadline. Earlier replies are dropped."""
        while self.replies.poll(None if deadline is None else min(max(deadline - time.monotonic(), 0), 1e6)):
            try:
                received = self.replies.recv()
            except EOFError:
                raise ChildProcessError("the agent has crashed") from None
            if isinstance(received, InputError):
                raise received
            self.is_ready = received[0] >= _READY
            if received[0] == number:
                return received[1]
        return None

    def close(self) -> None:
        self._process.kill()
        self._process.join()


def _work(scenario: Scenario, agent: str, requests: Any, replies: Any) -> None:
    os.dup2(2, 1)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # one game is too little work for torch to share out
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        if isinstance(agents.load(agent, scenario), Guest):
            raise InputError(f"{agent} is a contest bot already: give its command to the engine")
        replies.send((_LOADED, ""))
        client: Client = requests.get()
        pilot = _prepared(scenario.with_config(client.config), agent, client)
        replies.send((_READY, ""))
        while True:
            turn, message, heard = requests.get()
            if (state := client.show(message, heard)) is None:
                replies.send((turn, client.idle(message)))
            elif requests.empty():
                rows, actions = pilot.decide(state)
                replies.send((turn, client.answer(rows.slot, actions)))
            else:
                pilot.watch(state)
    except InputError as error:
        replies.send(error)


def _prepared(scenario: Scenario, name: str, client: Client) -> Pilot:
    """A pilot whose code has all run once, and is therefore compiled."""
    agent, stand_in = agents.load(name, scenario), copy.deepcopy(client)
    rows, actions = Pilot(scenario, agent, client.player).decide(stand_in.show(client.rehearsal(), True))
    stand_in.answer(rows.slot, actions)
    return Pilot(scenario, agent, client.player, client.seed)


def _end_with_parent() -> None:
    """Engines end a bot with SIGKILL, which reaches only the process that they started."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
