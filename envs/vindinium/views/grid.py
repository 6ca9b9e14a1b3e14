"""`grid`: small planes centred on the hero, for convolutional networks.

A way is a plane that shows how much nearer than the hero each cell is to a kind of goal. Distances are
walking distances, and ignore the heroes in the way.
"""

import numpy as np

from envs.core.grid import centred
from envs.core.grid.centred import AREA, BLOCK, CENTRE, RADIUS, SIDE
from envs.core.kernel import Array, kernel, simd
from envs.core.kernel.indices import as_index, signed
from envs.core.view import Layout
from envs.vindinium.boards import AIR, HEROES, MINE
from envs.vindinium.config import Config
from envs.vindinium.features import enemies, mine_distances
from envs.vindinium.features.mine_distances import GOALS, TOUCH, Distances, tavern_nearness
from envs.vindinium.rules.turn import hits_to_kill
from envs.vindinium.state import STAY, State, after, beside, cell_at, is_target, xy_of
from envs.vindinium.views.encoding import ACTIONS, FULL, life_byte, mines_byte, time_byte

CELL_PLANES = (
    *("way to a target", "way to an enemy's mine", "way to a tavern"),
    *("targets", "enemies", "threats", "enemy spawns", "far targets", "far enemies"),
)
(
    TO_TARGET, TO_ENEMY_MINE, TO_TAVERN, TARGETS, ENEMIES, THREATS, SPAWNS, FAR_TARGETS, FAR_ENEMIES,
    FIRST_NUMBER,
) = range(len(CELL_PLANES) + 1)  # fmt: skip
_OWN_NUMBERS = (
    *("steps to a target", "steps to an enemy's mine", "steps to a tavern"),
    *("life", "hits to die", "life at a target", "gold", "mines", "share of mines", "time left", "ending"),
)
_ENEMY_NUMBERS = ("closeness", "life", "hits to die", "mines", "steps to a tavern")
_RANKS = ("nearest", "second")
NUMBERS = (*_OWN_NUMBERS, *(f"{rank} enemy's {name}" for rank in _RANKS for name in _ENEMY_NUMBERS))

COMPASS = [
    TO_TARGET * AREA + CENTRE - SIDE,
    *(TO_TAVERN * AREA + CENTRE + offset for offset in (-SIDE, 1, SIDE, -1)),
    *centred.nearest_first(TO_TARGET),
]
"""In the standard pose the way to a target leads north, and that to a tavern breaks ties."""

LEVEL, PER_STEP, FURTHEST = 96, 80, 16
"""A way has `LEVEL` at the hero, `PER_STEP` more for each step nearer, and at least `FURTHEST` on air."""
NEUTRAL = 128
"""The value of a neutral mine among the targets. An enemy's has 255."""
TARGET_IN_BLOCK = 85
"""What each target adds to its block, up to 255."""
PRESENT = 55
"""The least value that marks an enemy."""
PER_HIT = 51

_FAR = RADIUS * BLOCK + BLOCK // 2
_FIRST_OF_ENEMIES, _PER_ENEMY, _SHOWN = FIRST_NUMBER + len(_OWN_NUMBERS), len(_ENEMY_NUMBERS), len(_RANKS)
_ROOTS = np.minimum(48 * np.sqrt(np.arange(30)), FULL).astype(np.uint8)

new_canvas = mine_distances.new_distances
refresh = mine_distances.refresh


def layout(config: Config) -> Layout:
    return centred.layout(CELL_PLANES, NUMBERS, ACTIONS, COMPASS)


@kernel
def observe(sight: State, distances: Distances, game: int, player: int, slot: int, out: Array) -> None:
    x, y = xy_of(sight.games[game].stride, sight.heroes[game, player].cell)
    for at in range(FIRST_NUMBER * AREA):
        out[as_index(at)] = 0
    _write_nearness(sight, distances, game, player, x, y, out)
    _write_hero(sight, game, player, out)
    _turn_nearness_into_ways(out)
    _write_targets(sight, distances, game, player, x, y, out)
    for offset in range(1, HEROES):
        _mark_enemy(sight, game, after(player, offset), x, y, out)
    _write_nearest_enemies(sight, distances, game, player, x, y, out)


@kernel
def _root(count: int) -> int:
    """Return 48 times the square root, up to 255. Small counts of steps or mines matter most."""
    return signed(_ROOTS[as_index(min(count, len(_ROOTS) - 1))])


@kernel
def _write_nearness(
    sight: State, distances: Distances, game: int, player: int, x: int, y: int, out: Array
) -> None:
    """Fill the planes of the ways with each cell's nearness to their goals, which is at least 1 on air."""
    side, stride = sight.games[game].side, sight.games[game].stride
    for v in range(max(y - RADIUS, 0), min(y + RADIUS + 1, side)):
        for u in range(max(x - RADIUS, 0), min(x + RADIUS + 1, side)):
            cell, at = cell_at(stride, u, v), CENTRE + (v - y) * SIDE + u - x
            is_air = signed(sight.tiles[game, as_index(cell)] == AIR)
            targets = enemys = simd.full(is_air)
            for block in range(mine_distances.blocks(distances, game)):
                nearness = mine_distances.at_cell(distances, game, block, cell)
                others = mine_distances.other_goals(mine_distances.tiles_of(distances, game, block), player)
                targets = simd.maximum(targets, simd.subtract(nearness, others[0]))
                enemys = simd.maximum(enemys, simd.subtract(nearness, others[1]))
            out[as_index(TO_TARGET * AREA + at)] = simd.largest(targets)
            out[as_index(TO_ENEMY_MINE * AREA + at)] = simd.largest(enemys)
            out[as_index(TO_TAVERN * AREA + at)] = max(tavern_nearness(distances, game, cell), is_air)


