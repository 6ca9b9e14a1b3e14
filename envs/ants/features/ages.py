"""The age of each cell, which is the number of turns since a player last saw it."""

import numpy as np

from envs.ants import bits
from envs.core.kernel import Array, kernel, simd
from envs.core.kernel.indices import as_index, unsigned

UNKNOWN, OLDEST = 255, 254
"""The age of a cell that was never seen, and the age at which the others stop."""


def new_ages(games: int, players: int, rows: int, columns: int) -> Array:
    """Allocate a byte for each game, player and cell number, with padding for SIMD stores at the end."""
    return np.full((games, players, rows * columns + simd.COUNT), UNKNOWN, np.uint8)


@kernel
def update_ages(ages: Array, visible: Array, columns: int, is_new: bool) -> None:
    """Age one player's cells by a turn, and set the `visible` ones to 0. A new game forgets them first."""
    if is_new:
        ages[:] = UNKNOWN
    for cell in range(len(ages)):
        ages[cell] = ages[cell] + np.uint8(ages[cell] < OLDEST)
    for y in range(visible.shape[0]):
        for x in range(0, columns, simd.COUNT):
            seen = visible[y, as_index(x) // bits.WORD] >> unsigned(x & 63)
            if seen:
                at = y * columns + x
                simd.store(ages, at, simd.choose(seen, simd.zeros(), simd.load(ages, at)))
