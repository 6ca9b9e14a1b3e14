"""A whole game without fog, for centralised critics and reports."""

import numpy as np

from envs.ants import bits
from envs.ants.state import FOOD, FRIENDS, WATER, State, hills_of
from envs.core.kernel import Array

_FULL_HIVE = 100


def overview(state: State, game: int) -> Array:
    """Return one whole game without fog, as float32 planes of shape (3 + 3 * players, rows, cols).

    With P players, the planes are:

    - 0: 1 on water.
    - 1: 1 on food.
    - 2: everywhere the share of the turn limit that has been played.
    - 3 + p: 1 on the ants of player p.
    - 3 + P + p: 1 on the standing hills of player p.
    - 3 + 2P + p: everywhere the food in the hive of player p, divided by 100.
    """
    rules, players, hills = state.rules[game], state.players[game], hills_of(state, game)
    out = np.zeros((3 + 3 * len(players), rules.rows, rules.cols), np.float32)
    out[:2] = bits.unpacked(state.boards[game, [WATER, FOOD]], rules.cols)
    out[2] = state.games[game].turn / max(rules.turn_limit, 1)
    ants, homes, hives = np.split(out[3:], 3)
    ants[:] = bits.unpacked(state.layers[game, :, FRIENDS], rules.cols)
    homes[hills["owner"], hills["y"], hills["x"]] = ~hills["razed"]
    hives[:] = players["hive"][:, None, None] / _FULL_HIVE
    return out


def water_shares(state: State) -> Array:
    """Return for each game the percentage of its map that is water."""
    return 100 * bits.unpacked(state.boards[:, WATER], state.cells.shape[2]).mean(axis=(1, 2))
