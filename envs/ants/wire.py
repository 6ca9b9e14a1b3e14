"""Both ends of the contest's protocol, as an `envs.core.wire.Wire`."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from envs.ants import protocol
from envs.ants.config import Config
from envs.ants.listener import Listener
from envs.ants.state import SURVIVED, UNDER_WAY, State, sight
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.seeds import LAST_SEED
from envs.core.settings import between, check
from envs.core.wire import Limits, Wire

MAX_CHARACTERS = 2**21
"""Of one message. That is enough to list every cell of the largest map four times."""

_Milliseconds = Annotated[int, between(1, 2**63 - 1)]
_Seed = Annotated[int, between(-(2**63), 2**63 - 1)]


class Host:
    limits = Limits(protocol.LOADTIME / 1000, protocol.TURNTIME / 1000)

    def __init__(self, config: Config, game: int, player: int, seed: int) -> None:
        self._config, self._game, self._player, self._seed = config, game, player, seed
        self._narrator = protocol.Narrator(game, player)

    def openings(self, state: State) -> list[str]:
        return [protocol.setup_message(self._config, self._seed)]

    def prompt(self, state: State) -> str:
        return self._narrator.turn(state)

    def ends_answer(self, line: str) -> bool:
        return line.strip().lower() == "go"

    def actions(self, state: State, lines: list[str], slots: Array) -> Array:
        """As in the finals, an invalid line costs nothing."""
        return protocol.read_orders(sight(state), self._game, self._player, lines[:-1]).actions[slots]

    def farewell(self, state: State) -> str | None:
        is_in = state.players["status"][self._game, self._player] == SURVIVED
        return None if is_in and state.games["reason"][self._game] == UNDER_WAY else self._narrator.end(state)


class Client:
    player = 0

    def __init__(self, config: Config, lines: Iterator[str]) -> None:
        setup = _through(lines, "ready")
        self._listener = Listener(setup)
        self.config = self._listener.config
        told = {words[0]: words[1] for line in setup if len(words := line.split()) == 2}
        self.seed = check("player_seed", told.get("player_seed", 0), _Seed) & LAST_SEED
        usual = {"loadtime": protocol.LOADTIME, "turntime": protocol.TURNTIME}
        self.limits = Limits(
            *(check(key, told.get(key, ms), _Milliseconds) / 1000 for key, ms in usual.items())
        )

    def hello(self, name: str) -> str:
        return "go\n"

    def read(self, lines: Iterator[str]) -> list[str] | None:
        message = _through(lines, "go")
        return None if message[0] == "end" else message

    def idle(self, message: list[str]) -> str:
        return "go\n"

    def rehearsal(self) -> list[str]:
        return ["turn 1", "h 0 0 0", "a 0 0 0", "go"]

    def show(self, message: list[str], heard: bool) -> State:
        if not heard:
            self._listener.expect(np.zeros(0, np.int64), np.zeros(0, np.int64))
        return self._listener.hear(message)

    def answer(self, slots: Array, actions: Array) -> str:
        self._listener.expect(slots, actions)
        return protocol.write_orders(sight(self._listener.state), 0, 0, slots, actions)


def _through(lines: Iterator[str], last: str) -> list[str]:
    message, size = [next(lines).lower()], 0
    while message[-1] != last:
        if (size := size + len(message[-1]) + 1) > MAX_CHARACTERS:
            raise InputError(f"the engine sent more than {MAX_CHARACTERS >> 20} MiB without {last!r}")
        message.append(next(lines).lower())
    return message


WIRE = Wire(Host, Client)
