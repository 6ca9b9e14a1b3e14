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
    """By game, block of lanes, cell and lane."""
    mines: Array
    """By game and lane: the mine's cell, or 0, which is a wall."""
    tiles: Array
    """By game and lane: the tile that `unless` shows."""
    unless: Array
    """By game, kind, hero and lane: 0 if the mine is of that kind to the hero, and otherwise `TOUCH`."""
    notes: Array
    """By game: the `LANES` in use, and the `mines_changed` that `unless` shows."""


LANES, SHOWN = range(2)
OWN, ENEMYS, TARGET = range(3)


def new_atlas(config: Config, games: int) -> Atlas:
    blocks, cells = config.most_mines // COUNT + 1, (config.largest_size + 2) ** 2
    return Atlas(
        np.zeros((games, blocks, cells, COUNT), np.uint8),
        np.zeros((games, blocks * COUNT), np.uint16),
        np.zeros((games, blocks * COUNT), np.uint8),
        np.zeros((games, TARGET + 1, HEROES, blocks * COUNT), np.uint8),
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
def unless(atlas: Atlas, game: int, block: int, kind: int, hero: int) -> Lanes:
    """What to subtract from nearness, to blank the lanes of all mines but those of a kind."""
    return lanes.load(atlas.unless[game, kind, natural(hero)], block * COUNT)


@kernel
def less(nearness: Lanes, amount: int) -> Lanes:
    return lanes.subtract(nearness, lanes.load(_BYTES, amount * COUNT))


@kernel
def fetch_early(sight: State, atlas: Atlas, game: int) -> None:
    """The atlases of a batch do not fit the cache, so ask for what this game's next observation will read."""
    _, count, cells, _ = atlas.nearness.shape
    status = sight.games[game]
    cell = signed(sight.heroes[game, after(status.turn, 1)].cell)
    for block in range(2):
        for row in range(-1, 2):
            prefetch(atlas.nearness, ((game * count + block) * cells + cell + row * status.stride) * COUNT)


@kernel
def tavern_nearness(atlas: Atlas, game: int, cell: int) -> int:
    return natural(atlas.nearness[game, 0, natural(cell), 0])


@rare_kernel
def _note_owners(sight: State, atlas: Atlas, game: int) -> None:
    atlas.notes[game, SHOWN] = sight.games[game].mines_changed
    for lane in range(blocks(atlas, game) * COUNT):
        tile = sight.tiles[game, atlas.mines[game, lane]]
        if tile == atlas.tiles[game, lane]:
            continue
        atlas.tiles[game, lane] = tile
        for hero in range(HEROES):
            atlas.unless[game, OWN, hero, lane] = TOUCH * (tile != OWNED + hero)
            atlas.unless[game, ENEMYS, hero, lane] = TOUCH * ((tile < OWNED) | (tile == OWNED + hero))
            atlas.unless[game, TARGET, hero, lane] = TOUCH * (not is_target(tile, hero))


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
