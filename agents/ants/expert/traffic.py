"""The last step of a turn, in which the ants that are in no danger take their best free cells."""

import numpy as np

from agents.ants.expert.plan import ENEMY, HOME, NONE, TAKEN, Plan
from envs.ants.state import STAY
from envs.core.kernel import kernel, rare_kernel
from envs.core.rng import derive, fraction

_CROSSING_HOME, _STAYING_HOME, _NOISE = -0.3, -3.0, 0.02
_TIERS = (6, 9, 2**15)
"""Ants choose in tiers by their distance from the enemies, so that those behind make room."""


@rare_kernel
def keep_hills_free(plan: Plan) -> None:
    """Discourage moves onto own hills, which stop births, and break the remaining ties at random."""
    for ant in plan.ants[: plan.totals[0].ants]:
        dice = derive(np.uint64(plan.totals[0].turn), ant.cell)
        for order in range(STAY + 1):
            is_home = plan.planes[HOME, plan.neighbours[ant.cell, order]] == 0
            cost = is_home * (_STAYING_HOME if order == STAY else _CROSSING_HOME)
            ant.values[order] += cost + _NOISE * fraction(derive(dice, order))


@rare_kernel
def resolve(plan: Plan) -> None:
    """Give every ant that has no order one that collides with no other."""
    for tier in _TIERS:
        for number, ant in enumerate(plan.ants[: plan.totals[0].ants]):
            if ant.order == NONE and plan.planes[ENEMY, ant.cell] <= tier:
                best = -np.inf
                for order in range(STAY + 1):
                    if (
                        plan.planes[TAKEN, plan.neighbours[ant.cell, order]] == NONE
                        and ant.values[order] > best
                    ):
                        ant.order, best = order, ant.values[order]
                if ant.order == NONE:
                    _hold_back(plan, number)
                else:
                    plan.planes[TAKEN, plan.neighbours[ant.cell, ant.order]] = number


@kernel
def _hold_back(plan: Plan, number: int) -> None:
    """Make an ant that has no free cell stay. So must the ant that wanted its cell, and so on."""
    taken = plan.planes[TAKEN]
    while number != NONE:
        ant = plan.ants[number]
        if ant.order != NONE and taken[plan.neighbours[ant.cell, ant.order]] == number:
            taken[plan.neighbours[ant.cell, ant.order]] = NONE
        ant.order, ant.is_searched = STAY, False
        taken[ant.cell], number = number, taken[ant.cell]
