"""Breadth-first search for the shortest ways from one cell to all others."""

from typing import NamedTuple

import numpy as np

from envs.core.grid.paths import UNSEEN
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.kernel.indices import as_index
from envs.vindinium.boards import AIR, TAVERN
from envs.vindinium.state import STAY, beside


class Walk(NamedTuple):
    """The result of one search. Each array has an int16 for each cell."""

    steps: Array
    """The steps to each cell, or `UNSEEN`. A way ends with the step into the first cell that is not air."""
    ways: Array
    """For each cell, a mask with a bit for each direction in which a shortest way there begins."""
    sites: Array
    """The cells of the taverns and mines that were reached, nearest first."""
    queue: Array


def new_walks(cells: int, *leading: int) -> Array:
    """Allocate walks with shape (*leading, 4, cells). `walk_in` turns one of them into a `Walk`."""
    return np.zeros((*leading, len(Walk._fields), cells), np.int16)


@kernel
def walk_in(arrays: Array) -> Walk:
    return Walk(arrays[0], arrays[1], arrays[2], arrays[3])


@rare_kernel
def explore(tiles: Array, stride: int, start: int, walk: Walk) -> int:
    """Search from the cell `start` and fill `walk`. Returns the number of its sites."""
    steps, ways, sites, queue = walk
    for cell in range(len(tiles)):
        steps[cell], ways[cell] = UNSEEN, 0
    steps[start], queue[0] = 0, start
    head, tail, found = 0, 1, 0
    while head < tail:
        cell = as_index(queue[as_index(head)])
        further, inherited = steps[cell] + 1, ways[cell]
        for direction in range(STAY):
            other = beside(stride, cell, direction)
            known, tile = steps[other], tiles[other]
            steps[other] = min(known, further)
            ways[other] |= (known >= further) * (inherited if head else 1 << direction)
            # Both lists take the cell, and keep it only if it belongs there, which spares the branches.
            queue[as_index(tail)] = sites[as_index(found)] = other
            tail += (known == UNSEEN) & (tile == AIR)
            found += (known == UNSEEN) & (tile >= TAVERN)
        head += 1
    return found
