"""Scouting. Food gathers where nobody looks, so a cell pulls its nearest ant by how long it was unseen."""

from agents.ants.expert.memory import NEVER, SCOUTED, SEEN
from agents.ants.expert.plan import (
    ENEMY,
    FETCH,
    HOME,
    IDLE,
    NEAREST,
    NONE,
    REACH,
    SCOUT,
    WAYS,
    Plan,
    search,
)
from envs.ants.state import STAY
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.kernel.indices import as_index

_RANGE, _OUTWARD_STEPS = 40, 50


@rare_kernel
def scout(plan: Plan, cells: Array, bot: Record) -> None:
    """Make scouts of the idle ants that are pulled hard enough. The pulls also break the ties of fetchers."""
    totals, sources = plan.totals[0], 0
    for number, ant in enumerate(plan.ants[: totals.ants]):
        for order in range(STAY):
            ant.pulls[order] = 0
        if ant.task == FETCH or (ant.task == IDLE and not ant.engaged):
            plan.queue[sources], sources = ant.cell, sources + 1
            plan.planes[NEAREST, ant.cell], plan.planes[WAYS, ant.cell] = number, 0
    _add_pulls(plan, cells[SEEN], sources, search(plan, plan.planes[REACH], sources, _RANGE), bot)
    for ant in plan.ants[: totals.ants]:
        strongest = max(max(ant.pulls[0], ant.pulls[1]), max(ant.pulls[2], ant.pulls[3]))
        was_scout = cells[SCOUTED + totals.turn % 2, ant.cell] == totals.turn
        if ant.task == IDLE and strongest > bot.scout_above * (bot.scout_on if was_scout else 1.0):
            ant.task = SCOUT
        for order in range(STAY if strongest else 0):
            share = ant.pulls[order] / strongest
            ant.values[order] += 2 * share - 1 if ant.task == SCOUT else 0.1 * share


@kernel
def _add_pulls(plan: Plan, seen: Array, sources: int, reached: int, bot: Record) -> None:
    planes, turn = plan.planes, plan.totals[0].turn
    steps, nearest, ways = planes[REACH], planes[NEAREST], planes[WAYS]
    distance, weight = 0, 0.0
    for queued in plan.queue[sources:reached]:
        cell, number, first_steps = as_index(queued), NONE, 0
        if steps[cell] != distance:
            distance = steps[cell]
            weight = 0.01 * (10 / distance) ** bot.falloff
        for order in range(STAY):
            before = as_index(plan.neighbours[cell, order])
            is_nearer = steps[before] == distance - 1
            number = nearest[before] if is_nearer & (number == NONE) else number
            # Directions come in opposite pairs.
            first_steps |= (ways[before] | (distance == 1) << (order ^ 1)) * (
                is_nearer & (nearest[before] == number)
            )
        nearest[cell], ways[cell] = number, first_steps
        if seen[cell] < turn:
            if seen[cell] == NEVER:
                pull = bot.novelty * (1 + bot.outward * min(planes[HOME, cell] / _OUTWARD_STEPS, 2.0))
            else:
                pull = (turn - seen[cell]) * (1 + bot.watch * (planes[HOME, cell] <= bot.alert))
            pull *= weight * (bot.beyond if planes[ENEMY, cell] < min(distance, _RANGE) else 1.0)
            ant = plan.ants[as_index(number)]
            for order in range(STAY):
                ant.pulls[order] += pull * (first_steps >> order & 1)


@kernel
def note_scouts(plan: Plan, cells: Array) -> None:
    """Remember where the scouts will stand in the next turn."""
    turn = plan.totals[0].turn + 1
    for ant in plan.ants[: plan.totals[0].ants]:
        if ant.task == SCOUT:
            cells[SCOUTED + turn % 2, plan.neighbours[ant.cell, ant.order]] = turn
