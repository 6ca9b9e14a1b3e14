"""What the units did in a recorded turn, in a game whose orders are its actions."""

from envs.core.kernel import Array
from envs.core.recording import Turn
from envs.core.rows import Rows


def as_ordered(turn: Turn, rows: Rows) -> Array:
    """Each row's action, or `NO_ORDER`."""
    return turn.orders[rows.player, rows.slot]
