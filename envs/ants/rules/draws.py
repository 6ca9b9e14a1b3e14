"""A game's random stream, and the images of a cell under its symmetry."""

from envs.ants.symmetry import oriented
from envs.core.grid import wrap
from envs.core.kernel import Record, kernel
from envs.core.kernel.indices import signed
from envs.core.rng import below, derive


@kernel
def draw(status: Record, count: int) -> int:
    """The game's next number from 0 to count - 1."""
    status.draws += 1
    return below(derive(status.key, status.draws), count)


@kernel
def image(placement: Record, cell: int, rows: int, columns: int) -> int:
    y, x = oriented(signed(cell) // columns, signed(cell) % columns, placement.orientation)
    return wrap(y + placement.dy, rows) * columns + wrap(x + placement.dx, columns)
