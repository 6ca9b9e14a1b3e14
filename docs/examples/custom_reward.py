"""A reward of your own, here a penalty for idling on an empty cell.

CONTESTGYM_PLUGINS=custom_reward python -m train.ppo --env halite-solo:bonus=idling,bonuses=5
"""

import sys

import envs
from envs.core.kernel import kernel


@kernel
def bonus(state, game, player, slot):
    """Return one unit's extra reward. This is called after each turn, for each unit that played it."""
    ship = state.ships[game, player, slot]
    return -1.0 if not ship.busy and state.cells[game, ship.y, ship.x].halite == 0 else 0.0


envs.register_bonus("halite-solo", "idling", sys.modules[__name__])
