"""The planner's fields: danger, corners, and food that it has seen or expects."""

import math

from agents.agario.planner.enemies import is_in_sight
from envs.agario.features.food_estimate import ticks_per_food
from envs.agario.rules.bodies import limit, outweighs, squared_distance
from envs.agario.state import FOOD_RADIUS, FRAGMENT_POINTS, LAST_FRAGMENT_POINTS, Sight
from envs.core.kernel import Array, Compiled, Record, kernel, rare_kernel, record

FIELD_CELLS = 24
MAX_CRUMBS = 96

CRUMB = record(x=float, y=float, seen_at=int)
"""A food, in sight or remembered."""

_CRUMB_TICKS = 400
_SPOILING = 1500.0  # ticks: others graze too, so a cell's expected food levels off
_BLUR = 0.7  # for each cell of distance
_SAFE_SHARE, _CORNER_SHARE = 0.52, 0.707  # of the world's side, from its middle


@kernel
def pull(bot: Record, own: Record, mass: float, enemy: Record) -> float:
    """What it is worth that an enemy is so near to a fragment of a player with this mass."""
    squared = squared_distance(own, enemy)
    if outweighs(enemy.mass, own.mass):
        share = own.mass / mass
        stake = bot.loss_weight + bot.mass_weight * own.mass + bot.death_weight * share * share
        return -bot.danger_weight * stake * _inverse_square(enemy.radius, squared)
    if outweighs(own.mass, enemy.mass):
        prize = (
            LAST_FRAGMENT_POINTS if enemy.number == 0 else FRAGMENT_POINTS
        ) + bot.mass_weight * enemy.mass
        return bot.greed_weight * prize * _inverse_square(own.radius, squared)
    return 0.0


@kernel
def _inverse_square(radius: float, squared: float) -> float:
    """1 at the centre, and a twenty-sixth at five radii."""
    return radius * radius / (radius * radius + squared)


@kernel
def corner_cost(rules: Record, x: float, y: float) -> float:
    """0 in a circle a little wider than the world, and 1 in the very corner."""
    across, down = x / rules.width - 0.5, y / rules.height - 0.5
    return max(math.sqrt(across * across + down * down) - _SAFE_SHARE, 0.0) / (_CORNER_SHARE - _SAFE_SHARE)


@rare_kernel
def remember_food(
    sight: Sight, game: int, player: int, bot: Record, crumbs: Array, count: int, x: float, y: float
) -> int:
    """Keep the food in sight and, while there is room, that which has left it. Returns how much there is."""
    counts, kept = sight.counts[game, player], 0
    for index in range(count if bot.food_field else 0):
        crumb = crumbs[index]
        is_kept = counts.tick - crumb.seen_at < _CRUMB_TICKS
        is_kept = is_kept and not is_in_sight(sight, game, player, crumb, FOOD_RADIUS)
        for other in range(counts.enemies if is_kept else 0):
            enemy = sight.enemies[game, player, other]
            is_kept &= squared_distance(enemy, crumb) > 2 * enemy.radius * enemy.radius
        for other in range(counts.food if is_kept else 0):
            is_kept &= squared_distance(sight.seen_food[game, player, other], crumb) > 0
        if is_kept:
            crumbs[kept] = crumb
            kept += 1
    for index in range(counts.food):
        food, place = sight.seen_food[game, player, index], kept
        if kept == MAX_CRUMBS:
            place, farthest = kept, (food.x - x) ** 2 + (food.y - y) ** 2
            for other in range(kept):
                squared = (crumbs[other].x - x) ** 2 + (crumbs[other].y - y) ** 2
                if squared > farthest:
                    place, farthest = other, squared
        if place < MAX_CRUMBS:
            crumbs[place].x, crumbs[place].y, crumbs[place].seen_at = food.x, food.y, counts.tick
            kept = max(kept, place + 1)
    return kept


@rare_kernel
def spread_pasture(pasture: Array, tick: int, field: Array, spare: Array) -> None:
    """Write each cell's potential: the food expected in all cells, counting less with each cell between."""
    for row in range(FIELD_CELLS):
        for column in range(FIELD_CELLS):
            age = tick - pasture[row, column]
            fallen = age / ticks_per_food(pasture)
            field[row, column] = fallen if fallen >= 1 else fallen * _SPOILING / (_SPOILING + age)
    for line in range(FIELD_CELLS):
        _blur(field[line, :], spare)
    for line in range(FIELD_CELLS):
        _blur(field[:, line], spare)


@kernel
def _blur(line: Array, spare: Array) -> None:
    behind = ahead = 0.0
    for at in range(FIELD_CELLS):
        spare[at] = behind
        behind = _BLUR * (behind + line[at])
    for at in range(FIELD_CELLS - 1, -1, -1):
        own = line[at]
        line[at] += spare[at] + ahead
        ahead = _BLUR * (ahead + own)


@kernel
def potential_at(rules: Record, field: Array, x: float, y: float) -> float:
    """Between the middles of the four nearest cells."""
    across = limit(x * FIELD_CELLS / rules.width - 0.5, 0.0, FIELD_CELLS - 1.000001)
    down = limit(y * FIELD_CELLS / rules.height - 0.5, 0.0, FIELD_CELLS - 1.000001)
    column, row = int(across), int(down)
    right, below = across - column, down - row
    upper = field[row, column] * (1 - right) + field[row, column + 1] * right
    lower = field[row + 1, column] * (1 - right) + field[row + 1, column + 1] * right
    return upper * (1 - below) + lower * below


@Compiled
def paint_fields(
    rules: Record, bot: Record, probes: Array, mass: float, tracks: Array, danger: Array, corners: Array
) -> None:
    """What each place would cost the one fragment in `probes`. Near prey it is negative."""
    probe = probes[0]
    for row in range(len(danger)):
        for column in range(len(danger)):
            probe.x, probe.y = (
                (column + 0.5) * rules.width / len(danger),
                (row + 0.5) * rules.height / len(danger),
            )
            corners[row, column] = bot.corner_weight * corner_cost(rules, probe.x, probe.y)
            for index in range(len(tracks)):
                danger[row, column] -= pull(bot, probe, mass, tracks[index])
