"""A game's random numbers, and the images of a cell under the game's symmetry."""

import numpy as np

from envs.ants.symmetry import oriented
from envs.core.grid import wrap
from envs.core.kernel import Record, kernel
from envs.core.kernel.indices import as_index, signed
from envs.core.rng import below, derive


@kernel
def draw(status: Record, count: int) -> int:
    """Return the game's next random number, from 0 to `count - 1`."""
    status.draws += 1
    return below(derive(status.key, status.draws), count)


@kernel
def xy_of(cell: int, columns: int) -> tuple[int, int]:
    """Like `divmod`, in a quarter of its time: a cell's number is small and not negative."""
    y = signed(np.uint32(cell) // np.uint32(columns))
    return signed(cell) - y * columns, y


@kernel
def image(placement: Record, cell: int, rows: int, columns: int) -> int:
    """Return the number of the cell to which a placement carries a cell."""
    x, y = xy_of(cell, columns)
    y, x = oriented(y, x, placement.orientation)
    return as_index(wrap(y + placement.dy, rows) * columns + wrap(x + placement.dx, columns))
