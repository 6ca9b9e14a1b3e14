"""A whole Vindinium game as planes, for centralised critics."""

import numpy as np

from envs.core.kernel import Array, Compiled
from envs.vindinium.state import State
from envs.vindinium.views import board
from envs.vindinium.views.encoding import FULL


def overview(state: State, game: int) -> Array:
    """The view of hero 1, from 0 to 1."""
    side = board.padded_side(int(state.games[game].stride) - 2)
    planes = np.empty((len(board.NAMES), side, side), np.uint8)
    _write_for_hero_one(state, game, planes.ravel())
    return planes / np.float32(FULL)


@Compiled
def _write_for_hero_one(state: State, game: int, out: Array) -> None:
    board.write_planes(state, game, 0, out)
