"""Staged games on tiny maps. A picture is padded with land, and row 16 keeps every player in the game."""

import numpy as np

from envs.ants import bits
from envs.ants.config import GivenConfig
from envs.ants.fixed_map import FixedMap
from envs.ants.referee import Referee
from envs.ants.state import ALIVE, FOOD

SIDE = 24


def staged(*picture, players=2, **settings):
    rows = [row.ljust(SIDE, ".") for row in (*picture, *[""] * (SIDE - len(picture)))]
    rows[16] = "".join(chr(ord("A") + player).ljust(SIDE // players, ".") for player in range(players))
    return Referee(GivenConfig(staged=True, food=False, given=FixedMap(tuple(rows), players), **settings))


def ants(referee, player):
    """The cells of a player's ants in the picture."""
    own = referee.state.ants[0, player]
    return sorted(cell for cell in own[own["status"] == ALIVE][["y", "x"]].tolist() if cell[0] != 16)


def food(state, game=0):
    return np.argwhere(bits.unpacked(state.boards[game, FOOD], state.cells.shape[2])).tolist()


def map_text(rows, players=2):
    return (
        "\n".join(
            [f"rows {len(rows)}", f"cols {len(rows[0])}", f"players {players}", *(f"m {row}" for row in rows)]
        )
        + "\n"
    )
