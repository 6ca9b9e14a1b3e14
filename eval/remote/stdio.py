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
from contextlib import suppress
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
# Where a whole game has a time limit, the agent gets one share of it at the start, and another turn by turn
# once it is ready. The rest covers delays that the engine counts and this process cannot see.
_INITIAL_SHARE, _GRADUAL_SHARE = 0.4, 0.3
_MAX_NOTICES = 10

# The worker's replies are numbered: first come these three, and then the turns from 1.
_COMPILING, _LOADED, _READY = -2, -1, 0


class Bot:
    """One of our agents as a contest bot, for one game. Close it to end the agent's process.

    Args:
        scenario: The scenario that the agent was made for. The engine's set-up message gives the map's size.
        agent: The agent's name, as `agents.load` takes it.
        name: What the bot calls itself.
    """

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

    def play_game(
        self, reader: BinaryIO, writer: BinaryIO, patience: float = 1.0, started: float | None = None
    ) -> int:
        """Play until the game is over. In a turn where the agent is late, the bot gives no orders.

        Args:
            reader: The engine's messages. It needs a file descriptor.
            writer: Takes the answers.
            patience: The factor on the contest's time limits.
            started: The `time.monotonic()` when the engine's clock started, if before its set-up message.

        Returns:
            The number of turns that were missed.
        """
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
        allowance = _GRADUAL_SHARE * limits.total / limits.turns
        worker.prepare(client)
        self._reply(_READY, started + _TURN_SHARE * limits.setup)
        with suppress(EOFError, ConnectionError):
            _write(writer, client.hello(self._name))
            turn, in_time, notices, left = 0, True, 0, _INITIAL_SHARE * limits.total
            while (message := client.read(lines)) is not None:
                turn, began = turn + 1, time.monotonic()
                worker.requests.put((turn, message, in_time))
                left = left + allowance if worker.is_ready else max(left, 0)
                answer = self._reply(turn, began + min(_TURN_SHARE * limits.turn, left))
                _write(writer, client.idle(message) if answer is None else answer)
                left -= time.monotonic() - began
                if in_time != (answer is not None) and (notices := notices + 1) <= _MAX_NOTICES:
                    news = "is not ready in time, so it gives no orders" if in_time else "plays"
                    last = " No more such changes are reported." if notices == _MAX_NOTICES else ""
                    print(f"From turn {turn} the agent {news}.{last}", file=sys.stderr)
                in_time = answer is not None
                missed += not in_time
        return missed

    def close(self) -> None:
        self._worker.close()

    def _reply(self, number: int, deadline: float) -> str | None:
        """Wait for a reply, but give up the game if the agent is still compiling at the deadline."""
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
    """Raise if a server that has no room sends a comment in place of its set-up message."""
    if (first := next(lines)).startswith("# Too many"):
        raise InputError(f"the server says {first[2:200]!r}")
    return itertools.chain([first], lines)


def _write(writer: BinaryIO, text: str) -> None:
    writer.write(text.encode())
    writer.flush()


class _Worker:
    """The handle on the agent's process, which runs `_work`."""

    def __init__(self, scenario: Scenario, agent: str) -> None:
        self.agent = agent
        # It never blocks, however far the agent falls behind.
        self.requests: multiprocessing.Queue[Any] = multiprocessing.Queue()
        self.requests.cancel_join_thread()
        self.replies, self._worker_end = multiprocessing.Pipe(duplex=False)
        args = scenario, agent, self.requests, self._worker_end
        self._process = multiprocessing.Process(target=_work, args=args)
        self.is_loaded = self.is_compiling = self.is_ready = False

    def start(self) -> None:
        if self._process.pid is None:
            self._process.start()
            self._worker_end.close()

    def prepare(self, client: Client) -> None:
        """Ask the agent to get ready for this client's game. It replies with `_READY`.

        Importing an agent can take longer than the engine waits, so an empty kernel cache is noticed here.
        A worker that is forked afterwards inherits the kernels that this has loaded.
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
        """Return the reply with this number, or `None` at the deadline. Earlier replies are dropped."""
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
    """The agent's process. A request is a `Client` to get ready for, or a turn to answer."""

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
                runner = compiled(_warm_runner, scenario.with_config(client.config), agent, client)
                replies.send((_READY, ""))
                continue
            turn, message, in_time = request
            if (state := client.show(message, in_time)) is None:
                replies.send((turn, client.idle(message)))
            elif requests.empty():
                rows, actions = runner.decide(state)
                replies.send((turn, client.answer(rows.slot, actions)))
            else:
                runner.watch(state)
    except InputError as error:
        replies.send(error)


def _warm_runner(scenario: Scenario, name: str, client: Client) -> AgentRunner:
    """Return a runner whose code has all run once on a made-up turn, and is therefore compiled."""
    agent, stand_in = agents.load(name, scenario), copy.deepcopy(client)
    trial = AgentRunner(scenario, agent, client.player)
    rows, actions = trial.decide(stand_in.show(client.rehearsal(), True))
    stand_in.answer(rows.slot, actions)
    return AgentRunner(scenario, agent, client.player, client.seed)


def _end_with_parent() -> None:
    """Exit when the parent does. An engine's SIGKILL reaches only the process that it started."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
