"""The original's map generator, which makes the same board from the same random draws.

A board is its top left quarter, mirrored, so all but one of the searches cover only that quarter. A cell can
reach its mirror images exactly when it can reach the quarter's right and bottom edges.
"""

import math
from typing import NamedTuple

import numpy as np

from envs.core.kernel import Array, Record, allocating_kernel, kernel, rare_kernel
from envs.core.kernel.indices import as_index, signed
from envs.core.rng import Key, below, derive
from envs.vindinium.boards import AIR, MINE, TAVERN, WALL
from envs.vindinium.config import ARENA_MINES, ARENA_SIZES, ARENA_WALLS, MIN_SIZE
from envs.vindinium.state import DRAWN, cell_at

FAILED = 0
"""Returned in place of a spawn cell. No hero can stand there, since it is a cell of the rim."""

_ATTEMPTS = _SPAWN_TRIES = 100
_STREAM = np.uint64(0x71D1)


class Draws(NamedTuple):
    """The generator's random numbers: first those `given` by a trace, and then the stream of `key`."""

    key: Key
    given: Array
    drawn: Array
    """Shape (1,): how many numbers have been drawn."""


class _Search(NamedTuple):
    stride: int
    queue: Array
    unseen: Array
    """For each cell, whether the search may still enter it."""


@kernel
def _draw(rng: Draws, count: int) -> int:
    serial = as_index(rng.drawn[0])
    rng.drawn[0] += 1
    return rng.given[serial] if serial < len(rng.given) else below(derive(rng.key, serial), count)