@kernel
def _steps(out: Array, way: int) -> int:
    """Return the hero's steps to a way's goal, while its plane still holds the nearness."""
    return TOUCH - signed(out[way * AREA + CENTRE])


@kernel
def _turn_nearness_into_ways(out: Array) -> None:
    for way in range(TO_TARGET, TO_TAVERN + 1):
        own = np.int32(out[as_index(way * AREA + CENTRE)])
        for at in range(AREA):
            nearness = np.int32(out[as_index(way * AREA + at)])
            value = min(max(np.int32(LEVEL + PER_STEP * (nearness - own)), FURTHEST), FULL)
            out[as_index(way * AREA + at)] = value if nearness else 0


@kernel
def _write_hero(sight: State, game: int, player: int, out: Array) -> None:
    status, hero = sight.games[game], sight.heroes[game, player]
    rounds = max(status.limit - status.turn, 0) // HEROES
    numbers = (
        _root(_steps(out, TO_TARGET)),
        _root(_steps(out, TO_ENEMY_MINE)),
        _root(_steps(out, TO_TAVERN)),
        life_byte(sight, game, player),
        PER_HIT * signed(hits_to_kill(hero.life)),
        min(6 * max(hero.life - _steps(out, TO_TARGET) + 1, 0), FULL),
        min(64 * hero.gold, FULL),
        _root(hero.mines),
        mines_byte(sight, game, player),
        time_byte(sight, game),
        max(FULL - 8 * rounds, 0),
    )
    centred.write_numbers(out, FIRST_NUMBER, numbers)


@kernel
def _write_targets(
    sight: State, distances: Distances, game: int, player: int, x: int, y: int, out: Array
) -> None:
    for goal in range(1, distances.counters[game, GOALS]):
        tile = distances.tiles[game, as_index(goal)]
        if is_target(tile, player):
            u, v = xy_of(sight.games[game].stride, distances.mines[game, as_index(goal)])
            _mark(out, TARGETS, u - x, v - y, NEUTRAL if tile == MINE else FULL)
            _add_to_block(out, FAR_TARGETS, u - x, v - y, TARGET_IN_BLOCK)


@kernel
def _mark_enemy(sight: State, game: int, index: int, x: int, y: int, out: Array) -> None:
    """An enemy threatens the cells beside its own, and beside each cell of air that it can step onto."""
    enemy, stride = sight.heroes[game, index], sight.games[game].stride
    (u, v), (spawn_x, spawn_y) = xy_of(stride, enemy.cell), xy_of(stride, enemy.spawn)
    life = PRESENT + 2 * enemy.life
    _mark(out, ENEMIES, u - x, v - y, life)
    _mark(out, SPAWNS, spawn_x - x, spawn_y - y, FULL + 2 - 2 * enemy.life)
    _add_to_block(out, FAR_ENEMIES, u - x, v - y, PRESENT + _root(enemy.mines))
    for move in range(STAY + 1 if max(abs(u - x), abs(v - y)) <= RADIUS + 2 else 0):
        cell = beside(stride, enemy.cell, move)
        for direction in range(STAY if move == STAY or sight.tiles[game, cell] == AIR else 0):
            hit = beside(stride, cell, direction)
            if sight.tiles[game, hit] == AIR:
                hit_x, hit_y = xy_of(stride, hit)
                _mark(out, THREATS, hit_x - x, hit_y - y, life)


@kernel
def _write_nearest_enemies(
    sight: State, distances: Distances, game: int, player: int, x: int, y: int, out: Array
) -> None:
    heroes = sight.heroes[game]
    in_order = enemies.nearest_first(heroes, distances.air[game], sight.games[game].stride, player, x, y)
    for rank in range(_SHOWN):
        steps, index = signed(in_order[rank] >> 8), after(player, in_order[rank] >> 4)
        numbers = (
            min(36 * max(enemies.REACH + 1 - steps, 0), FULL),
            life_byte(sight, game, index),
            PER_HIT * signed(hits_to_kill(heroes[index].life)),
            _root(heroes[index].mines),
            _root(TOUCH - signed(tavern_nearness(distances, game, heroes[index].cell))),
        )
        centred.write_numbers(out, _FIRST_OF_ENEMIES + rank * _PER_ENEMY, numbers)


@kernel
def _mark(out: Array, plane: int, dx: int, dy: int, value: int) -> None:
    if max(abs(dx), abs(dy)) <= RADIUS:
        at = as_index(plane * AREA + CENTRE + dy * SIDE + dx)
        out[at] = max(out[at], value)


@kernel
def _add_to_block(out: Array, plane: int, dx: int, dy: int, value: int) -> None:
    if max(abs(dx), abs(dy)) <= _FAR:
        at = as_index(plane * AREA + (dy + _FAR) // BLOCK * SIDE + (dx + _FAR) // BLOCK)
        out[at] = min(out[at] + value, FULL)
