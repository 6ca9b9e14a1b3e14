"""The view `grid`: small planes centred on the ant, for convolutional networks.

It gives no right of way, so a colony has to learn by itself not to collide.
"""

from envs.ants import bits, state
from envs.ants.config import Config
from envs.ants.features import distances
from envs.ants.features.distances import DistanceMaps, cell_at
from envs.ants.features.flag_plane import FLAG
from envs.ants.state import ALIVE, STAY, STEP_X, STEP_Y, Sight
from envs.ants.views import fields
from envs.ants.views.compact import nearness
from envs.ants.views.fields import Canvas
from envs.core.grid import centred, distance, wrap
from envs.core.grid.centred import AREA, BLOCK, CENTRE, RADIUS, SIDE
from envs.core.grid.layouts import turned_actions
from envs.core.grid.paths import UNSEEN
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.kernel.indices import as_index, signed
from envs.core.view import Layout

CELL_PLANES = (
    *("way to own food", "way to enemy hill", "way to unexplored", "way home"),
    *("water", "friends", "enemies", "threat", "support", "far friends", "far enemies"),
)
FOOD_WAY, RAID_WAY, FRONTIER_WAY, HOME_WAY = _WAYS = range(4)
WATER, FRIENDS, ENEMIES, THREAT, SUPPORT, FAR_FRIENDS, FAR_ENEMIES = range(len(_WAYS), len(CELL_PLANES))
NUMBERS = (
    *("own food", "enemy hill", "unexplored", "home"),
    *("alarm", "guard", "own ants", "visible enemies", "turns left"),
)
FIRST_NUMBER = len(CELL_PLANES)

_ANT, _HALF_ANT, _STEP = 85, 42, 64
_FAR = RADIUS * BLOCK + BLOCK // 2


def layout(config: Config) -> Layout:
    """In the standard pose, the first of the four ways that the ant has leads north, or north and east."""
    compass = [plane * AREA + cell for plane in _WAYS for cell in (CENTRE - SIDE, CENTRE + 1)]
    return centred.layout(CELL_PLANES, NUMBERS, turned_actions(STAY + 1), compass)


new_canvas = fields.new_canvas
refresh, refresh_for = fields.refresh, fields.refresh_for


