"""`exec:COMMAND`: an unmodified contest bot as an agent."""

import re
import secrets
import sys
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Annotated, Any

import numpy as np

from agents.external import descriptors
from agents.external.links import DESCRIPTORS, BotLink, BotProcess
from envs.core.errors import InputError
from envs.core.game import Sight, State
from envs.core.kernel import Array
from envs.core.process.threads import available_cores
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from envs.core.settings import between, build, parse_spec
from envs.core.wire import NO_ANSWER, Failure, Fault, Host

MAX_BOTS = 256
"""The most bots that one agent runs at once."""
MAX_KEPT_STDERRS = 1000
"""The number of faults whose stderr is kept."""

_NAME = re.compile(r"\s*exec:(?:(?P<settings>[a-z_]+=[^\s:]*):)?(?P<command>.*)", re.DOTALL)


@dataclass(frozen=True)
class BotSettings:
    """The settings in `exec:key=value,key=value:COMMAND`."""

    patience: Annotated[float, between(0.001, 1_000_000)] = 1.0
    """The factor on the contest's time limits. The bot is still told the contest's."""
    games: Annotated[int, between(1, MAX_BOTS)] | None = None
    """How many games an evaluation plays at once, and how many bots think at once; by default one a core."""


def _room_for(bots: int) -> int:
    """Raise the limit on open files for so many more bots if possible, and return how many fit."""
    return descriptors.spare(bots * DESCRIPTORS) // DESCRIPTORS


class _Seat:
    """One bot in one game."""

    def __init__(self, host: Host, connect: Callable[[], BotLink], patience: float) -> None:
        self.host, self._connect, self._patience = host, connect, patience
        self.link: BotLink | None = None
        self.is_open = True
        self.turn = -1
        """The game's turn when the bot was last asked."""
        self.actions: Array = np.zeros(0, np.int64)
        self.cpu_time = 0.0, 0
        """Once the seat is closed: the bot's CPU seconds after its first turn, and those turns' number."""
        self._spent: float | None = None
        self._answers = 0
        self._cpu_at_start: float | None = None

    def decide(self, state: State, slots: Array) -> Fault | None:
        """Ask the bot and set `actions`, one for each slot. A fault closes the seat and is returned."""
        self.actions = np.full(len(slots), NO_ANSWER)
        if not self.is_open:
            return None
        try:
            if self.link is None:
                self.link = self._connect()
                for message in self.host.openings(state):
                    self._ask(self.link, message)
            self.actions = self.host.actions(state, self._ask(self.link, self.host.prompt(state)), slots)
        except Fault as fault:
            self.close()
            return fault
        if not self._answers:
            self._cpu_at_start = self.link.cpu_seconds()
        self._answers += 1
        return None

    def close(self, farewell: str = "") -> None:
        if self.link and self.is_open:
            if self._cpu_at_start is not None and (used := self.link.cpu_seconds()) is not None:
                self.cpu_time = max(used - self._cpu_at_start, 0.0), self._answers - 1
            self.link.close(farewell)
        self.is_open = False

    def _ask(self, link: BotLink, message: str) -> list[str]:
        setup, turn, total, _ = self.host.limits.scaled(self._patience)
        began = time.monotonic()
        lines = link.ask(message, self.host.ends_answer, setup if self._spent is None else turn)
        self._spent = 0.0 if self._spent is None else self._spent + time.monotonic() - began
        if self._spent > total:
            raise Fault(f"used up its {total:.3g} s for the whole game")
        return lines


