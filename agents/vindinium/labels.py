"""What a hero did in a recorded turn."""

import numpy as np

from agents.labels import as_ordered
from envs.core.kernel import Array
from envs.core.recording import NO_ORDER, Turn
from envs.core.rows import Rows
from envs.vindinium.state import STAY


def hero_actions(turn: Turn, rows: Rows) -> Array:
    """Each row's action, or `NO_ORDER`. A direction that does nothing is a way to stay."""
    orders = as_ordered(turn, rows)
    return np.where((orders == NO_ORDER) | rows.mask[np.arange(len(rows)), orders], orders, STAY)
