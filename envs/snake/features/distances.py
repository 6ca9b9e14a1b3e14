"""Breadth-first searches that find what lies each way from a head, and which head gets there first.

The views `paths` and `grid` and the bot `rule` use them. Call `find_heads` once a tick, `find_foes` once for
each player, and then `search_from_head` for each snake.

The marks on the board have no owner, so a foe is any head that is not one of the player's own snakes.
"""

from typing import NamedTuple

import numpy as np

from envs.core.kernel import Array, Record, kernel, rare_kernel, record
from envs.core.kernel.arrays import find_byte
from envs.core.kernel.indices import as_index, signed
from envs.core.stored import stored_as
from envs.snake.config import Config
from envs.snake.rules.maps import NOWHERE
from envs.snake.state import ALIVE, FOOD, HEAD, MOVES, Sight, board_cells, step

# A head's claim to a cell: it alone is the nearest, it is one of the nearest, or others are nearer.
FIRST, TIED, LATE = range(3)
CLAIMS = 3

CLOSE = 2
"""A cell is disputed if a foe is at most this much further from it than the nearest head."""
HEAD_REACH = 10
"""How far the search from all heads goes. Beyond it, any head that reaches a cell counts as the first."""
FAR = 1000
LEAST_REACH, USUAL_REACH = 4, 8
ENOUGH_FOOD = 8
"""A search may stop from `LEAST_REACH` on with this much food, and from `USUAL_REACH` on with any."""

# A visit of a cell is one integer. Its high bits are the distance plus 1, and its low bits are the union of
# the labels of the heads, or of the first moves, that reach the cell in that distance.
_LABEL_BITS = 40
_LABELS = (1 << _LABEL_BITS) - 1
_CELL_BITS = _LABEL_BITS // 2
_LEFT_OUT = 1
_NOBODY = -1

FOUND_FOOD = record(
    cell=np.int32,  # the food's cell
    distance=np.int16,  # its steps from the head
    moves=np.int8,  # bit m is set if a shortest path to it begins with move m
    claim=np.int8,  # FIRST, TIED or LATE
    disputed=np.bool_,  # whether a foe is nearly as near to it as the nearest head
)
WAY = record(
    depth=np.int32,  # the length of the longest shortest path that begins with this move; 0 if it is blocked
    ground=np.int32,  # the number of cells on such paths that this head reaches first
    front=np.int32,  # how many of those cells are disputed
)


@stored_as("nearest foes player visits queue meals ways")
class DistanceMaps(NamedTuple):
    """The results of the searches, and their scratch space.

    Each array has a first axis of entries. A view keeps an entry for each game, and a bot has just one.
    """

    nearest: Array
    """By cell, the visit of the nearest heads, which `find_heads` fills."""
    foes: Array
    """By cell, the visit of one player's nearest foes, which `find_foes` fills."""
    player: Array
    """The player whose foes those are."""
    visits: Array
    """By cell, the visits of the search from one head. They are 0 between searches."""
    queue: Array
    """The queue of the current search."""
    foods: Array
    """A `FOUND_FOOD` record for each food that the last `search_from_head` found."""
    ways: Array
    """A `WAY` record for each move, from the same search."""


def new_distance_maps(config: Config, games: int) -> DistanceMaps:
    cells = board_cells(config)
    # Every cell at the last distance that is searched may hold food.
    most_foods = min(cells, ENOUGH_FOOD + 2 * (LEAST_REACH + 1) ** 2 + 4 * max(config.width, config.height))
    return DistanceMaps(
        np.zeros((games, cells), np.int64),
        np.zeros((games, cells), np.int64),
        np.zeros(games, np.int64),
        np.zeros((games, cells), np.int64),
        np.zeros((games, cells), np.int32),
        np.zeros((games, most_foods), FOUND_FOOD),
        np.zeros((games, MOVES), WAY),
    )


@rare_kernel
def find_nearest(rules: Record, board: Array, left_out: Array, visits: Array, queue: Array) -> None:
    """Search from all heads at once, except those of the snakes in `left_out`."""
    visits[:] = 0
    for slot in range(len(left_out)):
        if left_out[slot].status == ALIVE:
            visits[as_index(left_out[slot].cell)] = _LEFT_OUT
    start = end = 0
    cell = find_byte(board, 0, len(board), HEAD)
    while cell != NOWHERE:
        if visits[cell] != _LEFT_OUT:
            visits[cell], queue[end] = _visit(0) | _label(cell), cell
            end += 1
        cell = find_byte(board, cell + 1, len(board), HEAD)
    for distance in range(1, HEAD_REACH + 1):
        start, end = end, _spread(rules, board, visits, queue, start, end, distance)


@kernel
def find_heads(sight: Sight, game: int, maps: DistanceMaps, entry: int) -> None:
    """Find the nearest head to each cell, at the start of a game's tick."""
    nobody = sight.snakes[game, 0, :0]
    find_nearest(sight.rules[game], sight.board[game], nobody, maps.nearest[entry], maps.queue[entry])
    maps.player[entry] = _NOBODY


