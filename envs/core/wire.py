"""What the contests' protocols on standard input and output have in common.

A game's `Wire` holds both ends: a `Host` speaks as the engine, and a `Client` as a bot. Neither knows of
pipes or clocks.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from envs.core.kernel import Array

NO_ANSWER = -(2**31)
"""The action of every unit of a player whose bot gave no usable answer. `order` applies the game's rule."""


class Fault(Exception):
    """A bot has lost its right to play. The message completes a sentence that begins with "the bot"."""


@dataclass(frozen=True)
class Failure:
    """The record of a `Fault` that cost a bot its seat."""

    agent: str
    game: int
    """The game's index in the batch."""
    seed: int
    seat: int
    turn: int
    """The turn that the bot was asked to play."""
    cause: str
    stderr: str


class Limits(NamedTuple):
    """A bot's time limits in seconds."""

    setup: float
    """The limit for its first answer."""
    turn: float
    """The limit for each later answer."""
    total: float = math.inf
    """The limit for all later answers together."""
    turns: int = 1
    """How many turns `total` has to last."""

    def scaled(self, factor: float) -> "Limits":
        return Limits(self.setup * factor, self.turn * factor, self.total * factor, self.turns)


class Host(Protocol):
    """The engine's end, for one player in one game of a batch. It never writes to a state."""

    limits: Limits

    def openings(self, state: Any) -> list[str]:
        """Return the messages that come before the first `prompt`. Each has an answer, which is not used."""
        return []

    def prompt(self, state: Any) -> str:
        """Return the message that asks for this turn's orders."""

    def ends_answer(self, line: str) -> bool:
        """Return whether this line is the last of an answer. By default an answer is one line."""
        return True

    def actions(self, state: Any, lines: list[str], slots: Array) -> Array:
        """Turn an answer into an action for the unit in each of `slots`, or raise `Fault`."""

    def farewell(self, state: Any) -> str | None:
        """Return `None` while the bot is still needed, and then the last message, which may be empty."""


class Client(Protocol):
    """The bot's end, which is made from the engine's set-up message.

    Two copies of it run. One calls `read` and `idle`, which must be quick and therefore call no compiled
    code. The other, which may fall behind, calls `show` and `answer`.
    """

    config: Any
    """The scenario's config, updated with all that the engine has told."""
    player: int
    """The bot's seat in the states of `show`."""
    seed: int
    limits: Limits

    def hello(self, name: str) -> str:
        """Return the answer to the set-up message, which may be empty."""

    def read(self, lines: Iterator[str]) -> Any:
        """Read one turn's message from the lines. Return `None` when the game is over."""

    def idle(self, message: Any) -> str:
        """Return the answer for a turn in which the agent does not decide."""

    def rehearsal(self) -> Any:
        """Return a made-up first message with a unit in it, on which an agent can be compiled."""

    def show(self, message: Any, heard: bool) -> Any:
        """Return a state whose game 0 has the player's sight, or `None` if there is nothing to decide.

        `heard` is false if the engine got `idle` for the message before, and not `answer`.
        """

    def answer(self, slots: Array, actions: Array) -> str:
        """Write the actions of the units in `slots` as orders that the engine accepts."""


@dataclass(frozen=True)
class Wire:
    """Both ends of a contest's protocol.

    Lines are passed without their line ends, and their iterator raises `EOFError` when there are no more.
    Whole messages and answers include their line ends.
    """

    host: Callable[[Any, int, int, int], Host]
    """Makes a `Host` from the config, the game's index in the batch, the player and the seed."""
    client: Callable[[Any, Iterator[str]], Client]
    """Makes a `Client` from the scenario's config and the engine's lines."""
    needs: Mapping[str, Any] = field(default_factory=dict)
    """The settings that the game must have for a `Host` to act as the contest's engine."""
