"""Geometry of square-celled boards: wrapping, padded planes and the eight symmetries."""

import numpy as np

from envs.core.kernel import Array, kernel
from envs.core.kernel.arrays import copy_items
from envs.core.kernel.indices import as_index, signed

NORTH, SOUTH, EAST, WEST = range(4)
DX = (0, 0, 1, -1)
DY = (-1, 1, 0, 0)


@kernel
def wrap(position: int, size: int) -> int:
    """Return `position % size`. It needs no division, and is fast for positions that are near the board."""
    while position < 0:
        position += size
    while position >= size:
        position -= size
    return position


@kernel
def offset(start: int, target: int, size: int) -> int:
    """Return the signed steps from `start` to `target` the short way round. A tie counts as positive."""
    ahead = target - start + (size if target < start else 0)
    return ahead - size if 2 * ahead > size else ahead


@kernel
def distance(x: int, y: int, other_x: int, other_y: int, width: int, height: int) -> int:
    """Return the Manhattan distance between two cells of a board that wraps around."""
    return abs(offset(x, other_x, width)) + abs(offset(y, other_y, height))


@kernel
def paint(plane: Array, margin: int, x: int, y: int, value: int) -> None:
    """Set a cell of a wrapping board in a plane that is padded by `margin`, and all its copies there."""
    rows, columns = plane.shape
    height, width = rows - 2 * margin, columns - 2 * margin
    if min(height, width) >= 2 * margin:  # four copies at most, which need no branch
        for row in (as_index(y + margin), _copy_of(signed(y), height, margin)):
            plane[row, as_index(x + margin)] = plane[row, _copy_of(signed(x), width, margin)] = value
        return
    row, first_column = wrap(y + margin, height), wrap(x + margin, width)
    while row < rows:
        column = first_column
        while column < columns:
            plane[row, column] = value
            column += width
        row += height


@kernel
def _copy_of(position: int, size: int, margin: int) -> int:
    """The index at which a margin repeats a position, or the position's own index if no margin does."""
    shift = (size if position < margin else 0) - (size if position >= size - margin else 0)
    return as_index(margin + position + shift)


@kernel
def fill_margins(plane: Array, margin: int) -> None:
    """Wrap the board in the middle of a padded plane around into its margins."""
    rows, columns = plane.shape
    height, width = rows - 2 * margin, columns - 2 * margin
    for row in range(margin, margin + height):
        line = plane[row]
        for step in range(margin):
            line[margin - 1 - step] = line[margin - 1 - step + width]
            line[margin + width + step] = line[margin + step]
    for step in range(margin):
        above, below = margin - 1 - step, margin + height + step
        copy_items(plane, above * columns, plane, (above + height) * columns, columns)
        copy_items(plane, below * columns, plane, (below - height) * columns, columns)


@kernel
def crop(plane: Array, margin: int, x: int, y: int, out: Array, at: int) -> None:
    """Copy the square of radius `margin` around a cell from a padded plane into `out[at:]`."""
    side, columns = 2 * margin + 1, plane.shape[1]
    for row in range(side):
        copy_items(out, at + row * side, plane, (y + row) * columns + x, side)


def turned_squares(side: int) -> Array:
    """Return, for each of the eight symmetries, the flat index that each cell of a square comes from."""
    cells = np.arange(side * side).reshape(side, side)
    return np.array([np.rot90(square, turns).ravel() for square in (cells, cells.T) for turns in range(4)])


def turned_directions() -> Array:
    """Return, for each symmetry of `turned_squares`, the real direction of each direction under it."""
    neighbours = [4 + 3 * dy + dx for dx, dy in zip(DX, DY, strict=True)]
    return np.array([[neighbours.index(cell) for cell in square[neighbours]] for square in turned_squares(3)])
