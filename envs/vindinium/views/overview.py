"""A whole Vindinium game as planes, for centralised critics."""

import numpy as np

from envs.core.kernel import Array, Compiled
from envs.vindinium.state import State
from envs.vindinium.views import board
from envs.vindinium.views.encoding import FULL

_observe = Compiled(board.observe)


def overview(state: State, game: int) -> Array:
    """Return one whole game as float32 planes of shape (17, 28, 28), with values from 0 to 1.

    This is the `board` view of player 0. The board lies in the middle, and a larger one widens the planes.

    - Planes 0, 1 and 2 mark air, taverns and neutral mines.
    - Planes 3 to 6 mark the mines of players 0 to 3.
    - Planes 7 to 10 have the life of players 0 to 3, divided by 100, at the hero's cell.
    - Planes 11 to 14 mark the spawn cells of players 0 to 3.
    - Plane 15 has each hero's gold at its cell, as a share of the richest one's, or 0 if it cannot buy beer.
    - Plane 16 is filled with the share of the moves that is left.
    """
    side = board.padded_side(int(state.games[game].stride) - 2)
    planes = np.empty((len(board.NAMES), side, side), np.uint8)
    _observe(state, None, game, 0, 0, planes.ravel())
    return planes / np.float32(FULL)
