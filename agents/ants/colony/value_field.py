"""The value field of the bot `field`. Every target adds value to the cells around it, and ants step uphill.

The article's ants crowded together where fields overlapped. Here the field of a food or of a patch of fog
stops at the first ant that it meets, so only that ant follows it. The fields of hills and enemies reach every
ant.
"""

from agents.ants.colony.crowds import raid_reach
from agents.ants.colony.scratch import CLIMB, FETCH, Scratch, destination
from envs.ants import bits, state
from envs.ants.features import distances
from envs.ants.features.ages import UNKNOWN
from envs.ants.features.distances import (
    ANTS,
    CONTACT,
    FOOD,
    FRONT,
    GROUND,
    QUEUE,
    RAID,
    REACH,
    STALE,
    DistanceMaps,
)
from envs.ants.state import STAY, Sight
from envs.core.grid.paths import BLOCKED, UNSEEN, flood
from envs.core.kernel import Array, Record, kernel, rare_kernel

_PATCH, _FOG_RANGE = 4, 24


@rare_kernel
def climb(
    sight: Sight, maps: DistanceMaps, scratch: Scratch, game: int, player: int, ages: Array, bot: Record
) -> None:
    """Build the field, and write the values of each ant's moves."""
    size, planes, lists = sight.rules[game], maps.planes[0], maps.lists[0]
    ants, friends = maps.lists[0, ANTS, : maps.counts[0].ants], sight.layers[game, player, state.FRIENDS]
    distances.find_enemies(sight, maps, 0, game, player)
    distances.find_frontier(maps, 0, ages)
    raid = raid_reach(maps, bot)
    for cell in range(len(scratch.field)):
        scratch.field[cell] = (
            bot.hill_value / (min(planes[RAID, cell], raid + 1) + bot.softening)
            + bot.enemy_value / (planes[FRONT, cell] + bot.softening)
            + bot.fog_value / (planes[distances.FRONTIER, cell] + bot.softening)
        )
        planes[REACH, cell] = BLOCKED if bot.bypass and planes[CONTACT, cell] else planes[GROUND, cell]
    for ant in ants:
        scratch.cells[ant].task = CLIMB
        for order in range(STAY + 1):
            scratch.values[ant, order] = scratch.field[destination(maps, ant, order)] - scratch.field[ant]

    food = maps.counts[0].food
    across = size.cols // _PATCH
    for index in range(food + size.rows // _PATCH * across):
        if index < food:
            cell, value, reach = lists[FOOD, index], bot.food_value, bot.food_range
        else:
            patch, reach = index - food, _FOG_RANGE
            cell = _PATCH * (patch // across * size.cols + patch % across)
            value = bot.fog_value * (bot.novelty if ages[cell] == UNKNOWN else min(ages[cell], STALE) / STALE)
        if value and planes[REACH, cell] == UNSEEN:
            ant = _radiate(maps, scratch, friends, size.cols, cell, value, reach, bot.softening)
            if ant >= 0 and index < food:
                scratch.cells[ant].task, scratch.cells[ant].goal = FETCH, cell

    for ant in ants:  # scale the best step to 1, because the minimax weighs steps against lives
        steepest = 1e-9
        for order in range(STAY):
            is_open = not scratch.cells[destination(maps, ant, order)].blocked
            steepest = max(steepest, scratch.values[ant, order] * is_open)
        for order in range(STAY):
            scratch.values[ant, order] = max(scratch.values[ant, order] / steepest, -1)


@kernel
def _radiate(
    maps: DistanceMaps,
    scratch: Scratch,
    friends: Array,
    columns: int,
    source: int,
    value: float,
    reach: int,
    softening: float,
) -> int:
    """Spread a target's value outwards one step at a time. Return the ant at which it stops, or -1."""
    steps, queue = maps.planes[0, REACH], maps.lists[0, QUEUE]
    queue[0], steps[source] = source, 0
    ring, reached, ant = 0, 1, -1
    while ant < 0 and ring < reached and steps[queue[ring]] < reach:
        found = flood(maps.neighbours, steps, queue[ring:], reached - ring, steps[queue[ring]] + 1)
        ring, reached = reached, ring + found
        for cell in queue[ring:reached]:
            if ant < 0 and bits.has(friends, cell % columns, cell // columns):
                ant = cell
    for way in range(STAY if ant >= 0 else 0):
        gain = value / (steps[ant] - 1 + softening) - value / (steps[ant] + softening)
        scratch.values[ant, way] += gain if distances.is_downhill(maps, 0, REACH, ant, way) else -gain
    for cell in queue[:reached]:
        scratch.field[cell] += value / (steps[cell] + softening)
        steps[cell] = UNSEEN
    return ant
