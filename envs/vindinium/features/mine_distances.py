"""Walking distances from every cell to every mine, worked out once a game with SIMD vectors.

Each cell has one byte for each goal. Goal 0 is the nearest tavern and the others are the mines. A block is 16
goals, which fill one vector. The byte is a nearness: `TOUCH` less the steps to the goal, counting the step
into it, or 0 if there is no way. Heroes are not treated as obstacles.
"""

from typing import NamedTuple

import numpy as np

from envs.core.grid import DX, DY
from envs.core.kernel import Array, kernel, rare_kernel, simd
from envs.core.kernel.arrays import prefetch
from envs.core.kernel.indices import as_index, signed, unsigned
from envs.core.kernel.simd import COUNT, Vector
from envs.core.stored import stored_as
from envs.vindinium.boards import AIR, HEROES, MINE, OWNED, TAVERN, WALL
from envs.vindinium.config import Config
from envs.vindinium.features.simd_neighbours import Neighbours
from envs.vindinium.state import State, after, cell_at

TOUCH = 255
PAD = 4
"""The margin around `Distances.air`, which lets a window hang over the edge of the board."""

_STEP_COSTS = np.repeat(np.where(np.arange(OWNED + HEROES) == AIR, 1, TOUCH).astype(np.uint8), COUNT)
"""For each tile, a vector of the nearness that is lost by stepping through it."""


@stored_as("nearness taverns mines tiles notes air")
class Distances(NamedTuple):
    """The canvas of the views `compact` and `grid`."""

    nearness: Array
    """Shape (games, cells * goals), uint8. A game packs the blocks that it uses, and leaves the rest."""
    taverns: Array
    """Shape (games, cells), uint8: a copy of goal 0, which is quicker to read."""
    mines: Array
    """Shape (games, goals), uint16: each mine's cell. Other goals have cell 0, which is a wall."""
    tiles: Array
    """Shape (games, goals), uint8: the tile on that cell, which tells the mine's owner."""
    counters: Array
    """Shape (games, 2), int32: the `GOALS` in use, and the `mines_changed` that is `SHOWN` in `tiles`."""
    air: Array
    """Shape (games, padded rows), uint64: a bit for each cell of air."""


GOALS, SHOWN = range(2)


