"""`entities`: tables of the things nearest to the player's centre of mass, nearest first."""

import math

import numpy as np

from envs.agario.config import MAX_FRAGMENTS, Config
from envs.agario.features import memory
from envs.agario.features.memory import Canvas, track_of
from envs.agario.orders import centre
from envs.agario.state import Sight
from envs.agario.views import encoding
from envs.agario.views.encoding import FASTEST, mass_byte, signed_byte, to_byte, write_numbers
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.view import Layout, in_a_row

COLUMNS = ("nearness", "cos", "sin", "mass", "vx", "vy", "timer")
"""Each table has the first few of these columns. `nearness` is 0 only in an empty row, which is all 0."""
NEARNESS, COS, SIN, MASS, VX, VY, TIMER = range(len(COLUMNS))
TABLES = {
    "own": (MAX_FRAGMENTS, 7),
    "enemies": (12, 6),
    "viruses": (4, 4),
    "ejections": (4, 3),
    "food": (16, 3),
}
"""The rows and columns of each table."""
_STARTS = np.cumsum([0, *(rows * columns for rows, columns in TABLES.values())]).tolist()
OWN, ENEMIES, VIRUSES, EJECTIONS, FOOD = (
    (start, *shape) for start, shape in zip(_STARTS, TABLES.values(), strict=False)
)
POSITION = _STARTS[-1]
NUMBERS = POSITION + 2
SIZE = NUMBERS + encoding.COUNT

_HALF_NEAR = 100.0  # the distance at which nearness is a half

Table = tuple[int, int, int]  # its start, rows and columns


new_canvas = memory.new_canvas
refresh, refresh_for = memory.refresh, memory.refresh_for


def layout(config: Config) -> Layout:
    return Layout((SIZE,), 1 / 128, parts=in_a_row(TABLES | dict.fromkeys(("x", "y", *encoding.NAMES), ())))


@rare_kernel
def observe(sight: Sight, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    rules, counts, (x, y, mass) = sight.rules[game], sight.counts[game, player], centre(sight, game, player)
    choices = canvas.choices[game]
    for index in range(POSITION):
        out[index] = 0
    out[POSITION], out[POSITION + 1] = to_byte(x / rules.width), to_byte(y / rules.height)
    write_numbers(sight, game, player, mass, out, NUMBERS, 1)

    for row in range(_write_nearest(out, OWN, sight.own[game, player], counts.own, x, y, choices)):
        own, at = sight.own[game, player, choices[row].index], OWN[0] + row * OWN[2]
        _write_motion(out, at, own.mass, own)
        out[at + TIMER] = to_byte(own.timer / encoding.LONGEST_TIMER)
    enemies = sight.enemies[game, player]
    for row in range(_write_nearest(out, ENEMIES, enemies, counts.enemies, x, y, choices)):
        index, at = choices[row].index, ENEMIES[0] + row * ENEMIES[2]
        _write_motion(out, at, enemies[index].mass, track_of(canvas, game, player, index))
    for row in range(_write_nearest(out, VIRUSES, sight.seen_viruses[game], counts.viruses, x, y, choices)):
        virus = sight.seen_viruses[game, choices[row].index]
        out[VIRUSES[0] + row * VIRUSES[2] + MASS] = mass_byte(virus.mass)
    _write_nearest(out, EJECTIONS, sight.seen_ejections[game, player], counts.ejections, x, y, choices)
    _write_nearest(out, FOOD, sight.seen_food[game, player], counts.food, x, y, choices)


@kernel
def _write_motion(out: Array, at: int, mass: float, body: Record) -> None:
    out[at + MASS] = mass_byte(mass)
    out[at + VX], out[at + VY] = signed_byte(body.vx / FASTEST), signed_byte(body.vy / FASTEST)


@kernel
def _write_nearest(
    out: Array, table: Table, bodies: Array, count: int, x: float, y: float, choices: Array
) -> int:
    """Sort the nearest bodies into `choices`, write their positions, and return how many there are."""
    (start, rows, columns), chosen = table, 0
    for index in range(count):
        dx, dy = bodies[index].x - x, bodies[index].y - y
        squared, row = dx * dx + dy * dy, chosen
        while row > 0 and choices[row - 1].squared > squared:
            choices[row] = choices[row - 1]
            row -= 1
        choices[row].squared, choices[row].index = squared, index
        chosen = min(chosen + 1, rows)
    for row in range(chosen):
        body, distance = bodies[choices[row].index], math.sqrt(choices[row].squared)
        at = start + row * columns
        per_length = 1 / max(distance, 1.0)
        out[at + NEARNESS] = to_byte(_HALF_NEAR / (_HALF_NEAR + distance))
        out[at + COS] = signed_byte((body.x - x) * per_length)
        out[at + SIN] = signed_byte((body.y - y) * per_length)
    return chosen
