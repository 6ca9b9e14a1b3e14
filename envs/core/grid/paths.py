"""Walking distances on any board whose cells are numbered."""

import numpy as np

from envs.core.grid import DX, DY
from envs.core.kernel import Array, kernel
from envs.core.kernel.indices import as_index

UNSEEN, BLOCKED = 2**15 - 2, 2**15 - 1
"""In an int16 array of distances: a free cell that no search has reached, and one that none enters."""


def neighbours(width: int, height: int, *, wraps: bool) -> Array:
    """Return the next cell by cell and direction: int32, shape `(cells, 4)`.

    A cell's index is `y * width + x`. At the edge of a board that does not wrap, a cell leads to itself.
    """
    y, x = np.indices((height, width)).reshape(2, -1, 1)
    cells = np.ravel_multi_index((y + DY, x + DX), (height, width), mode="wrap" if wraps else "clip")
    return np.asarray(cells, np.int32)


@kernel
def flood(neighbours: Array, distances: Array, queue: Array, sources: int, limit: int) -> int:
    """Search breadth first from the cells in `queue[:sources]` into `UNSEEN` cells, up to distance `limit`.

    The caller has set the sources' distances. Returns how many cells `queue` then holds, nearest first.
    """
    head, tail = 0, sources
    while head < tail:
        cell = as_index(queue[as_index(head)])
        further = distances[cell] + 1
        if further > limit:
            break
        for direction in range(4):
            other = as_index(neighbours[cell, direction])
            known = distances[other]
            distances[other] = further if known == UNSEEN else known
            if tail < len(queue):
                queue[as_index(tail)] = other  # kept only if it is new, which spares a branch
            tail += known == UNSEEN
        head += 1
    return tail
