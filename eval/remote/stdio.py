"""Play one game as a contest bot.

This process keeps the clock and talks to the engine. The agent lives in a second one, so that no import,
compilation or long search can make an answer late, and nothing that it prints can reach the engine.
"""

import copy
import io
import itertools
import multiprocessing
import os
import shlex
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from multiprocessing import connection
from typing import Any, BinaryIO

import agents
from envs.core.agent import ExternalAgent
from envs.core.batch import Batch
from envs.core.errors import InputError
from envs.core.kernel.cache import NotCompiled, only_cached
from envs.core.match.agent_runner import AgentRunner
from envs.core.scenario import Scenario
from envs.core.seeds import FIRST_TRAINING_SEED
from envs.core.settings import as_name
from envs.core.wire import Client

MAX_LINE_BYTES = 2**20

_TURN_SHARE = 0.7  # of a time limit that the agent may use
# Of the time for a whole game, the agent has one share from the start, and once it is ready another
# comes turn by turn. The rest is for delays that the engine counts and this process cannot see.
_ADVANCE, _INSTALMENTS = 0.4, 0.3
_MOST_NOTICES = 10

# The agent's replies are numbered: these three, and then the turns from 1.
_COMPILING, _LOADED, _READY = -2, -1, 0


def play_game(
    scenario: Scenario,
    agent: str | os.PathLike[str],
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
    with closing(Bot(scenario, agent, name)) as bot:
        return bot.play(reader, writer, patience, started)


class Bot:
    """An agent for one game."""

    def __init__(self, scenario: Scenario, agent: str | os.PathLike[str], name: str = "contestgym") -> None:
        if scenario.game.wire is None:
            raise InputError(f"{scenario.name} has no protocol on standard input and output")
        if not name.isprintable() or not name.strip():
            raise InputError(f"a bot's name must be printable text, got {name!r}")
        self._scenario, self._wire, self._name = scenario, scenario.game.wire, name
        self._worker = _Worker(scenario, as_name(agent))

    def prepare(self) -> None:
        """Load and compile the agent while no clock runs, for all sizes and numbers of players."""
        self._worker.reply(_LOADED, None)
        hosted = self._scenario.replace(**self._wire.needs)
        batch = Batch(hosted, 1, threads=1, observe=False)
        batch.reset(FIRST_TRAINING_SEED)
        host = self._wire.host(hosted.config, 0, 0, FIRST_TRAINING_SEED)
        text = "".join([*host.openings(batch.state), host.prompt(batch.state)])
        self._worker.prepare(self._wire.client(self._scenario.config, _lines(io.BytesIO(text.encode()))))
        self._worker.reply(_READY, None)

    def play(self, reader: BinaryIO, writer: BinaryIO, patience: float, started: float | None = None) -> int:
        worker, lines, missed = self._worker, _lines(reader), 0
        # A wrong agent is refused before any input comes, except on Windows, which cannot wait for stdin.
        if os.name == "posix" and not worker.is_loaded and not connection.wait([reader], 0):  # type: ignore[list-item]
            worker.start()
            if reader not in connection.wait([reader, worker.replies]):  # type: ignore[list-item]
                worker.reply(_LOADED, None)
        try:
            client = self._wire.client(self._scenario.config, _unless_refused(lines))
        except EOFError:
            if not worker.is_loaded:
                worker.reply(_LOADED, None)
            raise InputError("the input ended before the engine's set-up message did") from None
        started = time.monotonic() if started is None else started
        limits = client.limits.scaled(patience)
        worker.prepare(client)
        self._reply(_READY, started + _TURN_SHARE * limits.setup)
        with suppress(EOFError, ConnectionError):
            _write(writer, client.hello(self._name))
            turn, heard, notices, left = 0, True, 0, _ADVANCE * limits.total
            while (message := client.read(lines)) is not None:
                turn, began = turn + 1, time.monotonic()
                worker.requests.put((turn, message, heard))
                left = left + _INSTALMENTS * limits.total / limits.turns if worker.is_ready else max(left, 0)
                answer = self._reply(turn, began + min(_TURN_SHARE * limits.turn, left))
                _write(writer, client.idle(message) if answer is None else answer)
                left -= time.monotonic() - began
                if heard != (answer is not None) and (notices := notices + 1) <= _MOST_NOTICES:
                    news = "is not ready in time, so it gives no orders" if heard else "plays"
                    last = " No more such changes are reported." if notices == _MOST_NOTICES else ""
                    print(f"From turn {turn} the agent {news}.{last}", file=sys.stderr)
                heard = answer is not None
                missed += not heard
        return missed

    def close(self) -> None:
        self._worker.close()

    def _reply(self, number: int, deadline: float) -> str | None:
        """No turn is given away to the compiler."""
        reply = self._worker.reply(number, deadline)
        if self._worker.is_compiling:
            flags = shlex.join(["--env", self._scenario.spec, "--agent", self._worker.agent, "--compile"])
            raise InputError(f"there is no time to compile the agent. First run: python -m eval.play {flags}")
        return reply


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
        self.agent = agent
        # It never blocks, however far the agent falls behind.
        self.requests: multiprocessing.Queue[Any] = multiprocessing.Queue()
        self.requests.cancel_join_thread()
        self.replies, self._theirs = multiprocessing.Pipe(duplex=False)
        args = scenario, agent, self.requests, self._theirs
        self._process = multiprocessing.Process(target=_work, args=args)
        self.is_loaded = self.is_compiling = self.is_ready = False

    def start(self) -> None:
        if self._process.pid is None:
            self._process.start()
            self._theirs.close()

    def prepare(self, client: Client) -> None:
        """Ask for `_READY`.

        Importing an agent can outlast the time to start, so an empty cache must be noticed here.
        A worker that is forked afterwards inherits what this has loaded.
        """
        try:
            with only_cached():
                copy.deepcopy(client).show(client.rehearsal(), True)
        except NotCompiled:
            self.is_compiling = True
        self.is_ready = False
        self.start()
        self.requests.put(client)

    def reply(self, number: int, deadline: float | None) -> str | None:
        """The reply with this number, or `None` at the deadline. Earlier replies are dropped."""
        self.start()
        while self.replies.poll(None if deadline is None else min(max(deadline - time.monotonic(), 0), 1e6)):
            try:
                received = self.replies.recv()
            except EOFError:
                raise ChildProcessError("the agent has crashed") from None
            if isinstance(received, InputError):
                raise received
            self.is_loaded |= received[0] >= _LOADED
            self.is_ready = received[0] >= _READY
            self.is_compiling = not self.is_ready and (self.is_compiling or received[0] == _COMPILING)
            if received[0] == number:
                return received[1]
        return None

    def close(self) -> None:
        if self._process.pid is not None:
            self._process.kill()
            self._process.join()


def _work(scenario: Scenario, agent: str, requests: Any, replies: Any) -> None:
    def compiled(job: Callable[..., Any], *args: Any) -> Any:
        with suppress(NotCompiled), only_cached():
            return job(*args)
        replies.send((_COMPILING, ""))
        return job(*args)

    os.dup2(2, 1)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # one game is too little work for torch to share out
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        if isinstance(compiled(agents.load, agent, scenario), ExternalAgent):
            raise InputError(f"{agent} is a contest bot already: give its command to the engine")
        replies.send((_LOADED, ""))
        while True:
            if not isinstance(request := requests.get(), tuple):
                client: Client = request
                pilot = compiled(_prepared, scenario.with_config(client.config), agent, client)
                replies.send((_READY, ""))
                continue
            turn, message, heard = request
            if (state := client.show(message, heard)) is None:
                replies.send((turn, client.idle(message)))
            elif requests.empty():
                rows, actions = pilot.decide(state)
                replies.send((turn, client.answer(rows.slot, actions)))
            else:
                pilot.watch(state)
    except InputError as error:
        replies.send(error)


def _prepared(scenario: Scenario, name: str, client: Client) -> AgentRunner:
    """A pilot whose code has all run once, and is therefore compiled."""
    agent, stand_in = agents.load(name, scenario), copy.deepcopy(client)
    rows, actions = AgentRunner(scenario, agent, client.player).decide(
        stand_in.show(client.rehearsal(), True)
    )
    stand_in.answer(rows.slot, actions)
    return AgentRunner(scenario, agent, client.player, client.seed)


def _end_with_parent() -> None:
    """Engines end a bot with SIGKILL, which reaches only the process that they started."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
