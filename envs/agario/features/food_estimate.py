"""How much food a player may expect in each cell of a grid, from what it has seen.

Food falls evenly, so a cell holds the tick at which it was, or would have been, last bare.
"""

import math

from envs.agario.rules.bodies import covers, limit
from envs.agario.rules.fog import sight_radius
from envs.agario.state import FIRST_FOOD_SETS, FOOD_PERIOD, FOOD_RADIUS, FOOD_SETS, SET, Sight
from envs.core.kernel import Array, Record, kernel
from envs.core.kernel.indices import as_index

_TICKS_PER_FOOD = FOOD_PERIOD // (FOOD_SETS * SET)


@kernel
def can_reach(rules: Record, radius: float, food: Record) -> bool:
    """Whether a fragment of this radius can get near enough to a food. In a corner it may not."""
    dx = food.x - limit(food.x, radius, rules.width - radius)
    dy = food.y - limit(food.y, radius, rules.height - radius)
    return dx == 0 or dy == 0 or covers(radius, FOOD_RADIUS, math.sqrt(dx * dx + dy * dy))


@kernel
def ticks_per_food(pasture: Array) -> int:
    """How long a cell waits for one food."""
    return _TICKS_PER_FOOD * pasture.size


@kernel
def sow(pasture: Array) -> None:
    """Start a game."""
    for row in range(len(pasture)):
        for column in range(len(pasture)):
            pasture[row, column] = -FIRST_FOOD_SETS * SET * _TICKS_PER_FOOD


@kernel
def cell_at(position: float, cells_per_length: float, cells: int) -> int:
    return as_index(min(max(int(position * cells_per_length), 0), cells - 1))


@kernel
def graze(sight: Sight, game: int, player: int, pasture: Array) -> None:
    """The cells in sight hold just the food that is seen, and those under an enemy none."""
    rules, counts, cells = sight.rules[game], sight.counts[game, player], len(pasture)
    across, down, smallest = cells / rules.width, cells / rules.height, rules.width
    for index in range(counts.own):
        own = sight.own[game, player, index]
        smallest = min(smallest, own.radius)
        _strip(pasture, own, across, down, sight_radius(own.radius, counts.own), counts.tick)
    for index in range(counts.enemies):
        enemy = sight.enemies[game, player, index]
        _strip(pasture, enemy, across, down, enemy.radius, counts.tick)
    for index in range(counts.food):
        food = sight.seen_food[game, player, index]
        pasture[cell_at(food.y, down, cells), cell_at(food.x, across, cells)] = counts.tick
    for index in range(counts.food):
        food = sight.seen_food[game, player, index]
        if can_reach(rules, smallest, food):
            pasture[cell_at(food.y, down, cells), cell_at(food.x, across, cells)] -= ticks_per_food(pasture)


@kernel
def _strip(pasture: Array, body: Record, across: float, down: float, radius: float, tick: int) -> None:
    """Mark as bare the body's cell, and those whose middles lie within the radius."""
    cells = len(pasture)
    pasture[cell_at(body.y, down, cells), cell_at(body.x, across, cells)] = tick
    for row in range(cell_at(body.y - radius, down, cells), cell_at(body.y + radius, down, cells) + 1):
        dy = (row + 0.5) / down - body.y
        half = math.sqrt(max(radius * radius - dy * dy, 0.0))
        first, end = int((body.x - half) * across + 0.5), int((body.x + half) * across + 0.5)
        for column in range(as_index(max(first, 0)), min(end, cells)):
            pasture[row, column] = tick
