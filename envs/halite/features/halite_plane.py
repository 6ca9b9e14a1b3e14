"""Halite as bytes, kept in a padded plane so that a ship's surroundings are a few row copies."""

import numpy as np

from envs.core import grid
from envs.core.kernel import Array, kernel
from envs.halite.config import Physics
from envs.halite.state import STAY, State

FULL = 250
"""The code of a full hold, and of any other whole."""

TURNED_ACTIONS = np.column_stack([grid.turned_directions(), np.full(8, STAY)])


@kernel
def halite_code(halite: int) -> int:
    return min(halite >> 2, 255)


@kernel
def share(part: int, whole: int) -> int:
    """`part / whole` as a code, capped at a byte."""
    return min(int(np.float32(part) * np.float32(FULL) / np.float32(whole)), 255)


def new_planes(config: Physics, games: int, margin: int) -> Array:
    return np.zeros((games, config.height + 2 * margin, config.width + 2 * margin), np.uint8)


@kernel
def paint_map(sight: State, game: int, plane: Array, margin: int) -> None:
    for y in range(sight.cells.shape[1]):
        cells, row = sight.cells[game, y], plane[y + margin, margin:]
        for x in range(len(cells)):
            row[x] = halite_code(cells[x].halite)
    grid.fill_margins(plane, margin)
