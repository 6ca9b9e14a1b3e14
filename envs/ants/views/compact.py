"""The default view, `compact`: small squares around the ant, and what lies in each direction."""

import numpy as np

from envs.ants import bits, state
from envs.ants.config import Config
from envs.ants.features import flag_plane
from envs.ants.features.flag_plane import FLAG, FlagPlanes
from envs.ants.rules.orders import target
from envs.ants.state import STAY, STEP_X, STEP_Y, Sight
from envs.core.grid import EAST, NORTH, SOUTH, WEST, offset, wrap
from envs.core.grid.layouts import grid_layout, turned_actions
from envs.core.kernel import Array, kernel, simd
from envs.core.kernel.indices import as_index, signed
from envs.core.view import Layout, in_a_row, starts

PARTS: dict[str, tuple[int, ...]] = {
    "water": (5, 5),
    "food": (5, 5),
    "friends": (5, 5),
    "enemies": (9, 9),
    "age": (5, 5),
    "nearest food": (4,),
    "nearest friend": (4,),
    "nearest enemy": (4,),
    "own hill": (4,),
    "enemy hill": (4,),
    "cleared": (4,),
    "booked": (5,),
    "on own hill": (),
    "own ants": (),
    "visible enemies": (),
    "turns left": (),
}
_STARTS = starts(in_a_row(PARTS))
WATER, FOOD, FRIENDS, ENEMIES, AGE, NEAREST_FOOD, NEAREST_FRIEND, NEAREST_ENEMY = _STARTS[:8]
OWN_HILL, ENEMY_HILL, CLEARED, BOOKED, ON_OWN_HILL, OWN_ANTS, VISIBLE_ENEMIES, TURNS_LEFT = _STARTS[8:]

_MARGIN, _SCAN, _AGE_STRIDE = 8, 7, 6
_FAR = 2**20
_BLOCKS_A_MOVE = 1 << state.WATER | 1 << state.FOOD | 1 << state.FRIENDS

# For each cell of the scanned square, what is subtracted from 255 for its distance. The ant's own cell and
# the padding at the end of each row lose all 255, so they never count.
_COLUMNS = np.arange(simd.COUNT) - _SCAN
_STEPS = abs(_COLUMNS[:-1, None]) + abs(_COLUMNS)
_DISTANCE_COSTS = np.where((_STEPS == 0) | (_COLUMNS > _SCAN), FLAG, 16 * (_STEPS - 1)).astype(np.uint8)
_NOT_EAST, _NOT_WEST = (FLAG * np.array([_COLUMNS <= 0, _COLUMNS >= 0])).astype(np.uint8)


def layout(config: Config) -> Layout:
    return layout_of(PARTS, ["nearest food", "enemy hill", "own hill"])


def layout_of(shapes: dict[str, tuple[int, ...]], pointers: list[str]) -> Layout:
    """Return the layout of this view or of an extension. The parts `pointers` decide the standard pose."""
    parts, advice = in_a_row(shapes), {way: CLEARED + way for way in range(STAY)}
    compass = [parts[name][way] for name in pointers for way in (NORTH, EAST)]
    actions, note = turned_actions(STAY + 1), "an own ant is there, or has the right of way"
    return grid_layout(parts, actions, compass, scale=1 / FLAG, advice=advice, advice_note=note)


def new_canvas(config: Config, games: int) -> FlagPlanes:
    return flag_plane.new_flag_planes(config, games, _MARGIN)


refresh, refresh_for = flag_plane.refresh, flag_plane.refresh_for


