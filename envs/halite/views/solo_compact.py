"""The view `compact` of `halite-solo`, which is the default.

The ship sees the cells around it, where the rich cells lie, and numbers about itself and the game. Of distant
cells it sees only the surplus, which is the halite beyond the amount that is not worth a stop.
docs/games/halite.md lists every byte.
"""

from typing import NamedTuple

import numpy as np

from envs.core import grid
from envs.core.grid import EAST, NORTH, SOUTH, WEST
from envs.core.grid.layouts import grid_layout, turned_actions
from envs.core.kernel import Array, kernel, simd
from envs.core.kernel.arrays import prefetch
from envs.core.kernel.indices import as_index, signed, unsigned
from envs.core.kernel.simd import Vector
from envs.core.stored import stored_as
from envs.core.view import Layout, in_a_row
from envs.halite.config import MAX_SIDE, Physics
from envs.halite.features.encoding import (
    FULL,
    halite_byte,
    new_planes,
    paint_map,
    share_byte,
)
from envs.halite.state import STAY, State

RADIUS = 2
SIDE = 2 * RADIUS + 1
RINGS = 8
BLOCK = BLOCKS = 5
REACH = BLOCKS // 2 * BLOCK
NOT_WORTH_A_STOP = 120
_WEIGHT = 256 // BLOCK**2  # with this weight on each cell, the high byte of a block's sum is near its mean
_CACHED_GAMES = 256  # the canvas of this many games fits in the CPU's cache, and needs no prefetching

# The index at which each part of the observation begins.
NEAR = 0  # halite of the cells around the ship
BEST = NEAR + SIDE * SIDE  # by direction and distance: the largest surplus that such a step brings nearer
FAR = BEST + 4 * RINGS  # mean surplus of the blocks around the ship
HOME = FAR + BLOCKS * BLOCKS  # by direction: the steps to the shipyard
CARGO, NEARLY_FULL, HERE, DISTANCE = range(HOME + 4, HOME + 8)
TURNS_LEFT, LAST_TURNS, SLACK, RICHNESS, DELIVERED, AT_HOME = range(HOME + 8, HOME + 14)
SIZE = AT_HOME + 1
_NUMBERS = (
    "cargo, nearly full, halite here, way home, turns left, last turns, slack, richness, delivered, at home"
)
_PARTS = in_a_row(
    {"halite": (SIDE, SIDE), "best by direction, distance": (4, RINGS), "blocks": (BLOCKS, BLOCKS)}
    | {"home by direction": (4,)}
    | dict.fromkeys(_NUMBERS.split(", "), ())
)


@stored_as("halite surplus blocks wrapped ways")
class Canvas(NamedTuple):
    halite: Array
    """uint8: for each game, a plane of each cell's `halite_byte`, padded by `RADIUS`."""
    surplus: Array
    """uint8: for each game, a plane of a third of each cell's surplus, padded by `RINGS`."""
    blocks: Array
    """uint16 of shape (games, height, width): the weighted sum of `surplus` in the block around each cell."""
    wrapped: Array
    """uint8, for x and then y: entry i is the coordinate `i - REACH` wrapped onto the map."""
    ways: Array
    """uint8, for x and then y: entry `MAX_SIDE + target - start` describes the short way between the two.
    It holds the `HOME` bytes for going backwards and forwards, and the number of steps."""


def layout(config: Physics) -> Layout:
    # In the standard pose home lies north or north-west. The best cells at middling distances break ties.
    tie_breaks = [BEST + way * RINGS + ring for way, ring in [(NORTH, 3), (WEST, 3), (WEST, 2)]]
    compass = [HOME + NORTH, HOME + WEST, *tie_breaks]
    return grid_layout(_PARTS, turned_actions(STAY + 1), compass, scale=1 / 64)


def new_canvas(config: Physics, games: int) -> Canvas:
    span = np.arange(-REACH, max(config.width, config.height) + REACH)
    wrapped = np.array([span % config.width, span % config.height], np.uint8)
    return Canvas(
        new_planes(config, games, RADIUS),
        new_planes(config, games, RINGS),
        np.zeros((games, config.height, config.width), np.uint16),
        wrapped,
        np.array([_ways(config.width), _ways(config.height)], np.uint8),
    )