class ContestBot:
    """An `envs.core.agent.ExternalAgent` that talks to one bot for each seat of each game that it plays.

    A bot that crashes, is late or breaks the protocol gives `NO_ANSWER`, and gets the game's own penalty.

    Args:
        scenario: The scenario, whose game must have a `wire`.
        name: The name that messages show.
        connect: Starts a bot, or returns the link to one that is connected.
        **settings: Values for the fields of `BotSettings`.
    """

    tells_seed = True
    """Whether a protocol that gives the bot a seed gives it the game's own, from which the map follows."""

    def __init__(
        self, scenario: Scenario, name: str, connect: Callable[[], BotLink], **settings: Any
    ) -> None:
        if scenario.game.wire is None:
            raise InputError(f"{scenario.name} has no protocol on standard input and output for {name!r}")
        for key, value in scenario.game.wire.needs.items():
            if getattr(scenario.config, key) != value:
                raise InputError(
                    f"a contest bot needs the setting {key}={value}, as in {scenario.name}:{key}={value}"
                )
        self.scenario, self.name, self._connect = scenario, name, connect
        self.settings = build(BotSettings, settings)
        self.cpu_times: dict[tuple[int, int], tuple[float, int]] = {}
        """By game and player, for games that have ended: the bot's CPU seconds, and the turns they cover."""
        self._new_host = scenario.game.wire.host
        self._seats: dict[tuple[int, int], _Seat] = {}
        self._failures: list[Failure] = []
        self._faults_so_far = 0
        self._state: State = None
        self._sight: Sight = None

    @classmethod
    def from_name(cls, scenario: Scenario, name: str) -> "ContestBot":
        """Make the agent named `exec:COMMAND` or `exec:key=value,key=value:COMMAND`."""
        parts = _NAME.fullmatch(name)
        if not parts or not parts["command"].strip() or "\0" in name:
            raise InputError(f"expected exec:COMMAND, got {name!r}")
        _, settings = parse_spec(f"exec:{parts['settings'] or ''}")
        build(BotSettings, settings)
        return cls(scenario, name, partial(BotProcess, parts["command"]), **settings)

    @property
    def options(self) -> Mapping[str, Any]:
        return {}

    @property
    def games(self) -> int:
        """How many games an evaluation should play at once, with room for a bot in every seat."""
        seats = self.scenario.seats
        return max(1, _room_for(min(self._max_concurrent * seats, MAX_BOTS)) // seats)

    @property
    def _max_concurrent(self) -> int:
        return self.settings.games or available_cores(MAX_BOTS)

    def start(self, games: int) -> None:
        if games > MAX_BOTS:
            raise InputError(f"{games:,} games at once are too many for {self.name}: the limit is {MAX_BOTS}")
        self.close()
        self.cpu_times.clear()

    def close(self) -> None:
        while self._seats:
            self._seats.popitem()[1].close()

    def follow(self, state: State, sight: Sight, seeds: Array, ended: Collection[int]) -> None:
        self._state, self._sight, self._seeds = state, sight, seeds
        for (game, player), seat in list(self._seats.items()):
            if seat.is_open and (farewell := seat.host.farewell(state)) is not None:
                seat.close(farewell)
            if game in ended:
                self._seats.pop((game, player)).close()
                self.cpu_times[game, player] = seat.cpu_time

    def act(self, sight: Sight, rows: Rows) -> Array:
        if sight is not self._sight:
            raise InputError(f"{self.name} can only play in a batch that has invited it: see Batch.invite")
        starts = np.flatnonzero(np.diff(rows.game, prepend=-1) | np.diff(rows.player, prepend=-1))
        seats, asked = [], {}
        for start, end in pairwise([*starts, len(rows)]):
            game, player = int(rows.game[start]), int(rows.player[start])
            seats.append(seat := self._seat(game, player))
            # A game that waits shows the same rows again.
            if (turn := int(self.scenario.engine.turns(self._state, game))) != seat.turn:
                seat.turn, asked[game, player] = turn, partial(seat.decide, self._state, rows.slot[start:end])
        self._check_room(sum(seat.is_open and seat.link is None for seat in seats))
        for (game, player), fault in zip(asked, self._run(list(asked.values())), strict=True):
            if fault:
                self._record_fault(game, player, fault)
        return self._joined([seat.actions for seat in seats])

    def take_faults(self) -> list[Failure]:
        failures, self._failures = self._failures, []
        return failures

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the running bots, so that a copy starts its own."""
        return vars(self) | {"_seats": {}, "_state": None, "_sight": None}

    def _seat(self, game: int, player: int) -> _Seat:
        if (game, player) not in self._seats:
            if len(self._seats) == MAX_BOTS:
                raise InputError(f"{self.name} may run {MAX_BOTS} times at once: play fewer games together")
            seed = int(self._seeds[game]) if self.tells_seed else secrets.randbits(31)
            host = self._new_host(self.scenario.config, game, player, seed)
            self._seats[game, player] = _Seat(host, self._connect, self.settings.patience)
        return self._seats[game, player]

    def _check_room(self, new: int) -> None:
        """Refuse more new bots than there are file descriptors for. A single game is always tried."""
        if new > self.scenario.seats and (room := _room_for(new)) < new:
            raise InputError(
                f"there are too few file descriptors for {new} bots, with room for {room}: "
                "play fewer games together, or raise `ulimit -n`"
            )

    def _run(self, jobs: Sequence[Callable[[], Fault | None]]) -> list[Fault | None]:
        """Run the jobs, by default on one thread for each core, so that no bot loses time to another."""
        if min(self._max_concurrent, len(jobs)) < 2:
            return [job() for job in jobs]
        with ThreadPoolExecutor(self._max_concurrent) as pool:
            try:
                return [future.result() for future in [pool.submit(job) for job in jobs]]
            except BaseException:  # on Ctrl-C the threads must not wait out their bots' time
                pool.shutdown(wait=False, cancel_futures=True)
                for seat in self._seats.values():
                    if isinstance(seat.link, BotProcess):
                        seat.link.kill()
                raise

    def _joined(self, parts: list[Array]) -> Array:
        """Concatenate the seats' actions. Beside continuous ones, `NO_ANSWER` fills its whole row."""
        if any(part.ndim == 2 for part in parts):
            controls = len(self.scenario.game.controls)
            parts = [np.broadcast_to(part.reshape(len(part), -1), (len(part), controls)) for part in parts]
        return np.concatenate(parts) if parts else np.zeros(0, np.int64)

    def _record_fault(self, game: int, player: int, fault: Fault) -> None:
        seat = self._seats[game, player]
        self._faults_so_far += 1
        stderr = seat.link.stderr if seat.link and self._faults_so_far <= MAX_KEPT_STDERRS else ""
        failure = Failure(self.name, game, int(self._seeds[game]), player, seat.turn + 1, str(fault), stderr)
        self._failures.append(failure)
        if self._faults_so_far == 1:
            last_words = "".join(
                f"; its last words: {line[:200]!r}" for line in stderr.strip().splitlines()[-1:]
            )
            where = f"seed {failure.seed}, turn {failure.turn}"
            print(f"warning: {self.name} {fault} ({where}){last_words}", file=sys.stderr)
