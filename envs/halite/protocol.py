"""The messages between the official engine and a bot.

The engine sends one `Setup`, and then an `Update` before each turn. The bot answers each update with a line
of `Commands`. Each message's `text` writes it.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from envs.core.errors import InputError
from envs.core.settings.decoding import decoded
from envs.core.wire import Limits
from envs.halite.config import MAX_SIDE, MAX_TURNS, Config
from envs.halite.rules.maps import side_for_seed
from envs.halite.state import CONSTRUCT

LIMITS = Limits(setup=30.0, turn=2.0)
"""The seconds that the official engine gives a bot to start, and for each turn."""

DIRECTIONS = "nsewo"
"""The letters for north, south, east, west and stay."""

CONSTANTS = {
    "MAX_TURNS": "turns",
    "MAX_ENERGY": "max_cargo",
    "MOVE_COST_RATIO": "move_cost_ratio",
    "EXTRACT_RATIO": "extract_ratio",
    "MIN_CELL_PRODUCTION": "min_peak",
    "MAX_CELL_PRODUCTION": "max_peak",
    "PERSISTENCE": "persistence",
    "FACTOR_EXP_1": "noise_power",
    "FACTOR_EXP_2": "field_power",
    "INITIAL_ENERGY": "starting_bank",
    "NEW_ENTITY_ENERGY_COST": "ship_cost",
    "DROPOFF_COST": "dropoff_cost",
    "INSPIRATION_ENABLED": "inspiration",
    "INSPIRATION_RADIUS": "inspiration_radius",
    "INSPIRATION_SHIP_COUNT": "inspiration_ships",
    "INSPIRED_BONUS_MULTIPLIER": "inspired_bonus",
    "INSPIRED_MOVE_COST_RATIO": "inspired_move_cost_ratio",
    "INSPIRED_EXTRACT_RATIO": "inspired_extract_ratio",
}
"""The field of `Config` for each of the engine's constants."""

_FIXED_CONSTANTS = {
    "CAPTURE_ENABLED": False,
    "CAPTURE_RADIUS": 3,
    "SHIPS_ABOVE_FOR_CAPTURE": 3,
    "DROPOFF_PENALTY_RATIO": 4,
    "MAX_PLAYERS": 16,
    "MIN_TURN_THRESHOLD": 32,
    "MAX_TURN_THRESHOLD": 64,
    "STRICT_ERRORS": False,
}

_COMMAND = re.compile(
    rf"\s*(?:(?P<spawn>g)|m\s*(?P<mover>[+-]?\d+)\s*(?P<way>[{DIRECTIONS}])|c\s*(?P<builder>[+-]?\d+)"
    r"|c.*|\Z)",  # the engine drops a `c` without a number, and the rest of the line with it
    re.ASCII | re.DOTALL,
)
_MAX_ID_DIGITS = 100
_MAX_NUMBER = 2**31 - 1
_MAX_PLAYERS = 16

Numbers = Sequence[int]


class Setup(NamedTuple):
    """The engine's first message."""

    constants: dict[str, Any]
    """The settings of the game, under the engine's names."""
    player: int
    """The player that the bot controls."""
    shipyards: Sequence[Numbers]
    """The x and y of each player's shipyard."""
    halite: Sequence[Numbers]
    """The halite of each cell, by row and column."""

    def text(self) -> str:
        head = [
            (len(self.shipyards), self.player),
            *((owner, x, y) for owner, (x, y) in enumerate(self.shipyards)),
            (len(self.halite[0]), len(self.halite)),
        ]
        constants = json.dumps(self.constants, separators=(",", ":"), sort_keys=True)
        return f"{constants}\n{_join(head)}{_join([(*row, '') for row in self.halite])}"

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
    """One player's part of an `Update`."""

    bank: int
    """The halite that the player can spend."""
    ships: Sequence[Numbers] = ()
    """The id, x, y and cargo of each ship."""
    dropoffs: Sequence[Numbers] = ()
    """The id, x and y of each dropoff."""