def _ways(size: int) -> Array:
    steps = np.array([grid.offset(0, ahead % size, size) for ahead in range(-MAX_SIDE, MAX_SIDE)])
    backwards, forwards = ((way > 0) * np.minimum(48 + 16 * way, 255) for way in (-steps, steps))
    return np.column_stack([backwards, forwards, abs(steps)])


@kernel
def _surplus(halite: int) -> int:
    return min(max(0, int(halite) - NOT_WORTH_A_STOP), 3 * 255) * 0x5556 >> 16  # a fast division by 3


@kernel
def refresh(sight: State, canvas: Canvas, game: int, new_game: bool) -> None:
    if new_game:
        paint_map(sight, game, canvas.halite[game], RADIUS)
        _paint_surplus(sight.cells[game], canvas.surplus[game], canvas.blocks[game])
        return
    for index in range(sight.games[game].touched):
        position = sight.touched[game, index]
        x, y = as_index(position.x), as_index(position.y)
        halite = sight.cells[game, y, x].halite
        grid.paint(canvas.halite[game], RADIUS, x, y, halite_byte(halite))
        change = _surplus(halite) - int(canvas.surplus[game, y + RINGS, x + RINGS])
        if change:
            grid.paint(canvas.surplus[game], RINGS, x, y, _surplus(halite))
            corner = REACH - BLOCK // 2
            columns = _five_from(canvas.wrapped[0], x + corner, 1)
            for row in range(BLOCK):
                blocks = canvas.blocks[game, canvas.wrapped[1, y + corner + row]]
                for column in columns:
                    blocks[column] = int(blocks[column]) + _WEIGHT * change


@kernel
def _five_from(values: Array, at: int, step: int) -> tuple[int, ...]:
    """Read five values into a tuple. From the array, the compiler would read them after every store."""
    return values[at], values[at + step], values[at + 2 * step], values[at + 3 * step], values[at + 4 * step]


@kernel
def _paint_surplus(cells: Array, surplus: Array, blocks: Array) -> None:
    """Fill one game's `surplus` and `blocks` from its cells."""
    height, width = cells.shape
    for y in range(height):
        row, source = surplus[y + RINGS, RINGS:], cells[y]
        for x in range(width):
            row[x] = _surplus(source[x].halite)
    grid.fill_margins(surplus, RINGS)
    corner = RINGS - BLOCK // 2
    for y in range(height):
        row, stride = blocks[y], surplus.shape[1]
        first = (y + corner) * stride + corner
        for x in range(width):
            total = np.uint16(0)
            for dy in range(BLOCK):
                for dx in range(BLOCK):
                    total = np.uint16(total + surplus.flat[unsigned(first + dy * stride + dx + x)])
            row[x] = total * np.uint16(_WEIGHT)


