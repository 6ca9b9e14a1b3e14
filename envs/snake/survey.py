"""What lies each way from a head, and who gets there first. The view `paths` and the bot `rule` read it.

It needs the board alone, whose marks have no owner: a rival is any other head.
"""

from typing import NamedTuple

import numpy as np

from envs.core.indices import natural
from envs.core.kernel import Array, Record, kernel, rare_kernel, record
from envs.core.memory import find_byte
from envs.snake.board import NOWHERE
from envs.snake.config import Config
from envs.snake.state import FOOD, HEAD, MOVES, board_cells, step

# Who is nearest to a cell: this head alone, this one and others, or only others.
FIRST, TIED, LATE = range(3)
CLAIMS = 3

RIVAL_REACH = 10
"""Further than this from every head, a cell counts as the first comer's."""
LEAST_REACH, USUAL_REACH = 4, 8
ENOUGH_FOOD = 8
"""A search stops at `LEAST_REACH` or later with this much food, and at `USUAL_REACH` or later with any."""

# A visit is one number: the distance plus 1, above the union of the labels that got there as soon.
_LABEL_BITS = 40
_LABELS = (1 << _LABEL_BITS) - 1
_CELL_BITS = _LABEL_BITS // 2

MEAL = record(cell=np.int32, distance=np.int16, moves=np.int8, claim=np.int8)
"""A food. Bit m of `moves` is set if a shortest way to it begins with move m."""
WAY = record(
    depth=np.int32,  # the length of the longest shortest way that begins with this move; 0 if it is blocked
    ground=np.int32,  # the cells on such ways to which this head is the first
)


class Survey(NamedTuple):
    """By game. Only `nearest` lasts from one search to the next."""

    nearest: Array
    """By cell: the visit of the nearest heads."""
    visits: Array
    queue: Array
    meals: Array
    ways: Array


def new_survey(config: Config, games: int) -> Survey:
    cells = board_cells(config)
    # The level that ends a search can hold food all round.
    most_meals = min(cells, ENOUGH_FOOD + 2 * (LEAST_REACH + 1) ** 2 + 4 * max(config.width, config.height))
    return Survey(
        np.zeros((games, cells), np.int64),
        np.zeros((games, cells), np.int64),
        np.zeros((games, cells), np.int32),
        np.zeros((games, most_meals), MEAL),
        np.zeros((games, MOVES), WAY),
    )


@rare_kernel
def find_nearest_heads(rules: Record, board: Array, nearest: Array, queue: Array) -> None:
    """Search from all heads at once. Call it once a tick, before `look_around`."""
    nearest[:] = 0
    start = end = 0
    cell = find_byte(board, 0, len(board), HEAD)
    while cell != NOWHERE:
        nearest[cell], queue[end] = _visit(0) | _label(cell), cell
        cell, end = find_byte(board, cell + 1, len(board), HEAD), end + 1
    for distance in range(1, RIVAL_REACH + 1):
        start, end = end, _spread(rules, board, nearest, queue, start, end, distance)


@rare_kernel
def look_around(
    rules: Record, board: Array, survey: Survey, game: int, head: int, reach: int
) -> tuple[int, int]:
    """Fill `meals`, nearest first, and `ways`. Returns the number of meals and the distance searched."""
    nearest, visits, queue = survey.nearest[game], survey.visits[game], survey.queue[game]
    meals, ways = survey.meals[game], survey.ways[game]
    visits[head], queue[0] = _visit(0), head
    start = end = 1
    for move in range(MOVES):
        cell = head + step(rules, move)
        ways[move].depth = 0
        if board[cell] > 0:
            visits[cell], queue[end] = _visit(1) | 1 << move, cell
            end += 1

    own, count, distance, ground = _label(head), 0, 1, 0
    while True:
        open_moves, level = 0, _visit(distance)
        for at in range(start, end):
            cell = natural(queue[natural(at)])
            moves, heads = visits[cell] & _LABELS, nearest[cell]
            is_first = (heads == level | own) | (heads == 0) | (heads >= _visit(distance + 1))
            open_moves |= moves
            ground += _tally(moves) if is_first else 0
            if board[cell] == FOOD and count < len(meals):
                meal = meals[natural(count)]
                meal.cell, meal.distance, meal.moves = cell, distance, moves
                meal.claim = FIRST if is_first else TIED if heads >= level else LATE
                count += 1
        for move in range(MOVES):
            if open_moves >> move & 1:
                ways[move].depth = distance
        wanted = 1 if distance >= USUAL_REACH else ENOUGH_FOOD
        if start == end or distance >= reach or (distance >= LEAST_REACH and count >= wanted):
            break
        distance += 1
        start, end = end, _spread(rules, board, visits, queue, start, end, distance)

    for move in range(MOVES):
        ways[move].ground = ground >> 15 * move & 0x7FFF
    for at in range(end):
        visits[natural(queue[at])] = 0
    return count, distance


@kernel
def _spread(
    rules: Record, board: Array, visits: Array, queue: Array, start: int, end: int, distance: int
) -> int:
    """Visit the open neighbours of `queue[start:end]`, and return the queue's new end.

    Unlike `envs.core.paths.flood` it carries labels, and it has no branch that depends on the board.
    """
    level, stride, tail = _visit(distance), natural(rules.stride), end
    for at in range(start, end):
        cell = natural(queue[natural(at)])
        visit = level | visits[cell] & _LABELS
        for offset in (-1, 1, -stride, stride):
            other = natural(cell + offset)
            before = visits[other]
            is_new = (before == 0) & (board[other] > 0)
            visits[other] = before | (visit if is_new | (before >= level) else 0)
            queue[natural(tail)] = other
            tail += 1 if is_new else 0
    return tail


@kernel
def _visit(distance: int) -> int:
    return (distance + 1) << _LABEL_BITS


@kernel
def _label(cell: int) -> int:
    """A cell's bits beside their complement, so that a union of two labels is no label."""
    bits = natural(cell)
    return bits | (~bits << _CELL_BITS) & _LABELS


@kernel
def _tally(moves: int) -> int:
    """Spread four bits into four counters of 15 bits."""
    return moves * (1 | 1 << 14 | 1 << 28 | 1 << 42) & (1 | 1 << 15 | 1 << 30 | 1 << 45)
