"""`board`: the whole board, centred in 28x28 cells. Heroes come in order of play, the observer first."""

from typing import NamedTuple

import numpy as np

from envs.core import defaults
from envs.core.grid.layouts import planes_layout
from envs.core.kernel import Array, rare_kernel
from envs.core.kernel.indices import as_index
from envs.core.stored import stored_as
from envs.core.view import Layout
from envs.vindinium.boards import AIR, HEROES, MINE, OWNED, TAVERN
from envs.vindinium.config import ARENA_SIZES, Config
from envs.vindinium.state import State, after, cell_at, xy_of
from envs.vindinium.views import encoding
from envs.vindinium.views.encoding import FULL

_WHOSE = ("own", "next hero's", "third hero's", "last hero's")
NAMES = (
    *("air", "tavern", "neutral mine"),
    *(f"{whose} {what}" for what in ("mine", "life", "spawn") for whose in _WHOSE),
    *("gold", "time left"),
)
IS_AIR, IS_TAVERN, NEUTRAL_MINE, MINES, LIFE, SPAWN, GOLD, TIME_LEFT = 0, 1, 2, 3, 7, 11, 15, 16


@stored_as("unused")
class Canvas(NamedTuple):
    unused: Array


def padded_side(largest_size: int) -> int:
    return max(largest_size, ARENA_SIZES[1])


def layout(config: Config) -> Layout:
    side = padded_side(config.largest_size)
    own_and_next = (LIFE * side * side) + np.arange(2 * side * side)
    return planes_layout(NAMES, side, encoding.ACTIONS, own_and_next)


def new_canvas(config: Config, games: int) -> Canvas:
    return Canvas(np.zeros(0, np.uint8))


refresh = defaults.refresh


@rare_kernel
def observe(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    status = sight.games[game]
    side = max(status.stride - 2, ARENA_SIZES[1])
    area, corner = as_index(side * side), as_index((side - status.side) // 2 * (side + 1))
    out[: TIME_LEFT * area] = 0
    out[TIME_LEFT * area :] = encoding.time_byte(sight, game)
    for y in range(status.side):
        for x in range(status.side):
            tile = sight.tiles[game, as_index(cell_at(status.stride, x, y))]
            at = as_index(corner + y * side + x)
            out[IS_AIR * area + at] = FULL * (tile == AIR)
            if tile >= TAVERN:
                owned = MINES + after(as_index(tile) - OWNED, -player)
                plane = IS_TAVERN if tile == TAVERN else NEUTRAL_MINE if tile == MINE else owned
                out[plane * area + at] = FULL
    for offset in range(HEROES):
        hero = after(player, offset)
        x, y = xy_of(status.stride, sight.heroes[game, hero].cell)
        out[(LIFE + offset) * area + corner + y * side + x] = encoding.life_byte(sight, game, hero)
        out[GOLD * area + corner + y * side + x] = encoding.gold_byte(sight, game, hero)
        x, y = xy_of(status.stride, sight.heroes[game, hero].spawn)
        out[(SPAWN + offset) * area + corner + y * side + x] = FULL
