"""A whole Halite game as planes, for centralised critics."""

import numpy as np

from envs.core.kernel import Array
from envs.halite.state import State, afloat

HALITE, PROGRESS, FIRST_PLAYER = range(3)
SHIPS, CARGO, STRUCTURES, BANK = OWN_PLANES = range(4)

_BANK_IN_HOLDS = 100


def overview(state: State, game: int) -> Array:
    """Return one whole game as float32 planes of shape (2 + 4 * players, height, width).

    The first two planes are shared:

    - 0: the halite of each cell, divided by `max_cargo`.
    - 1: everywhere, the turns played divided by the turn limit.

    Player p then has four planes, from plane `2 + 4 * p` on:

    - Ships: 1 on each of its ships.
    - Cargo: on each of its ships, the cargo divided by `max_cargo`.
    - Structures: 1 on its shipyard and its dropoffs.
    - Bank: everywhere, its bank divided by `100 * max_cargo`.
    """
    rules, cells, players = state.rules[game], state.cells[game], state.players[game]
    out = np.zeros((FIRST_PLAYER + len(players) * len(OWN_PLANES), *cells.shape), np.float32)
    out[HALITE] = cells["halite"] / rules.max_cargo
    out[PROGRESS] = state.games[game].turn / rules.turn_limit
    for owner, own in enumerate(np.split(out[FIRST_PLAYER:], len(players))):
        ships = afloat(state, game, owner)
        own[SHIPS, ships["y"], ships["x"]] = 1
        own[CARGO, ships["y"], ships["x"]] = ships["cargo"] / rules.max_cargo
        own[STRUCTURES] = cells["owner"] == owner
        own[BANK] = players[owner].bank / (_BANK_IN_HOLDS * rules.max_cargo)
    return out
