"""A whole Halite game as planes, for centralised critics."""

import numpy as np

from envs.core.kernel import Array
from envs.halite.state import AFLOAT, State

HALITE, PROGRESS, FIRST_PLAYER = range(3)
SHIPS, CARGO, STRUCTURES, BANK = OWN_PLANES = range(4)

_BANK_IN_HOLDS = 100


def overview(state: State, game: int) -> Array:
    """Halite and the share of turns played, then each player's ships, cargo, structures and bank.

    Halite and cargo count in full holds, and banks in hundreds of them.
    """
    rules, cells, players = state.rules[game], state.cells[game], state.players[game]
    out = np.zeros((FIRST_PLAYER + len(players) * len(OWN_PLANES), *cells.shape), np.float32)
    out[HALITE] = cells["halite"] / rules.max_cargo
    out[PROGRESS] = state.games[game].turn / rules.turn_limit
    for owner, own in enumerate(np.split(out[FIRST_PLAYER:], len(players))):
        ships = state.ships[game, owner][state.ships["status"][game, owner] == AFLOAT]
        own[SHIPS, ships["y"], ships["x"]] = 1
        own[CARGO, ships["y"], ships["x"]] = ships["cargo"] / rules.max_cargo
        own[STRUCTURES] = cells["owner"] == owner
        own[BANK] = players[owner].bank / (_BANK_IN_HOLDS * rules.max_cargo)
    return out
