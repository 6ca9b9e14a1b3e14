"""What Vindinium's views share: their eight symmetries, and how they encode a hero's numbers as bytes."""

import numpy as np

from envs.core.grid.layouts import turned_actions
from envs.core.kernel import kernel
from envs.vindinium.boards import HEROES
from envs.vindinium.rules.turn import BEER_COST, MAX_LIFE
from envs.vindinium.state import STAY, State

FULL = 255

ACTIONS = turned_actions(STAY + 1)
"""Shape (8, 5): for each symmetry, the real action of each action in the transformed world."""


@kernel
def life_byte(sight: State, game: int, hero: int) -> int:
    return int(sight.heroes[game, hero].life) * FULL // MAX_LIFE


@kernel
def mines_byte(sight: State, game: int, hero: int) -> int:
    """Encode the hero's share of all mines."""
    return min(int(sight.heroes[game, hero].mines) * FULL // max(sight.games[game].mines, 1), FULL)


@kernel
def gold_byte(sight: State, game: int, hero: int) -> int:
    """Encode the hero's gold as a share of the richest hero's. It is 0 only if the hero cannot buy beer."""
    gold, most = np.int64(sight.heroes[game, hero].gold), 1
    for other in range(HEROES):
        most = max(most, sight.heroes[game, other].gold)
    return max(int(gold * FULL // most), 1) if gold >= BEER_COST else 0


@kernel
def time_byte(sight: State, game: int) -> int:
    """Encode the share of the moves that is left."""
    status = sight.games[game]
    return max(status.limit - status.turn, 0) * FULL // max(status.limit, 1)
