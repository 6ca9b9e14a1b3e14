"""The view `grid`: small planes centred on the head, for convolutional networks. It gives no advice."""

import numpy as np

from envs.core.grid import centred
from envs.core.grid.centred import AREA, BLOCK, RADIUS, SIDE
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.kernel.indices import as_index, signed
from envs.core.view import Layout
from envs.snake.config import FIT_TO_SPLIT, Config
from envs.snake.features.distances import (
    FIRST,
    LATE,
    DistanceMaps,
    clear_visits,
    find_foes,
    is_nearest,
    search_from_food,
    search_from_head,
    steps_of,
)
from envs.snake.state import FOOD, HEAD, Sight
from envs.snake.views import compact, paths

CELL_PLANES = (
    "food",
    "ground",
    "heads",
    "foes",
    "way to own food",
    "way to food",
    "far food",
    "far friends",
    "far foes",
)
FOODS, GROUND, HEADS, FOES, WAY_TO_OWN_FOOD, WAY_TO_FOOD, FAR_FOOD, FAR_FRIENDS, FAR_FOES, FIRST_NUMBER = (
    range(len(CELL_PLANES) + 1)
)
NUMBERS = ("length", "one segment", "six segments", "energy", "own food", "nearest food", "snakes")
COMPASS = np.concatenate(
    [centred.nearest_first(WAY_TO_OWN_FOOD)[:4], *map(centred.nearest_first, (WAY_TO_FOOD, GROUND))]
)
"""In the standard pose the way to food leads north, or else west."""

FULL, HALF = 255, 128
REACH = 20
"""The most steps that are searched for food."""

_BY_CLAIM = np.array([FULL, 160, 64])
_IN_BLOCK = 64
"""What each food or head adds to its block, up to `FULL`."""
_FAR = RADIUS * BLOCK + BLOCK // 2

new_canvas, refresh = paths.new_canvas, paths.refresh


def layout(config: Config) -> Layout:
    return centred.layout(CELL_PLANES, NUMBERS, compact.ACTIONS, COMPASS)


@kernel
def observe(sight: Sight, canvas: DistanceMaps, game: int, player: int, slot: int, out: Array) -> None:
    rules, board, snake = sight.rules[game], sight.board[game], sight.snakes[game, player, slot]
    find_foes(sight, game, player, canvas, game)
    count, _ = search_from_head(rules, board, canvas, game, snake.cell, REACH)
    _write_cells(rules, board, canvas, game, snake.cell, count, out)
    own_steps = _write_way(rules, board, canvas, game, snake.cell, count, FIRST, WAY_TO_OWN_FOOD, out)
    steps = _write_way(rules, board, canvas, game, snake.cell, count, LATE, WAY_TO_FOOD, out)
    _write_blocks(rules, board, canvas.foes[game], snake.cell, out)
    numbers = (
        min(24 * snake.length, FULL),
        FULL if snake.length == 1 else 0,
        FULL if snake.length >= FIT_TO_SPLIT else 0,
        FULL * snake.energy // rules.energy,
        _nearness(own_steps - 1),
        _nearness(steps - 1),
        min(4 * sight.players[game, player].alive, FULL),
    )
    centred.write_numbers(out, FIRST_NUMBER, numbers)


@kernel
def _nearness(steps: int) -> int:
    """Return `FULL` for no steps, and 0 from eight steps on."""
    return max(FULL - 32 * steps, 0)


@kernel
def _cell_under(rules: Record, head: int, row: int, column: int) -> int:
    return as_index(head + (row - RADIUS) * rules.stride + column - RADIUS)


@rare_kernel
def _write_cells(
    rules: Record, board: Array, maps: DistanceMaps, game: int, head: int, count: int, out: Array
) -> None:
    """Write the first four planes. Food that the search from the head did not reach counts as `LATE`."""
    nearest, foes = maps.nearest[game], maps.foes[game]
    for row in range(SIDE):
        for column in range(SIDE):
            at, cell = as_index(row * SIDE + column), _cell_under(rules, head, row, column)
            ground = FULL if is_nearest(nearest[cell], head) else HALF
            out[FOODS * AREA + at] = _BY_CLAIM[LATE] if board[cell] == FOOD else 0
            out[GROUND * AREA + at] = ground if board[cell] > 0 else 0
            out[HEADS * AREA + at] = _nearness(2 * steps_of(nearest[cell]))
            out[FOES * AREA + at] = _nearness(steps_of(foes[cell]))
    for food in maps.foods[game, :count]:
        row, column = divmod(food.cell - head + RADIUS * (rules.stride + 1), rules.stride)
        if 0 <= row < SIDE and column < SIDE:
            out[FOODS * AREA + row * SIDE + column] = _BY_CLAIM[food.claim]


@rare_kernel
def _write_way(
    rules: Record,
    board: Array,
    maps: DistanceMaps,
    game: int,
    head: int,
    count: int,
    claim: int,
    plane: int,
    out: Array,
) -> int:
    """Write how much nearer than the head each cell is to food of this claim or a better one.

    Returns:
        The head's own steps to such food.
    """
    steps, visited = search_from_food(rules, board, maps, game, count, claim)
    visits = maps.visits[game]
    for row in range(SIDE):
        for column in range(SIDE):
            cell = _cell_under(rules, head, row, column)
            nearer = steps - steps_of(visits[cell])
            out[as_index(plane * AREA + row * SIDE + column)] = (
                max(32, min(HALF + 64 * nearer, FULL)) if board[cell] > 0 else 0
            )
    clear_visits(maps, game, visited)
    return steps


@rare_kernel
def _write_blocks(rules: Record, board: Array, foes: Array, head: int, out: Array) -> None:
    out[FAR_FOOD * AREA : FIRST_NUMBER * AREA] = 0
    y, x = divmod(head - rules.origin, rules.stride)
    for dy in range(max(-_FAR, 1 - y), min(_FAR + 1, rules.height - 1 - y)):
        for dx in range(max(-_FAR, 1 - x), min(_FAR + 1, rules.width - 1 - x)):
            cell = as_index(head + dy * rules.stride + dx)
            if board[cell] == FOOD or (board[cell] == HEAD and cell != head):
                heads = FAR_FOES if steps_of(foes[cell]) == 0 else FAR_FRIENDS
                plane = FAR_FOOD if board[cell] == FOOD else heads
                at = as_index(plane * AREA + (dy + _FAR) // BLOCK * SIDE + (dx + _FAR) // BLOCK)
                out[at] = min(signed(out[at]) + _IN_BLOCK, FULL)
