"""Gives each ant one goal, and values each of its moves by whether it leads there."""

from agents.ants.colony.crowds import raid_reach
from agents.ants.colony.scratch import ADVANCE, BACKWARDS, EXPLORE, FETCH, HUNT, RAID, Scratch
from envs.ants.features import distances
from envs.ants.features.distances import (
    ANTS,
    FOOD,
    FOOD_STEPS,
    FRONT,
    NO_FOOD,
    OWN_FOOD,
    QUEUE,
    REACH,
    DistanceMaps,
)
from envs.ants.state import STAY, Sight
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.kernel.arrays import copy_items

_TIE_BREAK = 0.05


@rare_kernel
def assign(
    sight: Sight, maps: DistanceMaps, scratch: Scratch, game: int, player: int, ages: Array, bot: Record
) -> None:
    """Give each ant the first task that applies, and write the values of its moves.

    The tasks, in order, are to raid a hill close by, fetch its own food, join a fight, join a distant raid,
    go to the frontier, and explore.
    """
    planes, has_enemies = maps.planes[0], sight.colonies[game, player].enemies > 0
    if has_enemies and (bot.hunt_range or bot.concede):
        distances.find_enemies(sight, maps, 0, game, player)
    if has_enemies and bot.concede:
        _concede(maps, bot.concede)
    distances.assign_cells(maps, 0, ages, bot.food_range, bot.novelty, bot.watch, bot.bypass)
    has_frontier, reach = False, raid_reach(maps, bot)
    for ant in maps.lists[0, ANTS, : maps.counts[0].ants]:
        entry, values, pulls = scratch.cells[ant], scratch.values[ant], maps.pulls[0, ant]
        pull = distances.strongest(pulls)
        plane, raid = distances.RAID, planes[distances.RAID, ant]
        if raid <= bot.raid_within and (planes[OWN_FOOD, ant] == NO_FOOD or planes[FOOD_STEPS, ant] > 2):
            entry.task = RAID
        elif planes[OWN_FOOD, ant] != NO_FOOD:
            entry.task, entry.goal = FETCH, planes[OWN_FOOD, ant]
        elif has_enemies and bot.hunt_range and planes[distances.FRONT, ant] <= bot.hunt_range:
            entry.task, plane = HUNT, distances.FRONT
        elif raid <= reach and pull <= bot.raid_below:
            entry.task = RAID
        elif pull <= bot.idle_below:
            entry.task, plane = ADVANCE, distances.FRONTIER
            if not has_frontier:
                distances.find_frontier(maps, 0, ages)
                has_frontier = True
        else:
            entry.task = EXPLORE

        values[STAY] = entry.task == FETCH and planes[distances.FOOD_WAYS, ant] == 1 << STAY
        for way in range(STAY):
            lure = pulls[way] / pull if pull else 0.0
            if entry.task == FETCH:
                leads = planes[distances.FOOD_WAYS, ant] >> way & 1 == 1
            else:
                leads = distances.is_downhill(maps, 0, plane, ant, way)
            values[way] = lure if entry.task == EXPLORE else (1 if leads else BACKWARDS) + _TIE_BREAK * lure


@kernel
def _concede(maps: DistanceMaps, lead: int) -> None:
    """Remove from the list the food that an enemy is at least `lead` steps nearer to."""
    planes, lists, counts, kept = maps.planes[0], maps.lists[0], maps.counts[0], 0
    copy_items(lists[QUEUE], 0, lists[ANTS], 0, counts.ants)
    distances.measure(maps, 0, REACH, counts.ants, distances.FAR, False)
    for food in lists[FOOD, : counts.food]:
        lists[FOOD, kept] = food
        kept += planes[REACH, food] < planes[FRONT, food] + lead
    counts.food = kept
