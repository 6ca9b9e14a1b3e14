"""`grid`: small planes centred on the player, at two scales, for convolutional networks.

The near planes zoom with the player's sight. Each thing in them is shared between the four cells around it,
which keeps its position within a cell. The one far plane has large cells of a fixed size.
"""

import math

import numpy as np

from envs.agario.config import Config
from envs.agario.features import memory
from envs.agario.features.food_estimate import can_reach, cell_at
from envs.agario.features.memory import ESTIMATE_CELLS, Canvas, track_of
from envs.agario.orders import DIRECTIONS, centre
from envs.agario.rules.bodies import outweighs, top_speed
from envs.agario.state import EJECT, Sight
from envs.agario.views import encoding
from envs.agario.views.encoding import extent, to_byte, velocity
from envs.core.grid import centred, turned_squares
from envs.core.grid.centred import AREA, CENTRE, RADIUS, SIDE
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.kernel.indices import as_index
from envs.core.kernel.scalars import clamp
from envs.core.view import Layout

NAMES = ("heading", "own", "food", "heavier enemies", "lighter enemies", "viruses", "walls", "pasture")
HEADING, OWN, FOOD, HEAVIER, LIGHTER, VIRUSES, WALLS, PASTURE, CLOCK = range(len(NAMES) + 1)
NUMBERS = ("mass", "lightest", "fragments", "may burst", "first timer", "top speed", "response")
"""These follow the clock. With all of `encoding.NAMES`, the sparse planes are learnt much more slowly."""
_NUMBER_INDICES = tuple(encoding.NAMES.index(name) for name in NUMBERS)

CELLS_IN_SIGHT = 2.5
"""The near cells from the centre to the edge of the player's sight."""
FAR_CELL = 90.0
"""The side of a far cell."""
OLDEST = 2500
"""The ticks unseen after which a pasture is full."""
FULL, CAN_EAT, CANNOT_EAT = 255, 192, 48
ONE_FOOD = 2 * FULL
"""Food in sight is so sparse that one may fill a cell, even when it lies between two."""

_FORESIGHT = 4  # ticks

new_canvas = memory.new_canvas
refresh, refresh_for = memory.refresh, memory.refresh_for


def layout(config: Config) -> Layout:
    # The standard pose moves east, or up to 45 degrees south of that.
    compass = HEADING * AREA + CENTRE + np.array([1, SIDE + 1, SIDE])
    return centred.layout(NAMES, ("clock", *NUMBERS), _turned_actions(), compass)


def _turned_actions() -> Array:
    """Return `Symmetries.actions`. Each direction is that of a cell in the second ring around the centre."""
    down, across = np.indices((5, 5)).reshape(2, -1) - 2
    ring = np.flatnonzero(np.maximum(abs(down), abs(across)) == 2)
    directions = np.rint(np.arctan2(down, across) * DIRECTIONS / math.tau).astype(np.int64) % DIRECTIONS
    turned = directions[turned_squares(5)[:, ring[directions[ring].argsort()]]]
    return np.hstack([command * DIRECTIONS + turned for command in range(EJECT + 1)])


