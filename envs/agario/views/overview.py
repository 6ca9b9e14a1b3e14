"""A whole Agario game as planes, for centralised critics."""

import numpy as np

from envs.agario.config import CONTEST_RANGES, EJECTION_MASS
from envs.agario.state import CELLS, State, lists
from envs.core.kernel import Array

FOOD, VIRUSES, NUMBERS, FIRST_PLAYER = range(4)

_MASS_UNIT, _SCORE_UNIT = 100, 1000


def overview(state: State, game: int) -> Array:
    """Return one whole game as float32 planes of shape (3 + players, 32, 32).

    The planes cover the world with a grid. An object's mass counts in the cell of its centre, in hundreds.

    - Plane 0 has the mass of food and ejections.
    - Plane 1 has the mass of viruses.
    - Plane 2 has one number in each of its first rows. Row 0 is the share of the ticks that has been played.
      Rows 1 to 8 are `food_mass`, `max_fragments`, `fusion_ticks`, `virus_radius`, `virus_split_mass`,
      `viscosity`, `inertia_factor` and `speed_factor`, each divided by the top of the contest's range. From
      row 9 on come the players' scores, in thousands.
    - Plane 3 + p has the mass of player p's fragments.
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
