"""Walking distances from every cell to every mine, worked out once a game, sixteen mines at a time.

Each mine has a lane of bytes, and lane 0 stands for the nearest tavern. A lane holds nearness: `TOUCH` less
the steps, of which the last is the one into the mine, or 0 if there is no way. Heroes are not in the way.
"""

from typing import NamedTuple

import numpy as np

from envs.core import lanes
from envs.core.indices import natural, signed
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.lanes import COUNT, Lanes
from envs.core.memory import prefetch
from envs.vindinium.boards import AIR, HEROES, MINE, OWNED, TAVERN
from envs.vindinium.config import Config
from envs.vindinium.state import State, after, cell_at, is_target

TOUCH = 255

_BYTES = np.repeat(np.arange(256, dtype=np.uint8), COUNT)


class Atlas(NamedTuple):
    nearness: Array
    """By game: for each cell, the game's blocks of lanes. Unused room comes last and is never touched."""
    taverns: Array
    """By game and cell: lane 0 again, where it is quicker to reach."""
    mines: Array
    """By game and lane: the mine's cell, or 0, which is a wall."""
    tiles: Array
    """By game and lane: the tile that `unless` shows."""
    unless: Array
    """By game, block, hero, kind and lane: 0 if the mine is of that kind to the hero, else `TOUCH`."""
    notes: Array
    """By game: the `LANES` in use, and the `mines_changed` that `unless` shows."""


LANES, SHOWN = range(2)
OWN, ENEMYS, TARGET = range(3)


def new_atlas(config: Config, games: int) -> Atlas:
    blocks, cells = config.most_mines // COUNT + 1, (config.largest_size + 2) ** 2
    return Atlas(
        np.zeros((games, cells * blocks * COUNT), np.uint8),
        np.zeros((games, cells), np.uint8),
        np.zeros((games, blocks * COUNT), np.uint16),
        np.zeros((games, blocks * COUNT), np.uint8),
        np.zeros((games, blocks, HEROES, TARGET + 1, COUNT), np.uint8),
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
    return lanes.load(atlas.nearness[game], (cell * blocks(atlas, game) + block) * COUNT)


@kernel
def unless(atlas: Atlas, game: int, block: int, kind: int, hero: int) -> Lanes:
    """What to subtract from nearness, to blank the lanes of all mines but those of a kind."""
    return lanes.load(atlas.unless[game, natural(block)], (hero * (TARGET + 1) + kind) * COUNT)


@kernel
def less(nearness: Lanes, amount: int) -> Lanes:
    return lanes.subtract(nearness, lanes.load(_BYTES, amount * COUNT))


@kernel
def fetch_early(sight: State, atlas: Atlas, game: int) -> None:
    """The atlases of a batch do not fit the cache, so ask for what this game's next observation reads."""
    status, pitch = sight.games[game], blocks(atlas, game) * COUNT
    cell = signed(sight.heroes[game, after(status.turn, 1)].cell)
    for row in range(-1, 2):
        prefetch(atlas.nearness[game], (cell + row * status.stride) * pitch)
    for index in range(HEROES):
        prefetch(atlas.taverns[game], sight.heroes[game, index].cell)
    for line in range(6):
        prefetch(atlas.unless[game], 64 * line)


@kernel
def tavern_nearness(atlas: Atlas, game: int, cell: int) -> int:
    return natural(atlas.taverns[game, natural(cell)])


@rare_kernel
def _note_owners(sight: State, atlas: Atlas, game: int) -> None:
    atlas.notes[game, SHOWN] = sight.games[game].mines_changed
    for lane in range(blocks(atlas, game) * COUNT):
        tile = sight.tiles[game, atlas.mines[game, lane]]
        if tile == atlas.tiles[game, lane]:
            continue
        atlas.tiles[game, lane] = tile
        for hero in range(HEROES):
            kinds = atlas.unless[game, lane // COUNT, hero, :, lane % COUNT]
            kinds[OWN] = TOUCH * (tile != OWNED + hero)
            kinds[ENEMYS] = TOUCH * ((tile < OWNED) | (tile == OWNED + hero))
            kinds[TARGET] = TOUCH * (not is_target(tile, hero))


@rare_kernel
def _survey(sight: State, atlas: Atlas, game: int) -> None:
    tiles, stride, size = sight.tiles[game], sight.games[game].stride, sight.games[game].side
    nearness, end, used = atlas.nearness[game], (size + 2) * stride, 1
    atlas.mines[game], atlas.tiles[game] = 0, AIR
    for cell in range(end):
        if tiles[cell] >= MINE and used < atlas.mines.shape[1]:
            atlas.mines[game, used] = cell
            used += 1
    atlas.notes[game, LANES] = used
    pitch = blocks(atlas, game) * COUNT
    nearness[: end * pitch] = 0
    for cell in range(end):
        if tiles[cell] == TAVERN:
            nearness[cell * pitch] = TOUCH
    for lane in range(1, used):
        nearness[signed(atlas.mines[game, lane]) * pitch + lane] = TOUCH
    for first in range(0, pitch, COUNT):
        step, is_downwards = 1, True
        while _sweep(tiles, nearness[first:], pitch, stride, size, step, is_downwards):
            step, is_downwards = (
                (-step, is_downwards) if (step > 0) == is_downwards else (step, not is_downwards)
            )
    for cell in range(end):
        atlas.taverns[game, cell] = nearness[cell * pitch]


@kernel
def _sweep(
    tiles: Array, nearness: Array, pitch: int, stride: int, size: int, step: int, is_downwards: bool
) -> bool:
    """Let each cell of air learn from its neighbours, going from one corner. Returns whether any did."""
    learnt = lanes.zeros()
    for y in range(size):
        cell = cell_at(stride, 0 if step > 0 else size - 1, y if is_downwards else size - 1 - y)
        behind = lanes.zeros()
        for _ in range(size):
            here = cell * pitch
            above, below = (
                lanes.load(nearness, here - stride * pitch),
                lanes.load(nearness, here + stride * pitch),
            )
            around = lanes.maximum(lanes.maximum(above, below), lanes.load(nearness, here + step * pitch))
            offered = less(lanes.maximum(around, behind), 1 if tiles[natural(cell)] == AIR else TOUCH)
            known = lanes.load(nearness, here)
            learnt = lanes.maximum(learnt, lanes.subtract(offered, known))
            behind = lanes.maximum(known, offered)
            lanes.store(nearness, here, behind)
            cell += step
    return lanes.largest(learnt) > 0
