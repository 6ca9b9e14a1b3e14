"""What the players did in a recorded tick."""

from envs.core.kernel import Array
from envs.core.recording import Turn
from envs.core.tables import Rows


def actions(turn: Turn, rows: Rows) -> Array:
    """Each row's action, or `NO_ORDER`."""
    return turn.orders[rows.player, rows.slot]
