"""The whole board, in the middle of 28x28 cells. Heroes come in their order of play, the observer first."""

from typing import NamedTuple

import numpy as np

from envs.core.kernel import Array, Compiled, kernel, rare_kernel
from envs.core.kernel.indices import as_index
from envs.core.stored import stored_as
from envs.core.view import Layout
from envs.vindinium.boards import AIR, HEROES, MINE, OWNED, TAVERN
from envs.vindinium.config import ARENA_SIZES, Config
from envs.vindinium.state import State, after, cell_at, place_of
from envs.vindinium.views import layouts
from envs.vindinium.views.layouts import FULL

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


def _side(largest_size: int) -> int:
    return max(largest_size, ARENA_SIZES[1])


def layout(config: Config) -> Layout:
    side = _side(config.largest_size)
    own_and_next = (LIFE * side * side) + np.arange(2 * side * side)
    return layouts.planes_layout(NAMES, side, own_and_next)


def new_canvas(config: Config, games: int) -> Canvas:
    return Canvas(np.zeros(0, np.uint8))


@kernel
def refresh(sight: State, canvas: Canvas, game: int, new_game: bool) -> None:
    pass


@kernel
def observe(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    _write(sight, game, player, out)


@rare_kernel
def _write(sight: State, game: int, player: int, out: Array) -> None:
    status = sight.games[game]
    side = max(status.stride - 2, ARENA_SIZES[1])
    area, corner = as_index(side * side), as_index((side - status.side) // 2 * (side + 1))
    out[: TIME_LEFT * area] = 0
    out[TIME_LEFT * area :] = layouts.time_code(sight, game)
    for y in range(status.side):
        for x in range(status.side):
            tile, at = (
                sight.tiles[game, as_index(cell_at(status.stride, x, y))],
                as_index(corner + y * side + x),
            )
            out[IS_AIR * area + at] = FULL * (tile == AIR)
            if tile >= TAVERN:
                owned = MINES + after(as_index(tile) - OWNED, -player)
                out[
                    (IS_TAVERN if tile == TAVERN else NEUTRAL_MINE if tile == MINE else owned) * area + at
                ] = FULL
    for place in range(HEROES):
        hero = after(player, place)
        x, y = place_of(status.stride, sight.heroes[game, hero].cell)
        out[(LIFE + place) * area + corner + y * side + x] = layouts.life_code(sight, game, hero)
        out[GOLD * area + corner + y * side + x] = layouts.gold_code(sight, game, hero)
        x, y = place_of(status.stride, sight.heroes[game, hero].spawn)
        out[(SPAWN + place) * area + corner + y * side + x] = FULL


@Compiled
def _write_for_hero_one(state: State, game: int, out: Array) -> None:
    _write(state, game, 0, out)


def overview(state: State, game: int) -> Array:
    """The view of hero 1, from 0 to 1."""
    side = _side(int(state.games[game].stride) - 2)
    codes = np.empty((len(NAMES), side, side), np.uint8)
    _write_for_hero_one(state, game, codes.ravel())
    return codes / np.float32(FULL)
