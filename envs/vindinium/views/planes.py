"""`planes`: a square around the hero, with walking distances to mines, taverns and enemies."""

from typing import NamedTuple

import numpy as np

from envs.core.grid import DX, DY
from envs.core.grid.layouts import planes_layout
from envs.core.grid.paths import BLOCKED, UNSEEN, flood, neighbours
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.kernel.indices import as_index
from envs.core.stored import stored_as
from envs.core.view import Layout
from envs.vindinium.boards import AIR, HEROES, MINE, OWNED, TAVERN
from envs.vindinium.config import Config
from envs.vindinium.state import State, after, cell_at, is_target, xy_of
from envs.vindinium.views import encoding
from envs.vindinium.views.encoding import FULL

RADIUS = 7
SIDE = 2 * RADIUS + 1
AREA = SIDE * SIDE
PER_STEP = 4
"""A distance is encoded as 255 less this much for each step, down to 0."""

NAMES = (
    *("air", "tavern", "neutral mine", "own mine", "enemy mine", "enemy life", "enemy mines", "enemy spawn"),
    *("near a mine", "near a tavern", "near an enemy", "life", "mines", "gold", "time left"),
)
(
    IS_AIR, IS_TAVERN, NEUTRAL_MINE, OWN_MINE, ENEMY_MINE, ENEMY_LIFE, ENEMY_MINES, ENEMY_SPAWN,
    NEAR_MINE, NEAR_TAVERN, NEAR_ENEMY, LIFE, MINES, GOLD, TIME_LEFT,
) = range(len(NAMES))  # fmt: skip

_TAVERNS, _ENEMIES = HEROES, HEROES + 1


@stored_as("neighbours queues fields shown")
class Canvas(NamedTuple):
    neighbours: Array
    queues: Array
    fields: Array
    """Shape (games, 6, cells), int16: the distances to each hero's targets, to taverns and to enemies."""
    shown: Array
    """Shape (games, 4), int32: the `mines_changed` at which each hero's field was measured."""


def layout(config: Config) -> Layout:
    around = (RADIUS + np.array(DY)) * SIDE + RADIUS + np.array(DX)
    compass = AREA * np.array([NEAR_MINE, NEAR_TAVERN, NEAR_ENEMY, IS_AIR])[:, None] + around
    return planes_layout(NAMES, SIDE, encoding.ACTIONS, compass.ravel())


def new_canvas(config: Config, games: int) -> Canvas:
    stride = config.largest_size + 2
    return Canvas(
        neighbours(stride, stride, wraps=False),
        np.zeros((games, stride * stride), np.int32),
        np.zeros((games, _ENEMIES + 1, stride * stride), np.int16),
        np.zeros((games, HEROES), np.int32),
    )


@kernel
def refresh(sight: State, canvas: Canvas, game: int, new_game: bool) -> None:
    if new_game:
        canvas.shown[game] = -1
        _measure(sight, canvas, game, 0, _TAVERNS)


@rare_kernel
def _measure(sight: State, canvas: Canvas, game: int, player: int, which: int) -> None:
    tiles, field, queue, sources = sight.tiles[game], canvas.fields[game, which], canvas.queues[game], 0
    for cell in range(len(tiles)):
        field[cell] = UNSEEN if tiles[cell] == AIR else BLOCKED
    if which == _ENEMIES:
        for offset in range(1, HEROES):
            queue[sources] = sight.heroes[game, after(player, offset)].cell
            sources += 1
    else:
        for cell in range(len(tiles)):
            if tiles[cell] == TAVERN if which == _TAVERNS else is_target(tiles[cell], player):
                queue[sources] = cell
                sources += 1
    for source in range(sources):
        field[queue[source]] = 0
    flood(canvas.neighbours, field, queue, sources, FULL // PER_STEP)


@kernel
def _nearness(steps: int) -> int:
    return max(FULL - PER_STEP * as_index(steps), 0)


@rare_kernel
def observe(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    status, heroes, fields = sight.games[game], sight.heroes[game], canvas.fields[game]
    if canvas.shown[game, player] != status.mines_changed:
        canvas.shown[game, player] = status.mines_changed
        _measure(sight, canvas, game, player, player)
    _measure(sight, canvas, game, player, _ENEMIES)

    out[: LIFE * AREA] = 0
    out[LIFE * AREA : MINES * AREA] = encoding.life_byte(sight, game, player)
    out[MINES * AREA : GOLD * AREA] = encoding.mines_byte(sight, game, player)
    out[GOLD * AREA : TIME_LEFT * AREA] = encoding.gold_byte(sight, game, player)
    out[TIME_LEFT * AREA :] = encoding.time_byte(sight, game)

    x, y = xy_of(status.stride, heroes[player].cell)
    left, top = x - RADIUS, y - RADIUS
    for y in range(max(top, 0), min(top + SIDE, status.side)):
        for x in range(max(left, 0), min(left + SIDE, status.side)):
            cell, at = as_index(cell_at(status.stride, x, y)), as_index((y - top) * SIDE + x - left)
            tile = sight.tiles[game, cell]
            out[IS_AIR * AREA + at] = FULL * (tile == AIR)
            out[IS_TAVERN * AREA + at] = FULL * (tile == TAVERN)
            out[NEUTRAL_MINE * AREA + at] = FULL * (tile == MINE)
            out[OWN_MINE * AREA + at] = FULL * (tile == OWNED + player)
            out[ENEMY_MINE * AREA + at] = FULL * ((tile >= OWNED) & (tile != OWNED + player))
            out[NEAR_MINE * AREA + at] = _nearness(fields[player, cell])
            out[NEAR_TAVERN * AREA + at] = _nearness(fields[_TAVERNS, cell])
            out[NEAR_ENEMY * AREA + at] = _nearness(fields[_ENEMIES, cell])

    for offset in range(1, HEROES):
        enemy = after(player, offset)
        for plane, cell, value in (
            (ENEMY_LIFE, heroes[enemy].cell, encoding.life_byte(sight, game, enemy)),
            (ENEMY_MINES, heroes[enemy].cell, encoding.mines_byte(sight, game, enemy)),
            (ENEMY_SPAWN, heroes[enemy].spawn, FULL + 2 - encoding.life_byte(sight, game, enemy)),
        ):
            x, y = xy_of(status.stride, cell)
            if 0 <= x - left < SIDE and 0 <= y - top < SIDE:
                out[plane * AREA + (y - top) * SIDE + x - left] = value
