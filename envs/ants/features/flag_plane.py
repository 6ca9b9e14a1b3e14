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

CHARTED = FRIENDS + 1
"""The first layers of a sight. Layer n is bit n of a chart's cell."""


@stored_as("flags drawn ages")
class Chart(NamedTuple):
    """By game and player."""

    flags: Array
    drawn: Array
    """The layers that the flags show, so that a turn redraws only what it changed."""
    ages: Array


def new_chart(config: Config, games: int, margin: int) -> Chart:
    (rows, columns), players = config.shape, config.players
    return Chart(
        np.zeros((games, players, rows + 2 * margin, columns + 2 * margin), np.uint8),
        np.zeros((games, players, CHARTED, rows, bits.words(columns)), np.uint64),
        ages.new_ages(games, players, rows, columns),
    )


@kernel
def refresh(sight: Sight, chart: Chart, game: int, new_game: bool) -> None:
    columns = sight.rules[game].cols
    margin = (chart.flags.shape[3] - columns) // 2
    for player in range(chart.flags.shape[1]):
        flags, drawn, layers = (
            chart.flags[game, player],
            chart.drawn[game, player],
            sight.layers[game, player],
        )
        ages.grow(chart.ages[game, player], layers[VISIBLE], columns, new_game)
        for y in range(drawn.shape[1]):
            for index in range(drawn.shape[2]):
                for layer in range(CHARTED):
                    changes = drawn[layer, y, index] ^ layers[layer, y, index]
                    while changes:
                        place, changes = bits.pop_lowest(changes)
                        x = index * bits.WORD + place
                        paint(
                            flags,
                            margin,
                            x,
                            y,
                            flags[as_index(y + margin), as_index(x + margin)] ^ 1 << layer,
                        )
                        drawn[layer, y, index] = layers[layer, y, index]


@kernel
def crop(flags: Array, middle: int, layer: int, radius: int, out: Array, at: int) -> None:
    """Write a layer's square around `flags.flat[middle]` as 0 or 255. It may spoil up to 15 bytes beyond."""
    side, stride = 2 * radius + 1, flags.shape[1]
    for row in range(side):
        for column in range(0, side, simd.COUNT):
            cells = simd.load(flags, middle + (row - radius) * stride + column - radius)
            simd.store(out, at + row * side + column, simd.flagged(cells, 1 << layer))