@kernel
def observe(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    rules, ship, home = sight.rules[game], sight.ships[game, player, slot], sight.players[game, player]
    x, y, width, height = as_index(ship.x), as_index(ship.y), int(rules.width), int(rules.height)
    if len(sight.games) > _CACHED_GAMES:
        _prefetch(sight, canvas, as_index(min(game + 2, len(sight.games) - 1)))
    grid.crop(canvas.halite[game], RADIUS, x, y, out, NEAR)
    _best_by_ring(canvas.surplus[game], x + RINGS, y + RINGS, out)
    _far_blocks(canvas.blocks[game], canvas.wrapped, x, y, out)

    across = canvas.ways[0, as_index(MAX_SIDE + home.x - x)]
    down = canvas.ways[1, as_index(MAX_SIDE + home.y - y)]
    distance, turns_left = signed(across[2]) + signed(down[2]), rules.turn_limit - sight.games[game].turn
    out[HOME + NORTH], out[HOME + SOUTH] = down[0], down[1]
    out[HOME + WEST], out[HOME + EAST] = across[0], across[1]
    cargo = share_byte(ship.cargo, rules.max_cargo)
    out[CARGO] = cargo
    out[NEARLY_FULL] = max(0, cargo - 200) * 5
    out[HERE] = min(sight.cells[game, y, x].halite, 255)
    out[DISTANCE] = min(distance * 10, 255)
    out[TURNS_LEFT] = share_byte(turns_left, rules.turn_limit)
    out[LAST_TURNS] = max(0, 50 - turns_left) * 5
    out[SLACK] = min(max(0, 10 - (turns_left - distance)) * 20, 255)
    out[RICHNESS] = halite_byte(int(np.float32(sight.games[game].halite) / np.float32(width * height)))
    out[DELIVERED] = share_byte(home.deposited, 16 * rules.max_cargo)
    out[AT_HOME] = FULL // 2 if distance == 0 else 0


@kernel
def _prefetch(sight: State, canvas: Canvas, game: int) -> None:
    """Ask the CPU to load the memory that the observation of a later game will read."""
    x, y = as_index(sight.ships[game, 0, 0].x), as_index(sight.ships[game, 0, 0].y)
    for row in range(SIDE):
        prefetch(canvas.halite[game], (y + row) * canvas.halite.shape[2] + x + RADIUS)
    for row in range(2 * RINGS + 1):
        prefetch(canvas.surplus[game], (y + row) * canvas.surplus.shape[2] + x + RINGS)
    for row in range(BLOCKS):
        prefetch(canvas.blocks[game, canvas.wrapped[1, y + row * BLOCK]], x)
        prefetch(canvas.blocks[game, canvas.wrapped[1, y + REACH - BLOCK // 2 + row]], x)


@kernel
def _far_blocks(blocks: Array, wrapped: Array, x: int, y: int, out: Array) -> None:
    columns = _five_from(wrapped[0], x, BLOCK)
    for row in range(BLOCKS):
        line = blocks[wrapped[1, unsigned(y + row * BLOCK)]]
        for index in range(BLOCKS):
            out[FAR + row * BLOCKS + index] = line[columns[index]] >> 8


# Shuffles of two SIMD vectors, whose elements are numbered 0 to 15 and 16 to 31. When a row of the map is
# loaded, the ship's column is element 8.
_outwards = simd.shuffler(*range(1, 8), 16, 16, 16, *range(9, 15))
_middle_then = simd.shuffler(8, *range(16, 31))
_both_halves = simd.shuffler(*range(8), *range(16, 24))
_east_sides = simd.shuffler(*range(8, 16), *range(24, 32))
_west_sides = simd.shuffler(*range(8, 0, -1), *range(24, 16, -1))
_off_the_column = simd.shuffler(16, *range(9, 16), 16, *range(7, 0, -1))
_both_ways = simd.shuffler(*range(8), *range(23, 15, -1))


@kernel
def _best_by_ring(surplus: Array, x: int, y: int, out: Array) -> None:
    """Write `BEST`, from the cells north and south of the ship's row and from that row itself."""
    stride = surplus.shape[1]
    centre = y * stride + x
    north, due_north = _fold(surplus, centre, -stride)
    south, due_south = _fold(surplus, centre, stride)
    sides = simd.maximum(_east_sides(north, south), _west_sides(north, south))
    simd.store(out, BEST + NORTH * RINGS, simd.maximum(_both_halves(due_north, due_south), sides))
    row = _both_ways(simd.load(surplus, centre + 1), simd.load(surplus, centre - RINGS))
    sides = _off_the_column(simd.maximum(north, south), simd.zeros())
    simd.store(out, BEST + EAST * RINGS, simd.maximum(row, sides))


@kernel
def _fold(surplus: Array, centre: int, step: int) -> tuple[Vector, Vector]:
    """Reduce the eight rows north or south of the ship to two SIMD vectors.

    In the first, each element is the largest surplus at one distance from the ship, on its west or east side.
    The second holds the cells in the ship's own column, the nearest first.
    """

    def add(fold: tuple[Vector, Vector], rows: int) -> tuple[Vector, Vector]:
        row = simd.load(surplus, centre + rows * step - RINGS)
        return simd.maximum(_outwards(fold[0], simd.zeros()), row), _middle_then(row, fold[1])

    # Written out, because the compiler unrolls no loop of shuffles.
    outer = add(add(add(add((simd.zeros(), simd.zeros()), 8), 7), 6), 5)
    return add(add(add(add(outer, 4), 3), 2), 1)
