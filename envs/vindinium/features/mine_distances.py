"""Walking distances from every cell to every mine, worked out once a game, sixteen mines at a time.

Each mine has a lane of bytes, and lane 0 stands for the nearest tavern. A lane holds nearness: `TOUCH` less
the steps, of which the last is the one into the mine, or 0 if there is no way. Heroes are not in the way.
"""

from typing import NamedTuple

import numpy as np

from envs.core.grid import DX, DY
from envs.core.kernel import Array, kernel, rare_kernel, simd
from envs.core.kernel.arrays import prefetch
from envs.core.kernel.indices import as_index, signed
from envs.core.kernel.simd import COUNT, Vector
from envs.vindinium.boards import AIR, HEROES, MINE, OWNED, TAVERN
from envs.vindinium.config import Config
from envs.vindinium.features.simd_neighbours import Neighbours
from envs.vindinium.state import State, after, cell_at

TOUCH = 255

_STEP_COSTS = np.repeat(np.where(np.arange(OWNED + HEROES) == AIR, 1, TOUCH).astype(np.uint8), COUNT)
"""By tile: the nearness that is lost on the way through."""


class MineDistances(NamedTuple):
    nearness: Array
    """By game: for each cell, the game's blocks of lanes. Unused room comes last and is never touched."""
    taverns: Array
    """By game and cell: lane 0 again, where it is quicker to reach."""
    mines: Array
    """By game and lane: the mine's cell, or 0, which is a wall."""
    tiles: Array
    """By game and lane: the tile on that cell."""
    notes: Array
    """By game: the `LANES` in use, and the `mines_changed` that `tiles` shows."""


LANES, SHOWN = range(2)


def new_distances(config: Config, games: int) -> MineDistances:
    blocks, cells = config.most_mines // COUNT + 1, (config.largest_size + 2) ** 2
    return MineDistances(
        np.zeros((games, cells * blocks * COUNT), np.uint8),
        np.zeros((games, cells), np.uint8),
        np.zeros((games, blocks * COUNT), np.uint16),
        np.zeros((games, blocks * COUNT), np.uint8),
        np.zeros((games, 2), np.int32),
    )


@kernel
def refresh(sight: State, distances: MineDistances, game: int, new_game: bool) -> None:
    if new_game:
        _measure_board(sight, distances, game)
    if new_game or distances.notes[game, SHOWN] != sight.games[game].mines_changed:
        _copy_owners(sight, distances, game)


@kernel
def blocks(distances: MineDistances, game: int) -> int:
    return as_index(distances.notes[game, LANES] + COUNT - 1) // COUNT


@kernel
def around(distances: MineDistances, game: int, block: int, cell: int, stride: int) -> Neighbours:
    pitch, nearness = blocks(distances, game) * COUNT, distances.nearness[game]
    here = cell * pitch + block * COUNT

    def at(direction: int) -> Vector:
        return simd.load(nearness, here + (DY[direction] * stride + DX[direction]) * pitch)

    return at(0), at(1), at(2), at(3), simd.load(nearness, here)


@kernel
def tiles_of(distances: MineDistances, game: int, block: int) -> Vector:
    """A lane that stands for no mine has a wall."""
    return simd.load(distances.tiles[game], block * COUNT)


@kernel
def prefetch_distances(sight: State, distances: MineDistances, game: int) -> None:
    """The atlases of a batch do not fit the cache, so ask for what this game's next observation reads."""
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
def tavern_nearness(distances: MineDistances, game: int, cell: int) -> int:
    return as_index(distances.taverns[game, as_index(cell)])


@kernel
def _copy_owners(sight: State, distances: MineDistances, game: int) -> None:
    distances.notes[game, SHOWN] = sight.games[game].mines_changed
    for block in range(blocks(distances, game)):
        for lane in range(block * COUNT, (block + 1) * COUNT):
            distances.tiles[game, lane] = sight.tiles[game, distances.mines[game, lane]]


@rare_kernel
def _measure_board(sight: State, distances: MineDistances, game: int) -> None:
    tiles, stride, size = sight.tiles[game], sight.games[game].stride, sight.games[game].side
    nearness, end, used = distances.nearness[game], (size + 2) * stride, 1
    distances.mines[game] = 0
    for cell in range(end):
        if tiles[cell] >= MINE and used < distances.mines.shape[1]:
            distances.mines[game, used] = cell
            used += 1
    distances.notes[game, LANES] = used
    pitch = blocks(distances, game) * COUNT
    nearness[: end * pitch] = 0
    for cell in range(end):
        if tiles[cell] == TAVERN:
            nearness[cell * pitch] = TOUCH
    for lane in range(1, used):
        nearness[signed(distances.mines[game, lane]) * pitch + lane] = TOUCH
    for first in range(0, pitch, COUNT):
        _spread(tiles, nearness[first:], pitch, stride, signed(size))
    for cell in range(end):
        distances.taverns[game, cell] = nearness[cell * pitch]


@kernel
def _spread(tiles: Array, nearness: Array, pitch: int, stride: int, size: int) -> None:
    """Go down and up the board, and settle each row whose neighbours have learnt something."""
    rows = (1 << size) - 1
    stale, is_downwards = rows, True
    while stale:
        for count in range(size):
            y = count if is_downwards else size - 1 - count
            if stale >> y & 1:
                learnt = _settle(tiles, nearness, pitch, stride, cell_at(stride, 0, y), size)
                stale = stale ^ 1 << y | (0b101 << y >> 1 & rows if learnt else 0)
        is_downwards = not is_downwards


@kernel
def _settle(tiles: Array, nearness: Array, pitch: int, stride: int, first: int, size: int) -> bool:
    """Let a row's air learn from the rows beside it, and from itself both ways. Returns whether any did."""
    learnt = behind = simd.zeros()
    for cell in range(as_index(first), as_index(first + size)):
        at, toll = cell * pitch, simd.load(_STEP_COSTS, tiles[cell] * COUNT)
        beside = simd.maximum(
            simd.load(nearness, at - stride * pitch), simd.load(nearness, at + stride * pitch)
        )
        known = simd.load(nearness, at)
        behind = simd.maximum(simd.maximum(known, simd.subtract(beside, toll)), simd.subtract(behind, toll))
        learnt = simd.maximum(learnt, simd.subtract(behind, known))
        simd.store(nearness, at, behind)
    for cell in range(first + size - 2, first - 1, -1):
        at, toll = cell * pitch, simd.load(_STEP_COSTS, tiles[as_index(cell)] * COUNT)
        known = simd.load(nearness, at)
        behind = simd.maximum(known, simd.subtract(behind, toll))
        learnt = simd.maximum(learnt, simd.subtract(behind, known))
        simd.store(nearness, at, behind)
    return simd.largest(learnt) > 0