def new_distances(config: Config, games: int) -> Distances:
    goals, cells = (config.most_mines // COUNT + 1) * COUNT, (config.largest_size + 2) ** 2
    return Distances(
        np.zeros((games, cells * goals), np.uint8),
        np.zeros((games, cells), np.uint8),
        np.zeros((games, goals), np.uint16),
        np.zeros((games, goals), np.uint8),
        np.zeros((games, 2), np.int32),
        np.zeros((games, config.largest_size + 4 * PAD), np.uint64),
    )


@kernel
def refresh(sight: State, distances: Distances, game: int, new_game: bool) -> None:
    if new_game:
        _measure_board(sight, distances, game)
        _mark_air(sight, distances.air[game], game)
    if new_game or distances.counters[game, SHOWN] != sight.games[game].mines_changed:
        _copy_owners(sight, distances, game)


@kernel
def blocks(distances: Distances, game: int) -> int:
    return as_index(distances.counters[game, GOALS] + COUNT - 1) // COUNT


@kernel
def around(distances: Distances, game: int, block: int, cell: int, stride: int) -> Neighbours:
    """Return a block's nearness at a cell's four neighbours, and at the cell itself."""
    pitch, nearness = blocks(distances, game) * COUNT, distances.nearness[game]
    here = cell * pitch + block * COUNT

    def at(direction: int) -> Vector:
        return simd.load(nearness, here + (DY[direction] * stride + DX[direction]) * pitch)

    return at(0), at(1), at(2), at(3), simd.load(nearness, here)


@kernel
def at_cell(distances: Distances, game: int, block: int, cell: int) -> Vector:
    """Return a block's nearness at one cell."""
    return simd.load(distances.nearness[game], (cell * blocks(distances, game) + block) * COUNT)


@kernel
def tiles_of(distances: Distances, game: int, block: int) -> Vector:
    """Return the tiles of a block's goals. A goal that is no mine has a wall."""
    return simd.load(distances.tiles[game], block * COUNT)


@kernel
def other_goals(tiles: Vector, player: int) -> tuple[Vector, Vector]:
    """Given a block's tiles, flag with 255 the goals that are no targets, and those that no enemy owns."""
    no_target = simd.maximum(simd.equal(tiles, simd.full(OWNED + player)), simd.equal(tiles, simd.full(WALL)))
    return no_target, simd.maximum(no_target, simd.equal(tiles, simd.full(MINE)))


@kernel
def prefetch_distances(sight: State, distances: Distances, game: int) -> None:
    """Prefetch what this game's next observation reads, since a batch's distances do not fit the cache."""
    status, pitch = sight.games[game], blocks(distances, game) * COUNT
    cell = signed(sight.heroes[game, after(status.turn, 1)].cell)
    for first in ((cell - status.stride) * pitch, (cell + status.stride) * pitch):
        prefetch(distances.nearness[game], first)
        prefetch(distances.nearness[game], first + pitch - 1)
    for first in ((cell - 1) * pitch, cell * pitch, (cell + 1) * pitch, (cell + 2) * pitch - 1):
        prefetch(distances.nearness[game], first)
    for index in range(HEROES):
        prefetch(distances.taverns[game], sight.heroes[game, index].cell)
    prefetch(distances.tiles[game], 0)


@kernel
def tavern_nearness(distances: Distances, game: int, cell: int) -> int:
    return as_index(distances.taverns[game, as_index(cell)])


@kernel
def _copy_owners(sight: State, distances: Distances, game: int) -> None:
    distances.counters[game, SHOWN] = sight.games[game].mines_changed
    for block in range(blocks(distances, game)):
        for goal in range(block * COUNT, (block + 1) * COUNT):
            distances.tiles[game, goal] = sight.tiles[game, distances.mines[game, goal]]


@rare_kernel
def _mark_air(sight: State, air: Array, game: int) -> None:
    status = sight.games[game]
    for y in range(len(air) - PAD):
        bits = 0
        for x in range(status.side if y < status.side else 0):
            bits |= (sight.tiles[game, cell_at(status.stride, x, y)] == AIR) << x
        air[y + PAD] = unsigned(bits) << unsigned(PAD)


@rare_kernel
def _measure_board(sight: State, distances: Distances, game: int) -> None:
    tiles, stride, size = sight.tiles[game], sight.games[game].stride, sight.games[game].side
    nearness, end, used = distances.nearness[game], (size + 2) * stride, 1
    distances.mines[game] = 0
    for cell in range(end):
        if tiles[cell] >= MINE and used < distances.mines.shape[1]:
            distances.mines[game, used] = cell
            used += 1
    distances.counters[game, GOALS] = used
    pitch = blocks(distances, game) * COUNT
    nearness[: end * pitch] = 0
    for cell in range(end):
        if tiles[cell] == TAVERN:
            nearness[cell * pitch] = TOUCH
    for goal in range(1, used):
        nearness[signed(distances.mines[game, goal]) * pitch + goal] = TOUCH
    for first in range(0, pitch, COUNT):
        _spread(tiles, nearness[first:], pitch, stride, signed(size))
    for cell in range(end):
        distances.taverns[game, cell] = nearness[cell * pitch]


@kernel
def _spread(tiles: Array, nearness: Array, pitch: int, stride: int, size: int) -> None:
    """Sweep down and up the board, and update each row that lies beside a changed one."""
    rows = (1 << size) - 1
    stale, is_downwards = rows, True
    while stale:
        for count in range(size):
            y = count if is_downwards else size - 1 - count
            if stale >> y & 1:
                changed = _settle(tiles, nearness, pitch, stride, cell_at(stride, 0, y), size)
                stale = stale ^ 1 << y | (0b101 << y >> 1 & rows if changed else 0)
        is_downwards = not is_downwards


@kernel
def _settle(tiles: Array, nearness: Array, pitch: int, stride: int, first: int, size: int) -> bool:
    """Update a row from the rows beside it, and along itself both ways. Returns whether anything changed."""
    changed = behind = simd.zeros()
    for cell in range(as_index(first), as_index(first + size)):
        at, cost = cell * pitch, simd.load(_STEP_COSTS, tiles[cell] * COUNT)
        north, south = simd.load(nearness, at - stride * pitch), simd.load(nearness, at + stride * pitch)
        beside, known = simd.maximum(north, south), simd.load(nearness, at)
        behind = simd.maximum(simd.maximum(known, simd.subtract(beside, cost)), simd.subtract(behind, cost))
        changed = simd.maximum(changed, simd.subtract(behind, known))
        simd.store(nearness, at, behind)
    for cell in range(first + size - 2, first - 1, -1):
        at, cost = cell * pitch, simd.load(_STEP_COSTS, tiles[as_index(cell)] * COUNT)
        known = simd.load(nearness, at)
        behind = simd.maximum(known, simd.subtract(behind, cost))
        changed = simd.maximum(changed, simd.subtract(behind, known))
        simd.store(nearness, at, behind)
    return simd.largest(changed) > 0
