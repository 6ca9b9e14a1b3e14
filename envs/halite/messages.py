"""What the official engine sends to a bot, written and read."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from envs.core.errors import InputError
from envs.core.settings.decoding import decoded
from envs.halite.config import MAX_SIDE, MAX_TURNS

_MAX_NUMBER = 2**31 - 1
_MAX_PLAYERS = 16

Numbers = Sequence[int]


class Setup(NamedTuple):
    constants: dict[str, Any]
    player: int
    shipyards: Sequence[Numbers]
    """By player: x and y."""
    halite: Sequence[Numbers]
    """By y and x."""

    def text(self) -> str:
        head = [
            (len(self.shipyards), self.player),
            *((owner, *place) for owner, place in enumerate(self.shipyards)),
            (len(self.halite[0]), len(self.halite)),
        ]
        constants = json.dumps(self.constants, separators=(",", ":"), sort_keys=True)
        return f"{constants}\n{_written(head)}{_written([(*row, '') for row in self.halite])}"

    @classmethod
    def read(cls, lines: Iterator[str]) -> "Setup":
        constants = decoded(next(lines), dict[str, bool | int | float | str], "Halite's constants")
        players, player = _read(lines, "the players and the bot's id", _MAX_PLAYERS, _MAX_PLAYERS)
        shipyards = [_read(lines, "a shipyard", players, MAX_SIDE, MAX_SIDE)[1:] for _ in range(players)]
        width, height = _read(lines, "the map's size", MAX_SIDE, MAX_SIDE)
        if player >= players or not all(x < width and y < height for x, y in shipyards):
            raise InputError("the engine's players and shipyards do not fit its map")
        halite = [_read(lines, "a row of the map", *[_MAX_NUMBER] * width) for _ in range(height)]
        return cls(constants, player, shipyards, halite)


class Fleet(NamedTuple):
    bank: int
    ships: Sequence[Numbers] = ()
    """Id, x, y and cargo."""
    dropoffs: Sequence[Numbers] = ()
    """Id, x and y."""


class Update(NamedTuple):
    turn: int
    """The turn to play."""
    fleets: Sequence[Fleet]
    cells: Sequence[Numbers] = ()
    """The x, y and halite of the cells that the last turn touched."""

    def text(self) -> str:
        lines: list[Numbers] = [(self.turn,)]
        for owner, (bank, ships, dropoffs) in enumerate(self.fleets):
            lines += [(owner, len(ships), len(dropoffs), bank), *ships, *dropoffs]
        return _written([*lines, (len(self.cells),), *self.cells])

    @classmethod
    def read(cls, lines: Iterator[str], setup: Setup) -> "Update":
        place = len(setup.halite[0]) - 1, len(setup.halite) - 1
        area, fleets = len(setup.halite[0]) * len(setup.halite), [Fleet(0)] * len(setup.shipyards)
        [turn] = _read(lines, "the turn", MAX_TURNS)
        for _ in setup.shipyards:
            owner, ships, dropoffs, bank = _read(lines, "a player", len(fleets) - 1, area, area, _MAX_NUMBER)
            fleets[owner] = Fleet(
                bank,
                [_read(lines, "a ship", _MAX_NUMBER, *place, _MAX_NUMBER) for _ in range(ships)],
                [_read(lines, "a dropoff", _MAX_NUMBER, *place) for _ in range(dropoffs)],
            )
        [cells] = _read(lines, "the number of cells", area)
        return cls(turn, fleets, [_read(lines, "a cell", *place, _MAX_NUMBER) for _ in range(cells)])


def _written(lines: Sequence[Sequence[object]]) -> str:
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)


def _read(lines: Iterator[str], what: str, *most: int) -> list[int]:
    """A line of whole numbers, each from 0 to its limit."""
    line = next(lines)
    try:
        numbers = list(map(int, line.split()))
        if all(0 <= number <= limit for number, limit in zip(numbers, most, strict=True)):
            return numbers
    except ValueError:
        pass
    raise InputError(f"expected {what} from the engine, got {line[:60]!r}")
