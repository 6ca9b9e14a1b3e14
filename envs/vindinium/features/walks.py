"""The shortest ways from one cell to all others."""

from typing import NamedTuple

import numpy as np

from envs.core.grid.paths import UNSEEN
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.kernel.indices import as_index
from envs.vindinium.boards import AIR, TAVERN
from envs.vindinium.state import STAY, beside


class Walk(NamedTuple):
    steps: Array
    """By cell, or `UNSEEN`. A walk ends in the first cell that is not air, and that step counts."""
    ways: Array
    """By cell: a bit for each direction in which a shortest way there begins."""
    sites: Array
    """The taverns and mines that were reached, nearest first."""
    queue: Array


def new_walks(cells: int, *leading: int) -> Array:
    """Allocate walks, in the shape of the `leading` axes."""
    return np.zeros((*leading, len(Walk._fields), cells), np.int16)


@kernel
def walk_in(room: Array) -> Walk:
    return Walk(room[0], room[1], room[2], room[3])


@rare_kernel
def explore(tiles: Array, stride: int, start: int, walk: Walk) -> int:
    """Fill a walk from any cell of the board. Returns the number of its sites."""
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
