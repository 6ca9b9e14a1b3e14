"""Each player's sight as a padded plane with a byte of flags for each cell, which the views crop."""

from typing import NamedTuple

import numpy as np

from envs.ants import bits
from envs.ants.config import Config
from envs.ants.features import ages
from envs.ants.state import FRIENDS, VISIBLE, Sight
from envs.core.grid import paint
from envs.core.kernel import Array, kernel, simd
from envs.core.kernel.indices import as_index
from envs.core.stored import stored_as

FLAG = 255
"""The byte of a flag that is set in an observation."""
FLAGGED_LAYERS = FRIENDS + 1
"""The number of the sight's first layers that the flags show. Layer n is bit n of a cell's byte."""


@stored_as("flags drawn ages")
class FlagPlanes(NamedTuple):
    """The canvas of the views. The first two axes of each array are the game and the player."""

    flags: Array
    """The flags by row and column, with margins that repeat the opposite side of the map."""
    drawn: Array
    """The bit boards that the flags show now, so that a turn redraws only the cells that it changed."""
    ages: Array
    """The age of each cell, by cell number."""


def new_flag_planes(config: Config, games: int, margin: int) -> FlagPlanes:
    (rows, columns), players = config.shape, config.players
    return FlagPlanes(
        np.zeros((games, players, rows + 2 * margin, columns + 2 * margin), np.uint8),
        np.zeros((games, players, FLAGGED_LAYERS, rows, bits.words(columns)), np.uint64),
        ages.new_ages(games, players, rows, columns),
    )


@kernel
def refresh(sight: Sight, canvas: FlagPlanes, game: int, new_game: bool) -> None:
    refresh_for(sight, canvas, game, new_game, range(canvas.flags.shape[1]))


@kernel
def refresh_for(sight: Sight, canvas: FlagPlanes, game: int, new_game: bool, players: range) -> None:
    """Bring some players' flags and ages up to date with the sight."""
    columns = sight.rules[game].cols
    margin = (canvas.flags.shape[3] - columns) // 2
    for player in players:
        flags, drawn = canvas.flags[game, player], canvas.drawn[game, player]
        layers = sight.layers[game, player]
        ages.update_ages(canvas.ages[game, player], layers[VISIBLE], columns, new_game)
        for y in range(drawn.shape[1]):
            for index in range(drawn.shape[2]):
                for layer in range(FLAGGED_LAYERS):
                    changes = drawn[layer, y, index] ^ layers[layer, y, index]
                    while changes:
                        bit, changes = bits.pop_lowest(changes)
                        x = index * bits.WORD + bit
                        before = flags[as_index(y + margin), as_index(x + margin)]
                        paint(flags, margin, x, y, before ^ 1 << layer)
                        drawn[layer, y, index] = layers[layer, y, index]


@kernel
def crop(flags: Array, middle: int, layer: int, radius: int, out: Array, at: int) -> None:
    """Write one layer's square around `flags.flat[middle]` to `out[at:]`, as 0 or 255.

    The SIMD stores may overwrite up to 15 bytes after the square, so write the parts of a view in order.
    """
    side, stride = 2 * radius + 1, flags.shape[1]
    for row in range(side):
        for column in range(0, side, simd.COUNT):
            cells = simd.load(flags, middle + (row - radius) * stride + column - radius)
            simd.store(out, at + row * side + column, simd.flagged(cells, 1 << layer))
