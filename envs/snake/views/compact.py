"""The default view, `compact`, which is the article's: the square of marks around the head, row by row."""

from typing import NamedTuple

import numpy as np

from envs.core import defaults, grid
from envs.core.grid.layouts import grid_layout, turned_actions
from envs.core.kernel import Array, Record, kernel
from envs.core.kernel.arrays import copy_items
from envs.core.kernel.indices import as_index
from envs.core.view import Layout, in_a_row
from envs.snake.config import Config
from envs.snake.state import FOOD, HEAD, MARK_SCALE, SPLIT, Sight

ARTICLE_RADIUS = 4

_VECTOR = 16
_DIRECTIONS = np.array([grid.WEST, grid.EAST, grid.NORTH, grid.SOUTH, SPLIT])  # of each action
ACTIONS = _DIRECTIONS.argsort()[turned_actions(SPLIT + 1)[:, _DIRECTIONS]]
"""For each of the eight symmetries, the real action of each action in the transformed world."""


class Canvas(NamedTuple):
    """The canvas is empty, because the view reads the padded board directly."""


def nearest_first(radius: int) -> Array:
    """Return the flat indices of a square, sorted by their distance from its middle."""
    return np.abs(np.indices((2 * radius + 1,) * 2) - radius).sum(axis=0).ravel().argsort(kind="stable")


def layout(config: Config) -> Layout:
    parts, compass = in_a_row({"marks": (2 * config.radius + 1,) * 2}), nearest_first(config.radius)[1:]
    return grid_layout(parts, ACTIONS, compass, scale=MARK_SCALE, dtype=np.int8, high=FOOD, low=HEAD)


def new_canvas(config: Config, games: int) -> Canvas:
    return Canvas()


refresh = defaults.refresh


@kernel
def observe(sight: Sight, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    rules, board, cell = sight.rules[game], sight.board[game], sight.snakes[game, player, slot].cell
    # The usual sizes are constants, so that their copies unroll.
    if rules.radius == ARTICLE_RADIUS:
        crop(rules, board, cell, ARTICLE_RADIUS, out)
    elif rules.radius == ARTICLE_RADIUS + 1:
        crop(rules, board, cell, ARTICLE_RADIUS + 1, out)
    else:
        crop(rules, board, cell, rules.radius, out)


@kernel
def crop(rules: Record, board: Array, cell: int, radius: int, out: Array) -> None:
    """Copy the square around a cell to the start of `out`."""
    side, stride = 2 * radius + 1, as_index(rules.stride)
    start = cell - radius * (stride + 1)
    for row in range(side - 1):
        # One whole vector is the fastest copy, and the next row overwrites its excess.
        if side <= _VECTOR <= 2 * side:
            copy_items(out, row * side, board, start + row * stride, _VECTOR)
        else:
            copy_items(out, row * side, board, start + row * stride, side)
    copy_items(out, (side - 1) * side, board, start + (side - 1) * stride, side)