class Update(NamedTuple):
    """The engine's message before each turn."""

    turn: int
    """The turn to play, counting from 1."""
    fleets: Sequence[Fleet]
    """Each player's bank, ships and dropoffs."""
    cells: Sequence[Numbers] = ()
    """The x, y and halite of the cells that the last turn touched."""

    def text(self) -> str:
        lines: list[Numbers] = [(self.turn,)]
        for owner, (bank, ships, dropoffs) in enumerate(self.fleets):
            lines += [(owner, len(ships), len(dropoffs), bank), *ships, *dropoffs]
        return _join([*lines, (len(self.cells),), *self.cells])

    @classmethod
    def read(cls, lines: Iterator[str], setup: Setup) -> "Update":
        corner = len(setup.halite[0]) - 1, len(setup.halite) - 1
        area, fleets = len(setup.halite[0]) * len(setup.halite), [Fleet(0)] * len(setup.shipyards)
        [turn] = _read(lines, "the turn", MAX_TURNS)
        for _ in setup.shipyards:
            owner, ships, dropoffs, bank = _read(lines, "a player", len(fleets) - 1, area, area, _MAX_NUMBER)
            fleets[owner] = Fleet(
                bank,
                [_read(lines, "a ship", _MAX_NUMBER, *corner, _MAX_NUMBER) for _ in range(ships)],
                [_read(lines, "a dropoff", _MAX_NUMBER, *corner) for _ in range(dropoffs)],
            )
        [cells] = _read(lines, "the number of cells", area)
        return cls(turn, fleets, [_read(lines, "a cell", *corner, _MAX_NUMBER) for _ in range(cells)])


class Commands(NamedTuple):
    """A bot's answer for one turn."""

    spawn: bool
    """Whether it orders a new ship."""
    orders: dict[int, int]
    """The action of each ship that gets one, by the ship's id and in the order in which they were sent."""

    def text(self) -> str:
        words = [
            f"c {ship}" if order == CONSTRUCT else f"m {ship} {DIRECTIONS[order]}"
            for ship, order in self.orders.items()
        ]
        return " ".join(["g"] * self.spawn + words) + "\n"


def constants_of(config: Config, seed: int) -> dict[str, Any]:
    """Return the constants that the official engine sends to bots and writes into replays."""
    own, side = {name: getattr(config, field) for name, field in CONSTANTS.items()}, side_for_seed(seed)
    turns = {"MIN_TURNS": config.turns or 400, "MAX_TURNS": config.turn_limit}
    return _FIXED_CONSTANTS | own | turns | {"DEFAULT_MAP_WIDTH": side, "DEFAULT_MAP_HEIGHT": side}


def settings_from_constants(constants: Mapping[str, Any]) -> dict[str, Any]:
    """Translate the engine's constants into fields of `Config`."""
    for switch in ("CAPTURE_ENABLED", "STRICT_ERRORS"):
        if constants.get(switch):
            raise InputError(f"games with {switch} are not supported: the contest had it off")
    return {field: constants[name] for name, field in CONSTANTS.items() if name in constants}


def parse_commands(line: str) -> Commands | None:
    """Read a bot's answer. Returns `None` for a fault: unreadable text, or one order given twice."""
    spawn, orders, position = False, {}, 0
    while match := _COMMAND.match(line, position):
        position = match.end()
        if number := match["mover"] or match["builder"]:
            if len(number) > _MAX_ID_DIGITS or int(number) in orders:
                return None
            orders[int(number)] = DIRECTIONS.index(match["way"]) if match["way"] else CONSTRUCT
        elif not match["spawn"]:
            return Commands(spawn, orders)
        elif spawn:
            return None
        else:
            spawn = True
    return None


def _join(lines: Sequence[Sequence[object]]) -> str:
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)


def _read(lines: Iterator[str], what: str, *limits: int) -> list[int]:
    """Read a line of whole numbers, each from 0 to its limit. `what` names the line in the error."""
    line = next(lines)
    try:
        numbers = list(map(int, line.split()))
        if all(0 <= number <= limit for number, limit in zip(numbers, limits, strict=True)):
            return numbers
    except ValueError:
        pass
    raise InputError(f"expected {what} from the engine, got {line[:60]!r}")
