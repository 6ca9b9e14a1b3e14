"""Each player's sight as a padded plane of flags, which the views crop."""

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

FLAGGED_LAYERS = FRIENDS + 1
"""The first layers of a sight. Layer n is bit n of a chart's cell."""


@stored_as("flags drawn ages")
class FlagPlanes(NamedTuple):
    """By game and player."""

    flags: Array
    drawn: Array
    """The layers that the flags show, so that a turn redraws only what it changed."""
    ages: Array


def new_flag_planes(config: Config, games: int, margin: int) -> FlagPlanes:
    (rows, columns), players = config.shape, config.players
    return FlagPlanes(
        np.zeros((games, players, rows + 2 * margin, columns + 2 * margin), np.uint8),
        np.zeros((games, players, FLAGGED_LAYERS, rows, bits.words(columns)), np.uint64),
        ages.new_ages(games, players, rows, columns),
    )


@kernel
def refresh(sight: Sight, canvas: FlagPlanes, game: int, new_game: bool) -> None:
    columns = sight.rules[game].cols
    margin = (canvas.flags.shape[3] - columns) // 2
    for player in range(canvas.flags.shape[1]):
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
    """Write a layer's square around `flags.flat[middle]` as 0 or 255. It may spoil up to 15 bytes beyond."""
    side, stride = 2 * radius + 1, flags.shape[1]
    for row in range(side):
        for column in range(0, side, simd.COUNT):
            cells = simd.load(flags, middle + (row - radius) * stride + column - radius)
            simd.store(out, at + row * side + column, simd.flagged(cells, 1 << layer))
