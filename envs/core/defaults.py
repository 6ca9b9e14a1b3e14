"""Ready-made parts of the game contract for simple games. Assign those that fit in your own module."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from envs.core.game import Sight, State
from envs.core.kernel import Array, kernel
from envs.core.rows import Rows
from envs.core.stored import stored_as


def seats(config: Any) -> int:
    """Return the setting `players`."""
    return config.players


def sight(state: State) -> Sight:
    """Return the whole state, for a game in which nothing is hidden."""
    return state


def units_in(name: str) -> Callable[[Sight, Rows], Array]:
    """Return a `Game.units` that reads the sight's array `name`, indexed by game, player and perhaps slot."""

    def units(sight: Sight, rows: Rows) -> Array:
        records = getattr(sight, name)
        return records[(rows.game, rows.player, rows.slot)[: records.ndim]]

    return units


@kernel
def potential(state: State, game: int, player: int, slot: int) -> float:
    """Return 0, for a game without reward shaping."""
    return 0.0


@kernel
def player_potential(state: State, game: int, player: int) -> float:
    """Return 0, for a game without reward shaping."""
    return 0.0


# For an engine in which each player is one unit that lasts the whole game.


@kernel
def slots_needed(state: State, game: int) -> int:
    """Return 1, since each player is one unit."""
    return 1


@kernel
def slots_used(state: State, game: int, player: int) -> int:
    """Return 1, since each player is one unit."""
    return 1


@kernel
def unit_id(state: State, game: int, player: int, slot: int) -> int:
    """Return the player's seat, since each player is one unit."""
    return player


@kernel
def must_act(state: State, game: int, player: int, slot: int) -> bool:
    """Return True, for a game in which all units decide at once."""
    return True


@kernel
def mask(sight: Sight, game: int, player: int, slot: int, out: Array) -> None:
    """Mark every action as legal."""
    for action in range(len(out)):
        out[action] = True


# For a view that reads the sight alone.


@stored_as("nothing")
class NoCanvas(NamedTuple):
    nothing: Array


def new_canvas(config: Any, games: int) -> NoCanvas:
    """Return an empty canvas."""
    return NoCanvas(np.zeros((games, 0), np.uint8))


@kernel
def refresh(sight: Sight, canvas: NoCanvas, game: int, new_game: bool) -> None:
    """Do nothing, since the canvas is empty."""