@allocating_kernel
def draw_board(status: Record, seed: int, tiles: Array) -> tuple[int, int]:
    """Generate a board as the server does for a game. Returns its size and hero 1's spawn cell."""
    counter = np.zeros(1, np.int64)
    rng, size, spawn = Draws(derive(_STREAM, seed), counter[:0], counter), 0, FAILED
    while spawn == FAILED:
        size = ARENA_SIZES[0] + 2 * _draw(rng, (ARENA_SIZES[1] - ARENA_SIZES[0]) // 2 + 1)
        walls = ARENA_WALLS[0] + _draw(rng, ARENA_WALLS[1] - ARENA_WALLS[0] + 1)
        mines = ARENA_MINES[0] + _draw(rng, ARENA_MINES[1] - ARENA_MINES[0] + 1)
        size = size if status.given_size == DRAWN else status.given_size
        walls = walls if status.wall_percent == DRAWN else status.wall_percent
        mines = mines if status.mine_percent == DRAWN else status.mine_percent
        spawn = generate(rng, size, walls, mines, status.stride, tiles)
    return size, spawn


@allocating_kernel
def generate(rng: Draws, size: int, walls: int, mines: int, stride: int, tiles: Array) -> int:
    """Fill `tiles` with a board of these percentages. Returns hero 1's spawn cell, or `FAILED`."""
    if size % 2 or size < MIN_SIZE:
        return FAILED
    half, queues = size // 2, np.empty((2, len(tiles)), np.int64)
    unseen = np.empty(len(tiles), np.uint8)
    search, lister = _Search(signed(stride), queues[0], unseen), _Search(signed(stride), queues[1], unseen)
    for cell in range(len(tiles)):
        tiles[cell] = WALL
    for _ in range(_ATTEMPTS):
        for y in range(half):
            for x in range(half):
                cell, drawn = cell_at(stride, x, y), _draw(rng, 100)
                tiles[cell] = MINE if drawn < mines else WALL if drawn < mines + walls else AIR
        spawn, air = _choose_spawn(rng, half, tiles, search)
        if spawn == FAILED or not _wall_in_the_rest(half, tiles, search, air):
            continue
        count = _list_tavern_candidates(half, tiles, lister, spawn)
        for length in range(count, 1, -1):
            other = _draw(rng, length)
            lister.queue[length - 1], lister.queue[other] = lister.queue[other], lister.queue[length - 1]
        for index in range(count):
            y, x = divmod(lister.queue[index] - stride - 1, stride)
            if _try_tavern(half, tiles, search, cell_at(stride, _fold(x, half), _fold(y, half)), spawn, air):
                for y in range(size):
                    for x in range(size):
                        tiles[cell_at(stride, x, y)] = tiles[cell_at(stride, _fold(x, half), _fold(y, half))]
                return spawn
    return FAILED


@kernel
def _fold(position: int, half: int) -> int:
    return min(position, 2 * half - 1 - position)


@kernel
def _open_the_air(half: int, tiles: Array, search: _Search) -> None:
    for cell in range((half + 2) * search.stride):
        search.unseen[cell] = tiles[cell] == AIR


@rare_kernel
def _spread(search: _Search, start: int) -> int:
    """List the cells that `start` reaches, in the original's order: north, east, south, west."""
    stride, queue, unseen = search
    head, tail = 0, 1
    queue[0], unseen[start] = start, 0
    while head < tail:
        for step in (-stride, 1, stride, -1):
            cell = as_index(queue[as_index(head)] + step)
            queue[as_index(tail)] = cell  # kept only if it is new, which spares a branch
            tail += signed(unseen[cell])
            unseen[cell] = 0
        head += 1
    return tail


@rare_kernel
def _air_joining_the_images(half: int, search: _Search, start: int) -> int:
    """Return how many cells of the quarter `start` reaches, or 0 if it cannot reach its mirror images."""
    count, bottom, right = _spread(search, start), False, False
    for index in range(count):
        cell = np.uint32(search.queue[index])
        bottom |= signed(cell) >= half * search.stride
        right |= cell % np.uint32(search.stride) == half
    return count if bottom and right else 0


@kernel
def _choose_spawn(rng: Draws, half: int, tiles: Array, search: _Search) -> tuple[int, int]:
    """Return a spawn cell and how many cells it reaches. A region that fails is closed to later tries."""
    _open_the_air(half, tiles, search)
    for _ in range(_SPAWN_TRIES):
        y = _draw(rng, half - 2)
        spawn = cell_at(search.stride, _draw(rng, half - 2), y)
        air = _air_joining_the_images(half, search, spawn) if search.unseen[spawn] else 0
        if air:
            return spawn, air
    return FAILED, 0


@kernel
def _touches_air(tiles: Array, stride: int, cell: int) -> bool:
    return min(tiles[cell - stride], tiles[cell + stride], tiles[cell - 1], tiles[cell + 1]) == AIR


@kernel
def _wall_in_the_rest(half: int, tiles: Array, search: _Search, air: int) -> bool:
    """Keep the air that the last search listed, and the mines beside it. Returns whether any mine is left."""
    has_mine = False
    for cell in range((half + 1) * search.stride):
        tiles[cell] = max(tiles[cell], WALL)
    for index in range(air):
        tiles[search.queue[index]] = AIR
    for cell in range((half + 1) * search.stride):
        if tiles[cell] == MINE and not _touches_air(tiles, search.stride, cell):
            tiles[cell] = WALL
        has_mine |= tiles[cell] == MINE
    return has_mine


@kernel
def _list_tavern_candidates(half: int, tiles: Array, search: _Search, spawn: int) -> int:
    """By accident, the original reads the board's left half back as a square, and searches that."""
    side, stride = int(math.sqrt(2 * half * half)), search.stride
    for cell in range((side + 2) * stride):
        search.unseen[cell] = 0
    column = row = 0
    for y in range(side):
        for x in range(side):
            search.unseen[cell_at(stride, x, y)] = tiles[cell_at(stride, column, _fold(row, half))] == AIR
            column, row = (0, row + 1) if column == half - 1 else (column + 1, row)
    return _spread(search, spawn)


@kernel
def _try_tavern(half: int, tiles: Array, search: _Search, tavern: int, spawn: int, air: int) -> bool:
    """Build a tavern if it cuts off no air and no mine. The original never accepts one on the spawn cell."""
    if tiles[tavern] != AIR or tavern == spawn:
        return False
    tiles[tavern] = TAVERN
    _open_the_air(half, tiles, search)
    fits = _air_joining_the_images(half, search, spawn) == air - 1
    for step in (-search.stride, 1, search.stride, -1):
        fits &= tiles[tavern + step] != MINE or _touches_air(tiles, search.stride, tavern + step)
    if not fits:
        tiles[tavern] = AIR
    return fits
