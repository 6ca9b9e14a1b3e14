"""The fronts, which are clusters of enemies, and the sharing out of the ants that have no other task."""

import math

from agents.ants.expert.memory import NEVER, SEEN
from agents.ants.expert.plan import (
    ENEMY,
    FLANK,
    FRONT,
    FRONTIER,
    GUARD,
    HOME,
    IDLE,
    MAX_FRONTS,
    NONE,
    RAID,
    REACH,
    TARGET,
    Plan,
    open_post,
    recruit,
    steer,
)
from envs.ants.state import STAY
from envs.core.grid.paths import UNSEEN
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.kernel.indices import signed

_RANGE, _MAX_FRONTIERS = 70, 8


@rare_kernel
def find(plan: Plan, bot: Record) -> None:
    """Open a post for each front. It lies on the front's enemy that is nearest to an own hill."""
    totals, home = plan.totals[0], plan.planes[HOME]
    foes, totals.fronts = plan.foes[: totals.foes], 0
    while totals.fronts < MAX_FRONTS:
        first = NONE
        for foe in foes:
            if not foe.in_front and (first == NONE or home[foe.cell] < home[first]):
                first = foe.cell
        if first == NONE:
            return
        post = open_post(plan, totals.fronts, first, _RANGE)
        for foe in foes:
            if not foe.in_front and plan.routes[totals.fronts, foe.cell] <= bot.front_width:
                foe.in_front, post.enemies = True, post.enemies + 1
                post.intruders += home[foe.cell] <= bot.alert
        totals.fronts += 1


@rare_kernel
def reinforce(plan: Plan, cells: Array, bot: Record) -> None:
    """Match the enemies at each front, and then add reserves. The rest raid, or else spread evenly."""
    totals, planes = plan.totals[0], plan.planes
    ants, last = plan.ants[: totals.ants], totals.fronts
    for wave in range(4):
        if not _has_idle(ants):
            break
        for post in plan.posts[: totals.fronts]:
            post.home_limit = UNSEEN
            post.wanted = math.ceil(bot.match * post.enemies + bot.reserves * wave * wave)
            post.wanted += len(ants) * (wave == 3)
        recruit(plan, signed(0), totals.fronts, signed(FRONT))
        if wave == 0 and _has_idle(ants):
            last = _find_frontiers(plan, cells[SEEN], bot.frontier_gap)
        for post in plan.posts[totals.fronts : last]:
            post.wanted = 1 + wave * (totals.targets == 0) + len(ants) * (wave == 3)
        recruit(plan, totals.fronts, last, signed(FRONTIER))
        for ant in ants:
            if wave == 1 and ant.task == IDLE and planes[TARGET, ant.cell] < UNSEEN:
                ant.task = RAID
                steer(ant, plan.neighbours, planes[TARGET], 1.0)
    for ant in ants:
        if ant.task in (FRONT, RAID, GUARD) and planes[ENEMY, ant.cell] <= bot.close_range:
            _close_in(plan, ant, bot)


@kernel
def _has_idle(ants: Array) -> bool:
    found = False
    for ant in ants:
        found |= ant.task == IDLE
    return found


@kernel
def _find_frontiers(plan: Plan, seen: Array, gap: int) -> int:
    """Open posts on unexplored cells that no enemy guards, nearest to home first. Return the last's end."""
    planes, first = plan.planes, plan.totals[0].fronts
    for last in range(first, first + _MAX_FRONTIERS):
        chosen, least = NONE, UNSEEN
        for cell in range(len(seen)):
            if (
                (seen[cell] == NEVER)
                & (planes[HOME, cell] < least)
                & (planes[REACH, cell] < planes[ENEMY, cell])
            ):
                is_apart = True
                for index in range(last):
                    is_apart &= plan.routes[index, cell] > gap
                if is_apart:
                    chosen, least = cell, planes[HOME, cell]
        if chosen == NONE:
            return last
        open_post(plan, last, chosen, _RANGE)
    return first + _MAX_FRONTIERS


@kernel
def _close_in(plan: Plan, ant: Record, bot: Record) -> None:
    """Near the enemies, an ant heads for the nearest of them by a way that its friends do not block."""
    planes = plan.planes
    if ant.task == FRONT:
        for order in range(STAY):
            ant.values[order] *= 0.2
        steer(ant, plan.neighbours, planes[TARGET], bot.push)
    steer(ant, plan.neighbours, planes[ENEMY], 0.8 if ant.in_danger and ant.task == FRONT else 0.3)
    steer(ant, plan.neighbours, planes[FLANK], bot.flanking)
