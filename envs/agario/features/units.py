"""One record for each acting player, which is what `Game.units` gives to bots."""

import numpy as np

from envs.agario import orders
from envs.agario.state import Sight
from envs.core.kernel import Array, Compiled, record
from envs.core.rows import Rows

UNIT = record(
    x=np.float64,  # the x of the player's centre of mass
    y=np.float64,  # the y of its centre of mass
    mass=np.float64,  # the mass of all its fragments
    fragments=np.int64,  # the number of its fragments
)


def of_rows(sight: Sight, rows: Rows) -> Array:
    """Return each row's player as a whole, with shape (rows,) and dtype `UNIT`."""
    found = np.zeros(len(rows), UNIT)
    found["fragments"] = sight.counts["own"][rows.game, rows.player]  # also checks the kernel's indices
    _find_centres(sight, rows.info, found)
    return found


@Compiled
def _find_centres(sight: Sight, rows: Array, found: Array) -> None:
    for at in range(len(rows)):
        found[at].x, found[at].y, found[at].mass = orders.centre(sight, rows[at].game, rows[at].player)
