"""What the views `grid` of all games share: a small square of planes, centred on the unit.

A plane shows either the nearest cells one by one, or blocks of cells that reach further, or one number in
all its cells. The planes of numbers come last.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from envs.core.grid.layouts import planes_layout
from envs.core.kernel import Array, kernel
from envs.core.kernel.indices import as_index
from envs.core.view import Layout

RADIUS = 4
SIDE = 2 * RADIUS + 1
AREA = SIDE * SIDE
CENTRE = AREA // 2
BLOCK = 3
"""The side of a block, unless a game needs to see further."""


def layout(cells: Sequence[str], numbers: Sequence[str], actions: Array, compass: ArrayLike) -> Layout:
    """Return the layout of planes that show `cells` or blocks, followed by planes of `numbers`.

    `actions` and `compass` are those of the `Symmetries`.
    """
    planes = planes_layout([*cells, *numbers], SIDE, actions, compass)
    return replace(planes, uniform=tuple(range(len(cells), len(cells) + len(numbers))))


def nearest_first(plane: int) -> Array:
    """Return the flat indices of a plane's cells by their distance from the centre, which is left out."""
    distances = abs(np.indices((SIDE, SIDE)) - RADIUS).sum(0)
    return plane * AREA + distances.ravel().argsort(kind="stable")[1:]


@kernel
def write_numbers(out: Array, first: int, numbers: tuple[int, ...]) -> None:
    """Fill a plane with each of these bytes, from the plane `first` on. All must have the same type."""
    for index in range(len(numbers)):
        number, start = np.uint8(numbers[index]), (first + index) * AREA
        for at in range(AREA):
            out[as_index(start + at)] = number
