"""How the views write amounts as bytes, and the padded planes of halite that they crop."""

import numpy as np

from envs.core import grid
from envs.core.kernel import Array, Record, kernel
from envs.core.kernel.indices import signed, unsigned
from envs.halite.config import Physics
from envs.halite.state import State

FULL = 250
"""The byte that stands for a full hold, or for the whole of anything else."""
EMPTY_LOAD, FULL_LOAD = 64, 192
"""The loads of an empty ship and of a full one."""
LEVELS = np.round(32 * np.log2(1 + np.arange(3960) / 16)).astype(np.uint8)
"""The `level` of each amount. The table ends where the levels reach 255."""


@kernel
def level(amount: int) -> int:
    """Return an amount's logarithm as a byte, so that a network can compare amounts by subtraction.

    Twice the amount is about 32 more.
    """
    return signed(LEVELS[unsigned(min(amount, len(LEVELS) - 1))])


@kernel
def load_of(rules: Record, cargo: int) -> int:
    """Return a ship's cargo as a load, which is a byte from `EMPTY_LOAD` to `FULL_LOAD`."""
    return EMPTY_LOAD + int(cargo * (FULL_LOAD - EMPTY_LOAD) / rules.max_cargo)


@kernel
def clip_byte(value: int) -> int:
    return max(0, min(value, 255))


@kernel
def halite_byte(halite: int) -> int:
    """Return a quarter of an amount of halite, up to 255."""
    return min(halite >> 2, 255)


@kernel
def share_byte(part: int, whole: int) -> int:
    """Return `FULL * part / whole`, up to 255."""
    return min(int(np.float32(part) * np.float32(FULL) / np.float32(whole)), 255)


def new_planes(config: Physics, games: int, margin: int) -> Array:
    """Allocate a uint8 plane for each game's map, with `margin` more cells on every side."""
    return np.zeros((games, config.height + 2 * margin, config.width + 2 * margin), np.uint8)


@kernel
def paint_map(sight: State, game: int, plane: Array, margin: int) -> None:
    """Write the `halite_byte` of every cell into a padded plane, wrapping around into its margins."""
    for y in range(sight.cells.shape[1]):
        cells, row = sight.cells[game, y], plane[y + margin, margin:]
        for x in range(len(cells)):
            row[x] = halite_byte(cells[x].halite)
    grid.fill_margins(plane, margin)
