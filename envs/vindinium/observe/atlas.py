"""Walking distances from every cell to every mine, worked out once a game, sixteen mines at a time.

Each mine has a lane of bytes, and lane 0 stands for the nearest tavern. A lane holds nearness: `TOUCH` less
the steps, of which the last is the one into the mine, or 0 if there is no way. Heroes are not in the way.
"""

from typing import NamedTuple

import numpy as np

from envs.core import lanes
from envs.core.indices import natural
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.lanes import COUNT, Lanes
from envs.vindinium.boards import AIR, HEROES, MINE, TAVERN
from envs.vindinium.config import Config
from envs.vindinium.state import State, cell_at

TOUCH = 255

_BYTES = np.repeat(np.arange(256, dtype=np.uint8), COUNT)


class Atlas(NamedTuple):
    nearness: Array
    """By game, block of lanes, cell and lane."""
    mines: Array
    """By game and lane: the mine's cell."""
    unless: Array
    """By game, tile less `MINE`, and lane: 0 if the mine is such a tile, and otherwise `TOUCH`."""
    notes: Array
    """By game: the `LANES` in use, and the `mines_changed` that `unless` shows."""


LANES, SHOWN = range(2)


def new_atlas(config: Config, games: int) -> Atlas:
    blocks, cells = config.most_mines // COUNT + 1, (config.largest_size + 2) ** 2
    return Atlas(
        np.zeros((games, blocks, cells, COUNT), np.uint8),
        np.zeros((games, blocks * COUNT), np.uint16),
        np.zeros((games, 1 + HEROES, blocks * COUNT), np.uint8),
        np.zeros((games, 2), np.int32),
    )


@kernel
def refresh(sight: State, atlas: Atlas, game: int, new_game: bool) -> None:
    if new_game:
        _survey(sight, atlas, game)
    if new_game or atlas.notes[game, SHOWN] != sight.games[game].mines_changed:
        _note_owners(sight, atlas, game)


@kernel
def blocks(atlas: Atlas, game: int) -> int:
    return natural(atlas.notes[game, LANES] + COUNT - 1) // COUNT


@kernel
def at(atlas: Atlas, game: int, block: int, cell: int) -> Lanes:
    return lanes.load(atlas.nearness[game, natural(block)], cell * COUNT)


@kernel
def only(atlas: Atlas, game: int, block: int, nearness: Lanes, tile: int) -> Lanes:
    """Blank the lanes of all but the mines that are this tile."""
    return lanes.subtract(nearness, lanes.load(atlas.unless[game, natural(tile - MINE)], block * COUNT))


@kernel
def less(nearness: Lanes, amount: int) -> Lanes:
    return lanes.subtract(nearness, lanes.load(_BYTES, amount * COUNT))


@kernel
def tavern_nearness(atlas: Atlas, game: int, cell: int) -> int:
    return natural(atlas.nearness[game, 0, natural(cell), 0])


@rare_kernel
def _note_owners(sight: State, atlas: Atlas, game: int) -> None:
    atlas.notes[game, SHOWN] = sight.games[game].mines_changed
    for owner in range(1 + HEROES):
        for block in range(blocks(atlas, game)):
            lanes.store(atlas.unless[game, owner], block * COUNT, lanes.load(_BYTES, TOUCH * COUNT))
    for lane in range(1, atlas.notes[game, LANES]):
        tile = sight.tiles[game, atlas.mines[game, lane]]
        if tile >= MINE:  # on the wire a hero can hide one
            atlas.unless[game, natural(tile - MINE), lane] = 0


@rare_kernel
def _survey(sight: State, atlas: Atlas, game: int) -> None:
    tiles, stride, size = sight.tiles[game], sight.games[game].stride, sight.games[game].side
    nearness, end, used = atlas.nearness[game], (size + 2) * stride, 1
    for cell in range(end):
        if tiles[cell] >= MINE and used < atlas.mines.shape[1]:
            atlas.mines[game, used] = cell
            used += 1
    atlas.notes[game, LANES] = used
    for block in range(blocks(atlas, game)):
        for cell in range(end):
            lanes.store(nearness[block], cell * COUNT, lanes.zeros())
    for cell in range(end):
        if tiles[cell] == TAVERN:
            nearness[0, cell, 0] = TOUCH
    for lane in range(1, used):
        nearness[lane // COUNT, atlas.mines[game, lane], lane % COUNT] = TOUCH
    for block in range(blocks(atlas, game)):
        step = 1
        while _sweep(tiles, nearness[block], stride, size, step):
            step = -step


@kernel
def _sweep(tiles: Array, nearness: Array, stride: int, size: int, step: int) -> bool:
    """Let each cell of air learn from its neighbours, forwards or backwards. Returns whether any did."""
    learnt = lanes.zeros()
    for y in range(size):
        cell = cell_at(stride, 0, y) if step > 0 else cell_at(stride, size - 1, size - 1 - y)
        behind = lanes.zeros()
        for _ in range(size):
            known = lanes.load(nearness, cell * COUNT)
            around = lanes.maximum(
                lanes.maximum(
                    lanes.load(nearness, (cell - stride) * COUNT),
                    lanes.load(nearness, (cell + stride) * COUNT),
                ),
                lanes.load(nearness, (cell + step) * COUNT),
            )
            offered = less(lanes.maximum(around, behind), 1 if tiles[natural(cell)] == AIR else TOUCH)
            learnt = lanes.maximum(learnt, lanes.subtract(offered, known))
            behind = lanes.maximum(known, offered)
            lanes.store(nearness, cell * COUNT, behind)
            cell += step
    return lanes.largest(learnt) > 0