@rare_kernel
def observe(sight: Sight, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    rules, counts, (x, y, mass) = sight.rules[game], sight.counts[game, player], centre(sight, game, player)
    for index in range(CLOCK * AREA):
        out[index] = 0
    centred.write_numbers(out, CLOCK, (to_byte(counts.tick / rules.ticks),))
    numbers = encoding.numbers(sight, game, player, mass)
    for index in range(len(_NUMBER_INDICES)):
        centred.write_numbers(out, CLOCK + 1 + index, (numbers[_NUMBER_INDICES[index]],))
    if not counts.own:
        return

    u, v = velocity(sight, game, player, mass)
    fastest = max(top_speed(rules, mass / counts.own), math.sqrt(u * u + v * v))
    _spread(out, HEADING, u / fastest, v / fastest, FULL)
    _write_near(sight, canvas, game, player, x, y, mass, out)
    _write_pasture(rules, canvas.food_estimates[game, player], counts.tick, x, y, out)


@kernel
def _write_near(
    sight: Sight, canvas: Canvas, game: int, player: int, x: float, y: float, mass: float, out: Array
) -> None:
    rules, counts = sight.rules[game], sight.counts[game, player]
    reach, heaviest, lightest = extent(sight, game, player, x, y, mass)
    zoom, smallest = CELLS_IN_SIGHT / reach, 2 * math.sqrt(lightest)
    for own in sight.own[game, player, : counts.own]:
        _spread(out, OWN, (own.x - x) * zoom, (own.y - y) * zoom, FULL * own.mass / mass)
    for food in sight.seen_food[game, player, : counts.food]:
        if can_reach(rules, smallest, food):
            _spread(out, FOOD, (food.x - x) * zoom, (food.y - y) * zoom, ONE_FOOD)
    for ejection in sight.seen_ejections[game, player, : counts.ejections]:
        if can_reach(rules, smallest, ejection):
            _spread(out, FOOD, (ejection.x - x) * zoom, (ejection.y - y) * zoom, ONE_FOOD)
    for virus in sight.seen_viruses[game, : counts.viruses]:
        _spread(out, VIRUSES, (virus.x - x) * zoom, (virus.y - y) * zoom, FULL)
    for wall in (0.0, rules.width):
        _spread(out, WALLS, (wall - x) * zoom, 0.0, FULL)
    for wall in (0.0, rules.height):
        _spread(out, WALLS, 0.0, (wall - y) * zoom, FULL)
    for index in range(counts.enemies):
        enemy, track = sight.enemies[game, player, index], track_of(canvas, game, player, index)
        across, down = (
            (enemy.x + _FORESIGHT * track.vx - x) * zoom,
            (enemy.y + _FORESIGHT * track.vy - y) * zoom,
        )
        # A wide enemy is in sight while its centre is beyond the planes, so it is drawn on their edge.
        inside = RADIUS / max(abs(across), abs(down), RADIUS)
        _spread(out, HEAVIER, across * inside, down * inside, _superiority(enemy.mass, lightest))
        _spread(out, LIGHTER, across * inside, down * inside, _superiority(heaviest, enemy.mass))


@kernel
def _superiority(mass: float, other: float) -> int:
    """Encode whether half of a mass can eat the other, or only all of it can, or it is merely no lighter."""
    if outweighs(mass, other):
        return FULL if outweighs(mass / 2, other) else CAN_EAT
    return CANNOT_EAT if mass >= other else 0


@kernel
def _spread(out: Array, plane: int, across: float, down: float, value: float) -> None:
    """Add a value at an offset from the centre, in cells. The four cells around it share it bilinearly."""
    if max(abs(across), abs(down)) >= RADIUS + 1:
        return
    x, y = across + RADIUS, down + RADIUS
    left, top = int(x + 1) - 1, int(y + 1) - 1
    for row in range(max(top, 0), min(top + 2, SIDE)):
        for column in range(max(left, 0), min(left + 2, SIDE)):
            at, share = (
                as_index(plane * AREA + row * SIDE + column),
                (1 - abs(x - column)) * (1 - abs(y - row)),
            )
            out[at] = min(int(out[at]) + int(value * share + 0.5), FULL)


@kernel
def _write_pasture(rules: Record, estimate: Array, tick: int, x: float, y: float, out: Array) -> None:
    """Pool the food estimate at the middles of each far cell's four quarters."""
    across, down, quarter = ESTIMATE_CELLS / rules.width, ESTIMATE_CELLS / rules.height, FAR_CELL / 4
    for row in range(SIDE):
        middle_y = y + (row - RADIUS) * FAR_CELL
        height = _share_inside(middle_y, rules.height)
        upper = estimate[cell_at(middle_y - quarter, down, ESTIMATE_CELLS)]
        lower = estimate[cell_at(middle_y + quarter, down, ESTIMATE_CELLS)]
        for column in range(SIDE):
            middle_x = x + (column - RADIUS) * FAR_CELL
            left = cell_at(middle_x - quarter, across, ESTIMATE_CELLS)
            right = cell_at(middle_x + quarter, across, ESTIMATE_CELLS)
            age = tick - (upper[left] + upper[right] + lower[left] + lower[right]) / 4
            inside = height * _share_inside(middle_x, rules.width)
            out[PASTURE * AREA + row * SIDE + column] = to_byte(inside * min(age * (1 / OLDEST), 1.0))


@kernel
def _share_inside(middle: float, side: float) -> float:
    """Return the share of a far cell's width or height that lies between two opposite walls."""
    return (clamp(middle + FAR_CELL / 2, 0.0, side) - clamp(middle - FAR_CELL / 2, 0.0, side)) * (
        1 / FAR_CELL
    )
