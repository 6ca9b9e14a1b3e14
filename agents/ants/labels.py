"""What a colony's ants did in a recorded turn."""

from envs.core.kernel import Array
from envs.core.recording import Turn
from envs.core.tables import Rows


def ant_actions(turn: Turn, rows: Rows) -> Array:
    return turn.orders[rows.player, rows.slot]
