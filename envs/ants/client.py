"""The bot's end of the contest's protocol, which lets an agent play under the contest's engine."""

from collections.abc import Iterator
from typing import Annotated

from envs.ants import protocol
from envs.ants.config import Config
from envs.ants.listener import Listener
from envs.ants.state import State, sight
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.seeds import LAST_SEED
from envs.core.settings import between, check
from envs.core.wire import Limits

MAX_CHARACTERS = 2**21
"""The longest message that is accepted. It could list every cell of the largest map four times."""

_Milliseconds = Annotated[int, between(1, 2**63 - 1)]
_Seed = Annotated[int, between(-(2**63), 2**63 - 1)]


class Client:
    """An `envs.core.wire.Client`, which reads messages through a `Listener` and writes orders."""

    player = 0

    def __init__(self, config: Config, lines: Iterator[str]) -> None:
        self._listener = Listener(_read_through(lines, "ready"))
        self.config, told = self._listener.config, self._listener.setup
        self.seed = check("player_seed", told.get("player_seed", 0), _Seed) & LAST_SEED
        loadtime = check("loadtime", told.get("loadtime", protocol.LOADTIME), _Milliseconds)
        turntime = check("turntime", told.get("turntime", protocol.TURNTIME), _Milliseconds)
        self.limits = Limits(loadtime / 1000, turntime / 1000)

    def hello(self, name: str) -> str:
        return "go\n"

    def read(self, lines: Iterator[str]) -> list[str] | None:
        message = _read_through(lines, "go")
        return None if message[0] == "end" else message

    def idle(self, message: list[str]) -> str:
        return "go\n"

    def rehearsal(self) -> list[str]:
        return ["turn 1", "h 0 0 0", "a 0 0 0", "go"]

    def show(self, message: list[str], heard: bool) -> State:
        if not heard:
            self._listener.expect()
        return self._listener.hear(message)

    def answer(self, slots: Array, actions: Array) -> str:
        self._listener.expect(slots, actions)
        return protocol.write_orders(sight(self._listener.state), 0, 0, slots, actions)


def _read_through(lines: Iterator[str], last: str) -> list[str]:
    message, size = [next(lines).lower()], 0
    while message[-1] != last:
        if (size := size + len(message[-1]) + 1) > MAX_CHARACTERS:
            raise InputError(f"the engine sent more than {MAX_CHARACTERS >> 20} MiB without {last!r}")
        message.append(next(lines).lower())
    return message
