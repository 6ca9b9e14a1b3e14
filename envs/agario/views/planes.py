"""`planes`: a grid around the player's centre of mass, zoomed to hold all that it sees."""

import math

import numpy as np

from envs.agario.config import Config
from envs.agario.features import memory
from envs.agario.features.food_estimate import cell_at
from envs.agario.features.memory import Canvas, track_of
from envs.agario.orders import centre
from envs.agario.rules.bodies import outweighs
from envs.agario.state import Sight
from envs.agario.views import encoding
from envs.agario.views.encoding import FASTEST, extent, mass_byte, signed_byte, to_byte, write_numbers
from envs.core.kernel import Array, Record, kernel, rare_kernel, simd
from envs.core.kernel.arrays import copy_items
from envs.core.kernel.indices import as_index
from envs.core.kernel.simd import Vector
from envs.core.view import Layout

SIDE = 33
AREA = SIDE * SIDE
NAMES = ("own", "smaller enemies", "like enemies", "larger enemies", "viruses", "food", "outside", "vx", "vy")
OWN, SMALLER, LIKE, LARGER, VIRUSES, FOOD, OUTSIDE, VX, VY, NUMBERS = range(len(NAMES) + 1)
"""The plane `NUMBERS` has a row for each of `encoding.NAMES`, and then one for the zoom."""

STILL, ONE_FOOD, ONE_EJECTION = 128, 64, 128
_WIDEST_CELL = 64.0
_UNUSED = NUMBERS * AREA + (encoding.COUNT + 1) * SIDE

Frame = tuple[float, float, float]  # the grid's left and top edges, and its cells for each unit of length

new_canvas = memory.new_canvas
refresh, refresh_for = memory.refresh, memory.refresh_for


def layout(config: Config) -> Layout:
    cells = np.arange((NUMBERS + 1) * AREA).reshape(-1, SIDE, SIDE)
    rows = zip((*encoding.NAMES, "cell side"), cells[NUMBERS, :, 0], strict=False)
    parts = dict(zip(NAMES, cells, strict=False)) | {name: np.array(at) for name, at in rows}
    return Layout(cells.shape, 1 / 255, parts=parts)


@rare_kernel
def observe(sight: Sight, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    rules, counts, (x, y, mass) = sight.rules[game], sight.counts[game, player], centre(sight, game, player)
    _fill(out, 0, VX * AREA, 0)
    _fill(out, VX * AREA, 2 * AREA, STILL)
    _fill(out, _UNUSED, (NUMBERS + 1) * AREA - _UNUSED, 0)

    reach, heaviest, lightest = extent(sight, game, player, x, y, mass)
    zoom = SIDE / (2 * reach)  # cells for each unit of length
    frame = (x - reach, y - reach, zoom)

    write_numbers(sight, game, player, mass, out, NUMBERS * AREA, SIDE)
    out[NUMBERS * AREA + encoding.COUNT * SIDE] = to_byte(1 / (zoom * _WIDEST_CELL))
    for start in range(NUMBERS * AREA, _UNUSED, SIDE):
        _fill(out, start, SIDE, out[start])
    if not counts.own:
        return

    _mark_outside(out, frame, rules)
    for index in range(counts.food):
        _count(out, frame, sight.seen_food[game, player, index], ONE_FOOD)
    for index in range(counts.ejections):
        _count(out, frame, sight.seen_ejections[game, player, index], ONE_EJECTION)
    for virus in sight.seen_viruses[game, : counts.viruses]:
        value = to_byte(virus.mass / rules.virus_split_mass)
        _paint(out, frame, virus, rules.virus_radius, VIRUSES, value, STILL, STILL)
    for own in sight.own[game, player, : counts.own]:
        vx, vy = signed_byte(own.vx / FASTEST), signed_byte(own.vy / FASTEST)
        _paint(out, frame, own, own.radius, OWN, mass_byte(own.mass), vx, vy)
    for index in range(counts.enemies):
        enemy, track = sight.enemies[game, player, index], track_of(canvas, game, player, index)
        is_threat, is_prey = outweighs(enemy.mass, lightest), outweighs(heaviest, enemy.mass)
        plane = LARGER if is_threat else SMALLER if is_prey else LIKE
        vx, vy = signed_byte(track.vx / FASTEST), signed_byte(track.vy / FASTEST)
        _paint(out, frame, enemy, enemy.radius, plane, mass_byte(enemy.mass), vx, vy)


@kernel
def _fill(out: Array, start: int, count: int, value: int) -> None:
    part = out[as_index(start) :]
    for index in range(count):
        part[index] = value


@kernel
def _cells_between(low: float, high: float) -> tuple[int, int]:
    """Return the range of cells whose middles lie between two coordinates, measured in cells."""
    return min(max(int(low + 0.5), 0), SIDE), min(max(int(high + 0.5), 0), SIDE)


@kernel
def _mark_outside(out: Array, frame: Frame, rules: Record) -> None:
    """Mark the cells beyond the walls. Rows are copied, which is faster than a fill of varying length."""
    left, top, zoom = frame
    first_row, end_row = _cells_between(-top * zoom, (rules.height - top) * zoom)
    first_column, end_column = _cells_between(-left * zoom, (rules.width - left) * zoom)
    if end_column - first_column < SIDE and first_row < end_row:
        first = OUTSIDE * AREA + first_row * SIDE
        _fill(out, first, SIDE, 255)
        _fill(out, first + first_column, end_column - first_column, 0)
        for row in range(first_row + 1, end_row):
            copy_items(out, OUTSIDE * AREA + row * SIDE, out, first, SIDE)
    _fill(out, OUTSIDE * AREA, first_row * SIDE, 255)
    _fill(out, OUTSIDE * AREA + end_row * SIDE, (SIDE - end_row) * SIDE, 255)


@kernel
def _count(out: Array, frame: Frame, food: Record, value: int) -> None:
    left, top, zoom = frame
    row, column = cell_at(food.y - top, zoom, SIDE), cell_at(food.x - left, zoom, SIDE)
    at = as_index(FOOD * AREA + row * SIDE + column)
    out[at] = min(int(out[at]) + value, 255)


@kernel
def _paint(
    out: Array, frame: Frame, body: Record, radius: float, plane: int, value: int, vx: int, vy: int
) -> None:
    """Paint a disc, widened so that it covers a cell at any zoom."""
    left, top, zoom = frame
    x, y, reach = (body.x - left) * zoom, (body.y - top) * zoom, max(radius * zoom, 0.75)
    if x + reach < 0 or x - reach > SIDE:
        return
    first_row, end_row = _cells_between(y - reach, y + reach)
    for row in range(first_row, end_row):
        half = math.sqrt(max(reach * reach - (row + 0.5 - y) * (row + 0.5 - y), 0.0))
        first_column, end_column = _cells_between(x - half, x + half)
        bits, cell = (1 << end_column - first_column) - 1, row * SIDE + first_column
        # Elements past the disc are written back unchanged. The last plane keeps them inside `out`.
        while bits:
            at = plane * AREA + cell
            _put(out, at, bits, simd.maximum(simd.load(out, at), simd.full(value)))
            if plane != VIRUSES:
                _put(out, VX * AREA + cell, bits, simd.full(vx))
                _put(out, VY * AREA + cell, bits, simd.full(vy))
            bits, cell = bits >> simd.COUNT, cell + simd.COUNT


@kernel
def _put(out: Array, at: int, bits: int, values: Vector) -> None:
    """Store the elements of a SIMD vector whose bits are set."""
    simd.store(out, at, simd.choose(bits, values, simd.load(out, at)))
