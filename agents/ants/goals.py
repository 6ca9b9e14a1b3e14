"""Give each ant one goal, and each of its moves a worth by that goal."""

from agents.ants.desk import ADVANCE, EXPLORE, FETCH, GUARD, HUNT, RAID, Desk
from envs.ants.observe import survey as surveys
from envs.ants.observe.survey import ANTS, HOME, MEAL, NO_MEAL, QUEUE, REACH, Survey
from envs.ants.state import STAY, Sight
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.paths import UNSEEN

_BACKWARDS, _TIE_BREAK, _MAX_INTRUDERS = -0.3, 0.05, 12


@rare_kernel
def assign(
    sight: Sight, survey: Survey, desk: Desk, game: int, player: int, ages: Array, bot: Record
) -> None:
    planes, has_enemies = survey.planes[0], sight.colonies[game, player].enemies > 0
    surveys.share_out(survey, 0, ages, bot.food_range, bot.novelty, bot.watch, bot.bypass)
    if has_enemies and bot.hunt_range:
        surveys.find_enemies(sight, survey, 0, game, player)
    has_frontier = False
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
        elif raid < UNSEEN and pull <= bot.raid_below:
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
            wishes[way] = lure if spot.task == EXPLORE else (1 if leads else _BACKWARDS) + _TIE_BREAK * lure


@rare_kernel
def post_guards(sight: Sight, survey: Survey, desk: Desk, game: int, player: int, bot: Record) -> None:
    """Send the nearest ants to cut off each intruder, the nearest to a hill first."""
    home, queue, columns = survey.planes[0, HOME], survey.lists[0, QUEUE], sight.rules[game].cols
    last = -1
    for _ in range(_MAX_INTRUDERS):
        # An intruder's key is its distance, then its cell.
        key = none = (bot.guard_range + 1) * len(home)
        for index in range(sight.colonies[game, player].enemies):
            cell = sight.sightings[game, player, index].y * columns + sight.sightings[game, player, index].x
            if last < home[cell] * len(home) + cell < key:
                key = home[cell] * len(home) + cell
        if key == none:
            return
        last, post = key, _post(survey, key % len(home))
        queue[0] = post
        surveys.measure(survey, 0, REACH, 1, bot.guard_range, False)
        _send(survey, desk, post, bot.guards)


@kernel
def _post(survey: Survey, intruder: int) -> int:
    """The cell halfway along its path."""
    home, cell = survey.planes[0, HOME], intruder
    for _ in range(home[intruder] // 2):
        way = 0
        while home[survey.neighbours[cell, way]] >= home[cell]:
            way += 1
        cell = survey.neighbours[cell, way]
    return cell


@kernel
def _send(survey: Survey, desk: Desk, post: int, count: int) -> None:
    steps = survey.planes[0, REACH]
    for _ in range(count):
        guard, nearest = -1, UNSEEN
        for ant in survey.lists[0, ANTS, : survey.counts[0].ants]:
            if desk.spots[ant].task != GUARD and steps[ant] < nearest:
                guard, nearest = ant, steps[ant]
        if guard < 0:
            return
        desk.spots[guard].task, desk.spots[guard].goal = GUARD, post
        desk.wishes[guard, STAY] = guard == post
        for way in range(STAY):
            desk.wishes[guard, way] = 1 if surveys.is_downhill(survey, 0, REACH, guard, way) else _BACKWARDS
