"""A game's random numbers, and the images of a cell under the game's symmetry."""

from envs.ants.symmetry import oriented
from envs.core.grid import wrap
from envs.core.kernel import Record, kernel
from envs.core.kernel.indices import signed
from envs.core.rng import below, derive


@kernel
def draw(status: Record, count: int) -> int:
    """Return the game's next random number, from 0 to `count - 1`."""
    status.draws += 1
    return below(derive(status.key, status.draws), count)


@kernel
def image(placement: Record, cell: int, rows: int, columns: int) -> int:
    """Return the number of the cell to which a placement carries a cell."""
    y, x = oriented(signed(cell) // columns, signed(cell) % columns, placement.orientation)
    return wrap(y + placement.dy, rows) * columns + wrap(x + placement.dx, columns)
