"""A contest's protocol on standard input and output, as both of its ends see it in any game."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from envs.core.kernel import Array

NO_ANSWER = -(2**31)
"""The action of every unit of a player whose bot gave no usable answer. `order` applies the game's rule."""


class Fault(Exception):
    """A bot has lost its right to play. The message goes on from "the bot"."""


@dataclass(frozen=True)
class Failure:
    """A fault that cost a bot its seat."""

    agent: str
    game: int
    """The place in the batch."""
    seed: int
    seat: int
    turn: int
    """The turn that it was asked to play."""
    cause: str
    stderr: str


class Limits(NamedTuple):
    """A bot's time in seconds."""

    setup: float
    """For its first answer."""
    turn: float
    total: float = math.inf
    """For all answers but the first."""
    turns: int = 1
    """How many turns `total` has to last."""

    def scaled(self, factor: float) -> "Limits":
        return Limits(self.setup * factor, self.turn * factor, self.total * factor, self.turns)


class Host(Protocol):
    """The engine's end, for one player in one game of a batch. It never writes to a state."""

    limits: Limits

    def openings(self, state: Any) -> list[str]:
        """The messages before the first `prompt`. Each has an answer, which is not used."""

    def prompt(self, state: Any) -> str:
        """The message that asks for this turn's orders."""

    def ends_answer(self, line: str) -> bool: ...

    def actions(self, state: Any, lines: list[str], slots: Array) -> Array:
        """Turn an answer into an action for the unit in each of `slots`, or raise `Fault`."""

    def farewell(self, state: Any) -> str | None:
        """`None` while the bot is needed, and then the last message, which may be empty."""


class Client(Protocol):
    """The bot's end, made from the set-up message.

    One copy calls `read` and `idle`, which must be quick and so call no compiled code.
    Another, which may fall behind, calls `show` and `answer`.
    """

    config: Any
    """The scenario's config, with all that the engine has told."""
    player: int
    """The bot's seat in the states of `show`."""
    seed: int
    limits: Limits

    def hello(self, name: str) -> str:
        """The answer to the set-up message, which may be empty."""

    def read(self, lines: Iterator[str]) -> Any:
        """Take one turn's message from the lines. `None` says that the game is over."""

    def idle(self, message: Any) -> str:
        """The answer when no agent decides."""

    def rehearsal(self) -> Any:
        """A made-up first message with a unit in it, to compile an agent on."""

    def show(self, message: Any, heard: bool) -> Any:
        """Return a state whose game 0 has the player's sight, or `None` if there is nothing to decide.

        `heard` is false if the engine got `idle` for the message before, and not `answer`.
        """

    def answer(self, slots: Array, actions: Array) -> str:
        """Write the actions of the units in `slots` as orders that the engine accepts."""


@dataclass(frozen=True)
class Wire:
    """Lines come without their line ends, and raise `EOFError` when there are no more. Texts have them."""

    host: Callable[[Any, int, int, int], Host]
    """From the config, the game's place in the batch, the player and the seed."""
    client: Callable[[Any, Iterator[str]], Client]
    """From the scenario's config and the engine's lines."""
    needs: Mapping[str, Any] = field(default_factory=dict)
    """The settings without which a host cannot play the engine's part."""
