"""The planner's fields: danger, corners, and food that it has seen or expects."""

import math

from envs.agario.config import FOOD_RADIUS
from envs.agario.features.food_estimate import ticks_per_food
from envs.agario.rules.bodies import outweighs, squared_distance
from envs.agario.rules.eating import FRAGMENT_POINTS, LAST_FRAGMENT_POINTS
from envs.agario.rules.fog import is_in_sight
from envs.agario.state import Sight
from envs.core.kernel import Array, Compiled, Record, kernel, rare_kernel, record
from envs.core.kernel.scalars import clamp

FIELD_CELLS = 24
MAX_KNOWN_FOOD = 96

KNOWN_FOOD = record(x=float, y=float, seen_at=int)
"""A food, in sight or remembered."""

_FOOD_MEMORY_TICKS = 400
_LEVEL_TICKS = 1500.0  # others eat too, so a cell's expected food levels off
_BLUR = 0.7  # for each cell of distance
_SAFE_SHARE, _CORNER_SHARE = 0.52, 0.707  # of the world's side, from its middle


@kernel
def proximity_worth(bot: Record, own: Record, mass: float, enemy: Record) -> float:
    """Return the worth of an enemy's nearness to a fragment whose player has this mass.

    It is negative for an enemy that can eat the fragment, and positive for prey.
    """
    squared = squared_distance(own, enemy)
    if outweighs(enemy.mass, own.mass):
        share = own.mass / mass
        stake = bot.loss_weight + bot.mass_weight * own.mass + bot.death_weight * share * share
        return -bot.danger_weight * stake * _inverse_square(enemy.radius, squared)
    if outweighs(own.mass, enemy.mass):
        points = LAST_FRAGMENT_POINTS if enemy.number == 0 else FRAGMENT_POINTS
        prize = points + bot.mass_weight * enemy.mass
        return bot.greed_weight * prize * _inverse_square(own.radius, squared)
    return 0.0


@kernel
def _inverse_square(radius: float, squared: float) -> float:
    """Fall from 1 at the centre to a twenty-sixth at five radii."""
    return radius * radius / (radius * radius + squared)


@kernel
def corner_cost(rules: Record, x: float, y: float) -> float:
    """Return 0 inside a circle a little wider than the world, rising to 1 in the very corner."""
    across, down = x / rules.width - 0.5, y / rules.height - 0.5
    return max(math.sqrt(across * across + down * down) - _SAFE_SHARE, 0.0) / (_CORNER_SHARE - _SAFE_SHARE)


@rare_kernel
def remember_food(
    sight: Sight, game: int, player: int, bot: Record, food: Array, count: int, x: float, y: float
) -> int:
    """Update the first `count` known food, and return the new count.

    When the list is full, food in sight replaces the food that is furthest from (x, y).
    """
    counts, kept = sight.counts[game, player], 0
    for known in food[: count if bot.food_field else 0]:
        is_kept = counts.tick - known.seen_at < _FOOD_MEMORY_TICKS
        is_kept = is_kept and not is_in_sight(sight, game, player, known, FOOD_RADIUS)
        for enemy in sight.enemies[game, player, : counts.enemies if is_kept else 0]:
            is_kept &= squared_distance(enemy, known) > 2 * enemy.radius * enemy.radius
        for other in range(counts.food if is_kept else 0):
            is_kept &= squared_distance(sight.seen_food[game, player, other], known) > 0
        if is_kept:
            food[kept] = known
            kept += 1
    for index in range(counts.food):
        seen, at = sight.seen_food[game, player, index], kept
        if kept == MAX_KNOWN_FOOD:
            at, farthest = kept, (seen.x - x) ** 2 + (seen.y - y) ** 2
            for other in range(kept):
                squared = (food[other].x - x) ** 2 + (food[other].y - y) ** 2
                if squared > farthest:
                    at, farthest = other, squared
        if at < MAX_KNOWN_FOOD:
            food[at].x, food[at].y, food[at].seen_at = seen.x, seen.y, counts.tick
            kept = max(kept, at + 1)
    return kept


@rare_kernel
def spread_estimate(estimate: Array, tick: int, field: Array, buffer: Array) -> None:
    """Write each cell's food potential: the food expected in all cells, discounted by their distance."""
    for row in range(FIELD_CELLS):
        for column in range(FIELD_CELLS):
            age = tick - estimate[row, column]
            fallen = age / ticks_per_food(estimate)
            field[row, column] = fallen if fallen >= 1 else fallen * _LEVEL_TICKS / (_LEVEL_TICKS + age)
    for line in range(FIELD_CELLS):
        _blur(field[line, :], buffer)
    for line in range(FIELD_CELLS):
        _blur(field[:, line], buffer)


@kernel
def _blur(line: Array, buffer: Array) -> None:
    behind = ahead = 0.0
    for at in range(FIELD_CELLS):
        buffer[at] = behind
        behind = _BLUR * (behind + line[at])
    for at in range(FIELD_CELLS - 1, -1, -1):
        own = line[at]
        line[at] += buffer[at] + ahead
        ahead = _BLUR * (ahead + own)


@kernel
def potential_at(rules: Record, field: Array, x: float, y: float) -> float:
    """Interpolate the field between the middles of the four nearest cells."""
    across = clamp(x * FIELD_CELLS / rules.width - 0.5, 0.0, FIELD_CELLS - 1.000001)
    down = clamp(y * FIELD_CELLS / rules.height - 0.5, 0.0, FIELD_CELLS - 1.000001)
    column, row = int(across), int(down)
    right, below = across - column, down - row
    upper = field[row, column] * (1 - right) + field[row, column + 1] * right
    lower = field[row + 1, column] * (1 - right) + field[row + 1, column + 1] * right
    return upper * (1 - below) + lower * below


@Compiled
def paint_fields(
    rules: Record, bot: Record, probes: Array, mass: float, tracks: Array, danger: Array, corners: Array
) -> None:
    """For the viewer, write what each position would cost the one fragment in `probes`."""
    probe = probes[0]
    for row in range(len(danger)):
        for column in range(len(danger)):
            probe.x = (column + 0.5) * rules.width / len(danger)
            probe.y = (row + 0.5) * rules.height / len(danger)
            corners[row, column] = bot.corner_weight * corner_cost(rules, probe.x, probe.y)
            for index in range(len(tracks)):
                danger[row, column] -= proximity_worth(bot, probe, mass, tracks[index])
