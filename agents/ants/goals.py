"""Give each ant one goal, and each of its moves a worth by that goal."""

from agents.ants.crowds import raid_reach
from agents.ants.desk import ADVANCE, BACKWARDS, EXPLORE, FETCH, HUNT, RAID, Desk
from envs.ants.features import distances as surveys
from envs.ants.features.distances import ANTS, FOOD, FRONT, MEAL, NO_MEAL, QUEUE, REACH, Survey
from envs.ants.state import STAY, Sight
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.kernel.arrays import copy_items

_TIE_BREAK = 0.05


@rare_kernel
def assign(
    sight: Sight, survey: Survey, desk: Desk, game: int, player: int, ages: Array, bot: Record
) -> None:
    planes, has_enemies = survey.planes[0], sight.colonies[game, player].enemies > 0
    if has_enemies and (bot.hunt_range or bot.concede):
        surveys.find_enemies(sight, survey, 0, game, player)
    if has_enemies and bot.concede:
        _concede(survey, bot.concede)
    surveys.share_out(survey, 0, ages, bot.food_range, bot.novelty, bot.watch, bot.bypass)
    has_frontier, reach = False, raid_reach(survey, bot)
    for ant in survey.lists[0, ANTS, : survey.counts[0].ants]:
        spot, wishes, pulls = desk.spots[ant], desk.wishes[ant], survey.pulls[0, ant]
        pull = max(max(pulls[0], pulls[1]), max(pulls[2], pulls[3]))
        plane, raid = surveys.RAID, planes[surveys.RAID, ant]
        if raid <= bot.raid_within and (planes[MEAL, ant] == NO_MEAL or planes[surveys.MEAL_STEPS, ant] > 2):
            spot.task = RAID
        elif planes[MEAL, ant] != NO_MEAL:
            spot.task, spot.goal = FETCH, planes[MEAL, ant]
        elif has_enemies and bot.hunt_range and planes[surveys.FRONT, ant] <= bot.hunt_range:
            spot.task, plane = HUNT, surveys.FRONT
        elif raid <= reach and pull <= bot.raid_below:
            spot.task = RAID
        elif pull <= bot.idle_below:
            spot.task, plane = ADVANCE, surveys.FRONTIER
            if not has_frontier:
                surveys.find_frontier(survey, 0, ages)
                has_frontier = True
        else:
            spot.task = EXPLORE

        wishes[STAY] = spot.task == FETCH and planes[surveys.MEAL_WAYS, ant] == 1 << STAY
        for way in range(STAY):
            lure = pulls[way] / pull if pull else 0.0
            if spot.task == FETCH:
                leads = planes[surveys.MEAL_WAYS, ant] >> way & 1 == 1
            else:
                leads = surveys.is_downhill(survey, 0, plane, ant, way)
            wishes[way] = lure if spot.task == EXPLORE else (1 if leads else BACKWARDS) + _TIE_BREAK * lure


@kernel
def _concede(survey: Survey, lead: int) -> None:
    """Strike off the food that an enemy will reach first."""
    planes, lists, counts, kept = survey.planes[0], survey.lists[0], survey.counts[0], 0
    copy_items(lists[QUEUE], 0, lists[ANTS], 0, counts.ants)
    surveys.measure(survey, 0, REACH, counts.ants, surveys.FAR, False)
    for food in lists[FOOD, : counts.food]:
        lists[FOOD, kept] = food
        kept += planes[REACH, food] < planes[FRONT, food] + lead
    counts.food = kept
