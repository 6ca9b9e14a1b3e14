"""Turns the orders of a recorded turn into actions to imitate."""

import numpy as np

from agents.labels import as_ordered
from envs.core.kernel import Array
from envs.core.recording import NO_ORDER, Turn
from envs.core.rows import Rows
from envs.vindinium.state import STAY


def hero_actions(turn: Turn, rows: Rows) -> Array:
    """Return each row's action, or `NO_ORDER`. A direction that has no effect counts as staying."""
    orders = as_ordered(turn, rows)
    return np.where((orders == NO_ORDER) | rows.mask[np.arange(len(rows)), orders], orders, STAY)
