"""The parts of the game contract that simple games have in common. Assign those that fit in your module."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from envs.core.game import Sight, State
from envs.core.kernel import Array, kernel
from envs.core.rows import Rows
from envs.core.stored import stored_as


def sight(state: State) -> Sight:
    """Nothing is hidden."""
    return state


def units_in(name: str) -> Callable[[Sight, Rows], Array]:
    """The `Game.units` of a sight whose array of this name is by game and player, and perhaps by slot."""

    def units(sight: Sight, rows: Rows) -> Array:
        records = getattr(sight, name)
        return records[(rows.game, rows.player, rows.slot)[: records.ndim]]

    return units


@kernel
def potential(state: State, game: int, player: int, slot: int) -> float:
    """Nothing is shaped."""
    return 0.0


@kernel
def player_potential(state: State, game: int, player: int) -> float:
    return 0.0


# For an engine in which each player is one unit that lasts the whole game.


@kernel
def slots_needed(state: State, game: int) -> int:
    return 1


@kernel
def slots_used(state: State, game: int, player: int) -> int:
    return 1


@kernel
def unit_id(state: State, game: int, player: int, slot: int) -> int:
    return player


@kernel
def must_act(state: State, game: int, player: int, slot: int) -> bool:
    """All units decide at once."""
    return True


@kernel
def mask(sight: Sight, game: int, player: int, slot: int, out: Array) -> None:
    """Every action is always legal."""
    for action in range(len(out)):
        out[action] = True


# For a view that reads the sight alone.


@stored_as("nothing")
class NoCanvas(NamedTuple):
    nothing: Array


def new_canvas(config: Any, games: int) -> NoCanvas:
    return NoCanvas(np.zeros((games, 0), np.uint8))


@kernel
def refresh(sight: Sight, canvas: NoCanvas, game: int, new_game: bool) -> None:
    pass