@kernel
def observe(sight: Sight, canvas: FlagPlanes, game: int, player: int, slot: int, out: Array) -> None:
    size, colony, ant = sight.rules[game], sight.colonies[game, player], sight.ants[game, player, slot]
    flags, x, y = canvas.flags[game, player], signed(ant.x), signed(ant.y)
    middle = (y + _MARGIN) * flags.shape[1] + x + _MARGIN
    flag_plane.crop(flags, middle, state.WATER, 2, out, WATER)
    flag_plane.crop(flags, middle, state.FOOD, 2, out, FOOD)
    flag_plane.crop(flags, middle, state.FRIENDS, 2, out, FRIENDS)
    flag_plane.crop(flags, middle, state.ENEMIES, 4, out, ENEMIES)
    for column in range(5):
        across = wrap(x + (column - 2) * _AGE_STRIDE, size.cols)
        for row in range(5):
            cell = wrap(y + (row - 2) * _AGE_STRIDE, size.rows) * size.cols + across
            out[AGE + 5 * row + column] = canvas.ages[game, player, as_index(cell)]
    _scan(flags, middle, state.FOOD, out, NEAREST_FOOD)
    _scan(flags, middle, state.FRIENDS, out, NEAREST_FRIEND)
    _scan(flags, middle, state.ENEMIES, out, NEAREST_ENEMY)
    out[ON_OWN_HILL] = FLAG * (_point_to_hill(sight, game, player, x, y, True, out, OWN_HILL) == 0)
    _point_to_hill(sight, game, player, x, y, False, out, ENEMY_HILL)
    _clear_ways(flags, x + _MARGIN, y + _MARGIN, colony.turn, out)
    show_orders(sight, canvas, game, player, slot, out)
    out[OWN_ANTS], out[VISIBLE_ENEMIES] = min(4 * colony.ants, FLAG), min(4 * colony.enemies, FLAG)
    out[TURNS_LEFT] = min(max(size.turn_limit - colony.turn, 0), FLAG)


@kernel
def show_orders(sight: Sight, canvas: FlagPlanes, game: int, player: int, slot: int, out: Array) -> None:
    for order in range(STAY + 1):
        x, y = target(sight.rules[game], sight.ants[game, player, slot], order)
        out[BOOKED + order] = FLAG * bits.has(sight.layers[game, player, state.BOOKED], x, y)


@kernel
def _scan(flags: Array, middle: int, layer: int, out: Array, at: int) -> None:
    """Write for each direction how near the closest thing of a layer is that a step that way approaches."""
    above, below, level = simd.zeros(), simd.zeros(), _nearness(flags, middle, layer, 0)
    for row in range(1, _SCAN + 1):
        above = simd.maximum(above, _nearness(flags, middle, layer, -row))
        below = simd.maximum(below, _nearness(flags, middle, layer, row))
    level = simd.maximum(level, simd.maximum(above, below))
    out[at + NORTH], out[at + SOUTH] = simd.largest(above), simd.largest(below)
    out[at + EAST] = simd.largest(simd.subtract(level, simd.load(_NOT_EAST, 0)))
    out[at + WEST] = simd.largest(simd.subtract(level, simd.load(_NOT_WEST, 0)))


@kernel
def _nearness(flags: Array, middle: int, layer: int, row: int) -> simd.Vector:
    things = simd.flagged(simd.load(flags, middle + row * flags.shape[1] - _SCAN), 1 << layer)
    return simd.subtract(things, simd.load(_DISTANCE_COSTS, (row + _SCAN) * simd.COUNT))


@kernel
def _point_to_hill(
    sight: Sight, game: int, player: int, x: int, y: int, is_own: bool, out: Array, at: int
) -> int:
    """Write the directions to the nearest standing hill, ignoring water, and return its distance."""
    size, nearest, to_x, to_y = sight.rules[game], _FAR, 0, 0
    for index in range(sight.colonies[game, player].hills):
        hill = sight.known_hills[game, player, index]
        if hill.standing and (hill.owner == 0) == is_own:
            dx, dy = offset(x, signed(hill.x), size.cols), offset(y, signed(hill.y), size.rows)
            if abs(dx) + abs(dy) < nearest:
                nearest, to_x, to_y = abs(dx) + abs(dy), dx, dy
    for way in range(STAY):
        out[at + way] = nearness(nearest) * (to_x * STEP_X[way] + to_y * STEP_Y[way] > 0)
    return nearest


@kernel
def nearness(steps: int) -> int:
    """Encode a distance as a byte that is larger the nearer the goal is, and never 0."""
    return max(FLAG - 4 * steps, 64)


@kernel
def _clear_ways(flags: Array, x: int, y: int, turn: int, out: Array) -> None:
    """Write the directions in which the ant has the right of way.

    A free cell is cleared for exactly one of the own ants beside it. The direction that has priority changes
    every turn.
    """
    for way in range(STAY):
        to_x, to_y = x + STEP_X[way], y + STEP_Y[way]
        obstacles = flags[as_index(to_y), as_index(to_x)] & _BLOCKS_A_MOVE
        for other in range(STAY):
            rival = flags[as_index(to_y - STEP_Y[other]), as_index(to_x - STEP_X[other])]
            obstacles |= rival & ((other ^ turn) & 3 < (way ^ turn) & 3) << state.FRIENDS
        out[CLEARED + way] = FLAG * (obstacles == 0)
