"""Estimates how much food lies in each cell of a grid, from what a player has seen.

An estimate is a square int32 array that holds the tick at which each cell was last empty. Food falls evenly,
so the time since then is proportional to the food expected there. Food that is in sight moves its cell's tick
back by the time that it would have taken to fall.
"""

import math

from envs.agario.config import FIRST_FOOD_SETS, FOOD_PERIOD, FOOD_RADIUS, FOOD_SETS, SET
from envs.agario.rules.bodies import covers
from envs.agario.rules.fog import sight_radius
from envs.agario.state import Sight
from envs.core.kernel import Array, Record, kernel
from envs.core.kernel.indices import as_index
from envs.core.kernel.scalars import clamp

_TICKS_PER_FOOD = FOOD_PERIOD // (FOOD_SETS * SET)


@kernel
def can_reach(rules: Record, radius: float, food: Record) -> bool:
    """Whether a fragment of this radius can get near enough to a food. In a corner it may not."""
    dx = food.x - clamp(food.x, radius, rules.width - radius)
    dy = food.y - clamp(food.y, radius, rules.height - radius)
    return dx == 0 or dy == 0 or covers(radius, FOOD_RADIUS, math.sqrt(dx * dx + dy * dy))


@kernel
def ticks_per_food(estimate: Array) -> int:
    """Return the mean number of ticks between two food that fall into one cell."""
    return _TICKS_PER_FOOD * estimate.size


@kernel
def reset_estimate(estimate: Array) -> None:
    """Set every cell to the food that a game starts with."""
    for row in range(len(estimate)):
        for column in range(len(estimate)):
            estimate[row, column] = -FIRST_FOOD_SETS * SET * _TICKS_PER_FOOD


@kernel
def cell_at(position: float, cells_per_length: float, cells: int) -> int:
    """Return the row or column for a coordinate in a grid of `cells` to a side, or the nearest one."""
    return as_index(min(max(int(position * cells_per_length), 0), cells - 1))


@kernel
def update_estimate(sight: Sight, game: int, player: int, estimate: Array) -> None:
    """Record that the cells in sight hold only the food that is seen, and those under an enemy none."""
    rules, counts, cells = sight.rules[game], sight.counts[game, player], len(estimate)
    across, down, smallest = cells / rules.width, cells / rules.height, rules.width
    for index in range(counts.own):
        own = sight.own[game, player, index]
        smallest = min(smallest, own.radius)
        _mark_bare(estimate, own, across, down, sight_radius(own.radius, counts.own), counts.tick)
    for index in range(counts.enemies):
        enemy = sight.enemies[game, player, index]
        _mark_bare(estimate, enemy, across, down, enemy.radius, counts.tick)
    for index in range(counts.food):
        food = sight.seen_food[game, player, index]
        estimate[cell_at(food.y, down, cells), cell_at(food.x, across, cells)] = counts.tick
    for index in range(counts.food):
        food = sight.seen_food[game, player, index]
        if can_reach(rules, smallest, food):
            estimate[cell_at(food.y, down, cells), cell_at(food.x, across, cells)] -= ticks_per_food(estimate)


@kernel
def _mark_bare(estimate: Array, body: Record, across: float, down: float, radius: float, tick: int) -> None:
    """Mark as empty the body's own cell, and the cells whose middles lie within the radius."""
    cells = len(estimate)
    estimate[cell_at(body.y, down, cells), cell_at(body.x, across, cells)] = tick
    for row in range(cell_at(body.y - radius, down, cells), cell_at(body.y + radius, down, cells) + 1):
        dy = (row + 0.5) / down - body.y
        half = math.sqrt(max(radius * radius - dy * dy, 0.0))
        first, end = int((body.x - half) * across + 0.5), int((body.x + half) * across + 0.5)
        for column in range(as_index(max(first, 0)), min(end, cells)):
            estimate[row, column] = tick
