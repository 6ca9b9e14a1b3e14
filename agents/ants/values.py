"""The value field: every target adds to the cells around it, and each ant steps to the best cell beside it.

The article's ants crowded where fields overlapped. Here the field of food or of fog stops at the first ant
that it meets, so only that ant feels it, while those of hills and enemies reach everyone.
"""

from agents.ants.crowds import raid_reach
from agents.ants.desk import CLIMB, FETCH, Desk, destination
from envs.ants import bits, state
from envs.ants.features import distances as surveys
from envs.ants.features.ages import UNKNOWN
from envs.ants.features.distances import ANTS, CONTACT, FOOD, FRONT, GROUND, QUEUE, RAID, REACH, STALE, Survey
from envs.ants.state import STAY, Sight
from envs.core.grid.paths import BLOCKED, UNSEEN, flood
from envs.core.kernel import Array, Record, kernel, rare_kernel

_PATCH, _FOG_RANGE = 4, 24


@rare_kernel
def climb(sight: Sight, survey: Survey, desk: Desk, game: int, player: int, ages: Array, bot: Record) -> None:
    size, planes, lists = sight.rules[game], survey.planes[0], survey.lists[0]
    ants, friends = lists[ANTS, : survey.counts[0].ants], sight.layers[game, player, state.FRIENDS]
    surveys.find_enemies(sight, survey, 0, game, player)
    surveys.find_frontier(survey, 0, ages)
    raid = raid_reach(survey, bot)
    for cell in range(len(desk.field)):
        desk.field[cell] = (
            bot.hill_value / (min(planes[RAID, cell], raid + 1) + bot.softening)
            + bot.enemy_value / (planes[FRONT, cell] + bot.softening)
            + bot.fog_value / (planes[surveys.FRONTIER, cell] + bot.softening)
        )
        planes[REACH, cell] = BLOCKED if bot.bypass and planes[CONTACT, cell] else planes[GROUND, cell]
    for ant in ants:
        desk.spots[ant].task = CLIMB
        for order in range(STAY + 1):
            desk.wishes[ant, order] = desk.field[destination(survey, ant, order)] - desk.field[ant]

    food = survey.counts[0].food
    across = size.cols // _PATCH
    for index in range(food + size.rows // _PATCH * across):
        if index < food:
            cell, value, reach = lists[FOOD, index], bot.food_value, bot.food_range
        else:
            cell, reach = (
                _PATCH * ((index - food) // across * size.cols + (index - food) % across),
                _FOG_RANGE,
            )
            value = bot.fog_value * (bot.novelty if ages[cell] == UNKNOWN else min(ages[cell], STALE) / STALE)
        if value and planes[REACH, cell] == UNSEEN:
            ant = _radiate(survey, desk, friends, size.cols, cell, value, reach, bot.softening)
            if ant >= 0 and index < food:
                desk.spots[ant].task, desk.spots[ant].goal = FETCH, cell

    for ant in ants:  # the minimax weighs a step against a life, so the best step counts 1
        steepest = 1e-9
        for order in range(STAY):
            steepest = max(
                steepest, desk.wishes[ant, order] * (not desk.spots[destination(survey, ant, order)].blocked)
            )
        for order in range(STAY):
            desk.wishes[ant, order] = max(desk.wishes[ant, order] / steepest, -1)


@kernel
def _radiate(
    survey: Survey,
    desk: Desk,
    friends: Array,
    columns: int,
    source: int,
    value: float,
    reach: int,
    softening: float,
) -> int:
    """Spread a target's value ring by ring. Returns the ant at which it stops, or -1."""
    steps, queue = survey.planes[0, REACH], survey.lists[0, QUEUE]
    queue[0], steps[source] = source, 0
    ring, reached, ant = 0, 1, -1
    while ant < 0 and ring < reached and steps[queue[ring]] < reach:
        ring, reached = (
            reached,
            ring + flood(survey.neighbours, steps, queue[ring:], reached - ring, steps[queue[ring]] + 1),
        )
        for cell in queue[ring:reached]:
            if ant < 0 and bits.has(friends, cell % columns, cell // columns):
                ant = cell
    for way in range(STAY if ant >= 0 else 0):
        gain = value / (steps[ant] - 1 + softening) - value / (steps[ant] + softening)
        desk.wishes[ant, way] += gain if surveys.is_downhill(survey, 0, REACH, ant, way) else -gain
    for cell in queue[:reached]:
        desk.field[cell] += value / (steps[cell] + softening)
        steps[cell] = UNSEEN
    return ant