@kernel
def find_foes(sight: Sight, game: int, player: int, maps: DistanceMaps, entry: int) -> None:
    """Find a player's nearest foe to each cell, if that is not done yet. Until then no cell is disputed."""
    if maps.player[entry] != player:
        own = sight.snakes[game, player, : sight.players[game, player].slots]
        find_nearest(sight.rules[game], sight.board[game], own, maps.foes[entry], maps.queue[entry])
        maps.player[entry] = player


@kernel
def steps_of(visit: int) -> int:
    """Return the distance in a visit, or `FAR` if the cell was not visited."""
    return (visit >> _LABEL_BITS) - 1 if visit > _LEFT_OUT else FAR


@kernel
def is_nearest(visit: int, head: int) -> bool:
    """Return whether the head on this cell, and no other, is the nearest in a visit of `find_heads`."""
    return visit & _LABELS == _label(head)


@rare_kernel
def search_from_head(
    rules: Record, board: Array, maps: DistanceMaps, entry: int, head: int, reach: int
) -> tuple[int, int]:
    """Search up to `reach` steps from a head, and fill `ways` and `foods`, with the nearest food first.

    Returns:
        The number of foods found, and the distance that was searched.
    """
    nearest, foes, knows_foes = maps.nearest[entry], maps.foes[entry], maps.player[entry] != _NOBODY
    visits, queue, foods, ways = maps.visits[entry], maps.queue[entry], maps.foods[entry], maps.ways[entry]
    visits[head], queue[0] = _visit(0), head
    start = end = 1
    for move in range(MOVES):
        cell = head + step(rules, move)
        ways[move].depth = 0
        if board[cell] > 0:
            visits[cell], queue[end] = _visit(1) | 1 << move, cell
            end += 1

    own, count, distance, ground, front = _label(head), 0, 1, 0, 0
    while True:
        open_moves, alone = 0, _visit(distance) | own
        for at in range(start, end):
            cell = as_index(queue[as_index(at)])
            moves, least = visits[cell] & _LABELS, steps_of(nearest[cell])
            is_first = (nearest[cell] == alone) | (least > distance)
            is_disputed = knows_foes & (steps_of(foes[cell]) <= min(least, distance) + CLOSE)
            open_moves |= moves
            ground += _tally(moves) if is_first else 0
            front += _tally(moves) if is_first & is_disputed else 0
            if board[cell] == FOOD and count < len(foods):
                food = foods[as_index(count)]
                food.cell, food.distance, food.moves, food.disputed = cell, distance, moves, is_disputed
                food.claim = FIRST if is_first else TIED if least == distance else LATE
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
        ways[move].ground, ways[move].front = ground >> 15 * move & 0x7FFF, front >> 15 * move & 0x7FFF
    clear_visits(maps, entry, end)
    return count, distance


@kernel
def search_from_food(
    rules: Record, board: Array, maps: DistanceMaps, entry: int, count: int, claim: int
) -> tuple[int, int]:
    """Search back from those of the first `count` `foods` that have this claim or a better one.

    It fills `visits` to one step further than the head is from them. Call `clear_visits` afterwards.

    Returns:
        The head's steps to the nearest such food, or `FAR`, and the number of cells that were visited.
    """
    visits, queue = maps.visits[entry], maps.queue[entry]
    start, end, steps = 0, 0, FAR
    for food in maps.foods[entry, :count]:
        if food.claim <= claim:
            visits[food.cell], queue[end] = _visit(0), food.cell
            end, steps = end + 1, min(steps, signed(food.distance))
    for distance in range(1, steps + 2 if end else 0):
        start, end = end, _spread(rules, board, visits, queue, start, end, distance)
    return steps, end


@kernel
def clear_visits(maps: DistanceMaps, entry: int, visited: int) -> None:
    visits, queue = maps.visits[entry], maps.queue[entry]
    for at in range(visited):
        visits[as_index(queue[at])] = 0


@kernel
def _spread(
    rules: Record, board: Array, visits: Array, queue: Array, start: int, end: int, distance: int
) -> int:
    """Visit the open neighbours of `queue[start:end]`, and return the queue's new end.

    Unlike `envs.core.grid.paths.flood` it carries labels, and it has no branch that depends on the board.
    """
    level, stride, tail = _visit(distance), as_index(rules.stride), end
    for at in range(start, end):
        cell = as_index(queue[as_index(at)])
        visit = level | visits[cell] & _LABELS
        for offset in (-1, 1, -stride, stride):
            other = as_index(cell + offset)
            before = visits[other]
            is_new = (before == 0) & (board[other] > 0)
            visits[other] = before | (visit if is_new | (before >= level) else 0)
            queue[as_index(tail)] = other
            tail += 1 if is_new else 0
    return tail


@kernel
def _visit(distance: int) -> int:
    return (distance + 1) << _LABEL_BITS


@kernel
def _label(cell: int) -> int:
    """A head's label is its cell beside the complement of that, so a union of two labels is never a label."""
    bits = as_index(cell)
    return bits | (~bits << _CELL_BITS) & _LABELS


@kernel
def _tally(moves: int) -> int:
    """Spread four bits into four counters of 15 bits, so that one addition counts for all four moves."""
    return moves * (1 | 1 << 14 | 1 << 28 | 1 << 42) & (1 | 1 << 15 | 1 << 30 | 1 << 45)
