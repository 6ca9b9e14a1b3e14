"""Labels for imitation, in games whose recorded orders already are action numbers."""

from envs.core.kernel import Array
from envs.core.recording import Turn
from envs.core.rows import Rows


def as_ordered(turn: Turn, rows: Rows) -> Array:
    """Return the action that each row's unit took in a recorded turn, or `NO_ORDER`, of shape (rows,)."""
    return turn.orders[rows.player, rows.slot]