@rare_kernel
def observe(sight: Sight, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    out[:] = 0
    size, colony, ant = sight.rules[game], sight.colonies[game, player], sight.ants[game, player, slot]
    if ant.status != ALIVE:
        return
    maps, x, y = fields.measured(sight, canvas, game, player), signed(ant.x), signed(ant.y)
    planes, own = maps.planes[game], y * size.cols + x
    _measure_own_food(maps, game, own)
    goals = (distances.REACH, distances.RAID, distances.FRONTIER, distances.HOME)
    for plane in range(len(goals)):
        steps = planes[goals[plane]]
        if steps[own] < UNSEEN:
            _write_way(size, steps, x, y, out[plane * AREA :])
            centred.write_numbers(out, FIRST_NUMBER + plane, (nearness(steps[own]),))
    _write_ground(size, planes, x, y, out)
    _write_friends(sight, game, player, x, y, out)
    _write_enemies(sight, maps, game, player, x, y, out)
    numbers = (
        fields.alarm(canvas, game),
        fields.guard(canvas, game, own),
        min(4 * colony.ants, FLAG),
        min(4 * colony.enemies, FLAG),
        FLAG * max(size.turn_limit - colony.turn, 0) // max(size.turn_limit, 1),
    )
    centred.write_numbers(out, FIRST_NUMBER + len(goals), numbers)


@kernel
def _measure_own_food(maps: DistanceMaps, game: int, own: int) -> None:
    """Fill `REACH` with the distances to the food of the ant on the cell `own`, as far as that ant."""
    planes = maps.planes[game]
    food = maps.lists[game, distances.QUEUE, 0] = planes[distances.OWN_FOOD, own]
    if food == distances.NO_FOOD:
        planes[distances.REACH, own] = UNSEEN
    else:
        distances.measure(maps, game, distances.REACH, 1, planes[distances.FOOD_STEPS, own], False)


@kernel
def _write_way(size: Record, steps: Array, x: int, y: int, out: Array) -> None:
    """Mark the cells that have fewer `steps` to a goal than the ant's own cell has."""
    own = steps[y * size.cols + x]
    for row in range(SIDE):
        for column in range(SIDE):
            nearer = own - steps[cell_at(size.rows, size.cols, x + column - RADIUS, y + row - RADIUS)]
            out[as_index(row * SIDE + column)] = min(_STEP * (nearer + 1), FLAG) * (nearer > 0)


@kernel
def _write_ground(size: Record, planes: Array, x: int, y: int, out: Array) -> None:
    for row in range(SIDE):
        for column in range(SIDE):
            at, cell = (
                row * SIDE + column,
                cell_at(size.rows, size.cols, x + column - RADIUS, y + row - RADIUS),
            )
            out[as_index(WATER * AREA + at)] = FLAG * (planes[distances.GROUND, cell] != UNSEEN)
            out[as_index(ENEMIES * AREA + at)] = min(_ANT * planes[distances.CONTACT, cell], 2 * _ANT)
            out[as_index(THREAT * AREA + at)] = min(_ANT * planes[distances.THREAT, cell], FLAG)
            out[as_index(SUPPORT * AREA + at)] = FLAG * (planes[distances.THREAT, cell] > 0)


@kernel
def _write_friends(sight: Sight, game: int, player: int, x: int, y: int, out: Array) -> None:
    size = sight.rules[game]
    for friend in sight.ants[game, player, : sight.colonies[game, player].slots]:
        dx, dy = friend.x - x, friend.y - y
        if friend.status != ALIVE or dx == dy == 0:
            continue
        _count_in_blocks(size, dx, dy, out[FAR_FRIENDS * AREA :])
        for order in range(STAY + 1):
            at = _place(size, dx + STEP_X[order], dy + STEP_Y[order])
            if at >= 0:
                out[FRIENDS * AREA + at] |= FLAG if order == STAY else FLAG // 2


@kernel
def _write_enemies(
    sight: Sight, maps: DistanceMaps, game: int, player: int, x: int, y: int, out: Array
) -> None:
    size, furthest = sight.rules[game], maps.approaches[-1]
    for enemy in sight.sightings[game, player, : sight.colonies[game, player].enemies]:
        dx, dy = enemy.x - x, enemy.y - y
        _count_in_blocks(size, dx, dy, out[FAR_ENEMIES * AREA :])
        at = _place(size, dx, dy)
        if at >= 0:
            out[ENEMIES * AREA + at] = FLAG
        if distance(x, y, enemy.x, enemy.y, size.cols, size.rows) <= 2 * (RADIUS + furthest.dy):
            support = _support(size, maps, sight.layers[game, player, state.FRIENDS], enemy)
            _lower_support(size, maps, dx, dy, support, out[SUPPORT * AREA :])


@kernel
def _lower_support(size: Record, maps: DistanceMaps, dx: int, dy: int, support: int, out: Array) -> None:
    """Lower to `support` the cells that the enemy at this offset threatens."""
    for approach in maps.approaches:
        at = _place(size, dx + approach.dx, dy + approach.dy)
        if approach.moves < 2 and at >= 0 and out[at] > support:
            out[at] = support


@kernel
def _support(size: Record, maps: DistanceMaps, friends: Array, enemy: Record) -> int:
    """Count the own ants that are at most one move from fighting an enemy, and half of those two away."""
    total = 0
    for approach in maps.approaches:
        if bits.has(friends, wrap(enemy.x + approach.dx, size.cols), wrap(enemy.y + approach.dy, size.rows)):
            total += _ANT if approach.moves < 2 else _HALF_ANT
    return min(total, FLAG)


@kernel
def _place(size: Record, dx: int, dy: int) -> int:
    """Return the index in a plane of the cell at this offset from the ant, or -1 if it lies outside."""
    column, row = wrap(dx + RADIUS, size.cols), wrap(dy + RADIUS, size.rows)
    return row * SIDE + column if max(row, column) < SIDE else -1


@kernel
def _count_in_blocks(size: Record, dx: int, dy: int, out: Array) -> None:
    """Add an ant at this offset to its block. On a small map, the blocks show it several times."""
    for row in range(wrap(dy + _FAR, size.rows), SIDE * BLOCK, size.rows):
        for column in range(wrap(dx + _FAR, size.cols), SIDE * BLOCK, size.cols):
            block = as_index(row // BLOCK * SIDE + column // BLOCK)
            out[block] = min(out[block] + _ANT, FLAG)
