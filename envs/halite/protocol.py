"""The official engine's wire format: its names for the constants, and bots' command lines."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from envs.core.errors import InputError
from envs.halite.config import Config
from envs.halite.rules.maps import side_for_seed
from envs.halite.state import CONSTRUCT

DIRECTIONS = "nsewo"
"""The letters of a ship's first five orders."""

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


class Commands(NamedTuple):
    spawn: bool
    orders: dict[int, int]
    """By ship id, in the order sent."""

    def text(self) -> str:
        words = [
            f"c {ship}" if order == CONSTRUCT else f"m {ship} {DIRECTIONS[order]}"
            for ship, order in self.orders.items()
        ]
        return " ".join(["g"] * self.spawn + words) + "\n"


def constants_of(config: Config, seed: int) -> dict[str, Any]:
    """All that the engine tells bots and writes into replays."""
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
