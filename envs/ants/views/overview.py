"""A whole game without fog, for centralised critics and reports."""

import numpy as np

from envs.ants import bits
from envs.ants.state import FOOD, FRIENDS, WATER, State, hills_of
from envs.core.kernel import Array

_FULL_HIVE = 100


def overview(state: State, game: int) -> Array:
    """Water, food and the share of turns played, then each player's ants, their hills and their hives."""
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
    """By game, in percent."""
    return 100 * bits.unpacked(state.boards[:, WATER], state.cells.shape[2]).mean(axis=(1, 2))
