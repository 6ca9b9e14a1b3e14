"""A whole Agario game as planes, for centralised critics."""

import numpy as np

from envs.agario.config import CONTEST_RANGES
from envs.agario.state import CELLS, EJECTION_MASS, State, lists
from envs.core.kernel import Array

FOOD, VIRUSES, NUMBERS, FIRST_PLAYER = range(4)

_MASS_UNIT, _SCORE_UNIT = 100, 1000


def planes(state: State, game: int) -> Array:
    """The mass in each cell, in hundreds: of food and ejections, of viruses, and of each player.

    A row each of the plane `NUMBERS` holds the share of ticks played, the drawn constants over the
    contest's greatest, and the scores in thousands.
    """
    rules, scores = state.rules[game], state.players["score"][game]
    fragments, ejections, viruses, food = lists(state, game)
    out = np.zeros((FIRST_PLAYER + len(scores), CELLS, CELLS), np.float32)
    for plane, bodies, mass in (
        (FOOD, food, rules.food_mass),
        (FOOD, ejections, EJECTION_MASS),
        (VIRUSES, viruses, viruses["mass"]),
        (FIRST_PLAYER + fragments["owner"], fragments, fragments["mass"]),
    ):
        cells = np.clip([bodies["y"] * rules.cells_down, bodies["x"] * rules.cells_across], 0, CELLS - 1)
        np.add.at(out, (plane, *cells.astype(int)), mass / _MASS_UNIT)
    constants = [rules[name] / high for name, (_, high) in CONTEST_RANGES.items()]
    numbers = np.array([state.games[game].tick / rules.ticks, *constants, *scores / _SCORE_UNIT])
    out[NUMBERS, : len(numbers)] = numbers[:, None]
    return out
