"""The labels for imitating contest replays: what each unit of a fleet did in a recorded turn."""

import numpy as np

from envs.core.kernel import Array
from envs.core.recording import Turn
from envs.core.rows import Rows
from envs.halite.state import FIRST_SHIP, SHIPYARD, SPAWN, STAY


def fleet_actions(turn: Turn, rows: Rows) -> Array:
    """Return each row's action, or `NO_ORDER`, in the shape (rows,). A shipyard spawns or stays."""
    actions = np.where(turn.spawns[rows.player], SPAWN, STAY)
    ships = rows.slot != SHIPYARD
    actions[ships] = turn.orders[rows.player[ships], rows.slot[ships] - FIRST_SHIP]
    return actions
