"""The contents of a position of Agario. `envs.core.game.Contents` describes each function."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from envs.agario import position
from envs.agario.config import CONTEST_RANGES, MAX_FOOD, MAX_FRAGMENTS, MAX_TICKS, SET, Config, food_to_come
from envs.agario.state import OBJECTS_PER_SLOT, State, lists, new_state
from envs.core.errors import InputError, naming
from envs.core.kernel import Array
from envs.core.kernel.arrays import copy_into
from envs.core.position.contents import Bounds, number, numbers, table
from envs.core.settings import build

MAX_MASS, MAX_SPEED, MAX_SCORE, MAX_OBJECTS = 1e6, 1e4, 1_000_000_000, 10_000

_FIELDS = {
    "fragments": ["owner", "x", "y", "mass", "speed", "angle", "timer", "flying"],
    "ejections": ["owner", "x", "y", "speed", "angle"],
    "viruses": ["x", "y", "mass", "speed", "angle"],
    "food": ["x", "y"],
}


def read(state: State) -> dict[str, Any]:
    tables = zip(_FIELDS.items(), lists(state, 0), strict=True)
    return {
        "tick": int(state.games[0].tick),
        "constants": {name: state.rules[name].item() for name in CONTEST_RANGES},
        "scores": state.players["score"][0].tolist(),
    } | {name: records[fields].tolist() for (name, fields), records in tables}


def write(config: Config, state: State, contents: Mapping[str, Any], given: Collection[str]) -> State:
    tick = number("tick", contents["tick"], 0, config.ticks - 1)
    fragments, ejections, viruses, food = _tables(config, contents)
    room = state.food.shape[1]
    room = room - food_to_come(config.ticks) + food_to_come(tick) if room < MAX_FOOD + SET else MAX_FOOD
    if len(food) > room:
        raise InputError(f"tick {tick} has room for {room} food, got {len(food)}: a later tick has more")
    ids = iter(range(1, 1 + len(ejections) + len(viruses) + len(food)))
    written = position.Position(
        fragments=[
            (
                owner + 1,
                _number(fragments, index),
                x,
                y,
                mass,
                2 * math.sqrt(mass),
                speed,
                angle,
                flying,
                timer,
            )
            for index, (owner, x, y, mass, speed, angle, timer, flying) in enumerate(fragments.tolist())
        ],
        ejections=[(next(ids), owner + 1, *rest) for owner, *rest in ejections.tolist()],
        viruses=[(next(ids), *virus, 0.0) for virus in viruses.tolist()],
        food=[(next(ids), *place) for place in food.tolist()],
        scores=numbers("scores", contents["scores"], (config.players,), 0, MAX_SCORE).tolist(),
        tick=tick,
    )
    for name, value in _constants(config, contents["constants"]).items():
        state.rules[name] = value
    slots = max(len(ejections), len(viruses), state.viruses.shape[1] - 1) // OBJECTS_PER_SLOT + 1
    return written.state(config, reuse=copy_into(new_state(config, 1, slots), state))


def _tables(config: Config, contents: Mapping[str, Any]) -> list[Array]:
    player = {"player": (0, config.players - 1)}
    place = {"x": (0.0, float(config.width)), "y": (0.0, float(config.height))}
    loose: dict[str, Bounds] = {name: (-high, 2 * high) for name, (_, high) in place.items()}
    mass, motion = {"mass": (1.0, MAX_MASS)}, {"speed": (0.0, MAX_SPEED), "angle": (-1e3, 1e3)}
    flight = {"timer": (0, MAX_TICKS), "flying": (0, 1)}
    kinds = {
        "fragments": (player | place | mass | motion | flight, MAX_FRAGMENTS * config.players, 4),
        "ejections": (player | loose | motion, MAX_OBJECTS, 2),
        "viruses": (loose | mass | motion, MAX_OBJECTS, 2),
        "food": (place, MAX_FOOD, 0),
    }
    return [table(name, contents[name], *kind, dtype=np.float64) for name, kind in kinds.items()]


def _number(fragments: Array, index: int) -> int:
    """A player's only fragment has the number 0, and several count from 1."""
    is_sibling = fragments[:, 0] == fragments[index, 0]
    return int(is_sibling[: index + 1].sum()) if is_sibling.sum() > 1 else 0


def _constants(config: Config, given: Any) -> dict[str, float]:
    if not isinstance(given, Mapping) or not given.keys() <= CONTEST_RANGES.keys() or None in given.values():
        raise InputError(f"constants must be a dict with numbers for some of {', '.join(CONTEST_RANGES)}")
    with naming("constants"):
        checked = build(Config, {"width": config.width, "height": config.height, "virus_radius": 1, **given})
    return {name: getattr(checked, name) for name in given}
