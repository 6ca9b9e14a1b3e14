"""Forming squads of the ants in danger, and setting up each squad's battle for the search.

A battle also has the other own ants that face the squad's enemies, with fixed orders, and their enemies.
Enemies of several players count as one side, which errs towards caution.
"""

import numpy as np

from agents.ants.expert import battle
from agents.ants.expert.battle import ALL_CHARGE, ALL_STAY, CLOSED, MAX_ANTS, ORDERS
from agents.ants.expert.maps import is_open
from agents.ants.expert.plan import (
    ANT_AT,
    FETCH,
    FOE_AT,
    HOME,
    NONE,
    TAKEN,
    TARGET,
    Plan,
    squared_gap,
)
from envs.ants.features.distances import cell_at
from envs.ants.state import STAY, STEP_X, STEP_Y
from envs.core.grid import offset
from envs.core.kernel import Record, kernel, rare_kernel
from envs.core.kernel.indices import signed
from envs.core.rng import derive

_HILL, _CHARGE_WEIGHT, _NEARBY_RADIUS2 = 3.0, 0.05, 120


@rare_kernel
def fight(plan: Plan, bot: Record) -> None:
    """Give every ant that is in danger its order."""
    totals, us, them = plan.totals[0], plan.sides[0], plan.sides[1]
    ants, in_danger = plan.ants[: totals.ants], 0
    us.weights[ALL_STAY], us.weights[ALL_CHARGE] = bot.inertia, _CHARGE_WEIGHT
    for number, ant in enumerate(ants):
        if ant.in_danger:
            plan.planes[TAKEN, ant.cell], in_danger = number, in_danger + 1
    for number, ant in enumerate(ants):
        if not ant.in_danger or ant.order != NONE:
            continue
        budget = bot.simulations * _enlist(plan, number, bot.squad) // in_danger
        key = derive(np.uint64(totals.turn), ant.cell)
        _list_moves(plan)
        _find_contacts(plan)
        _appraise(plan, bot)
        battle.solve(us, them, key, budget, bot.trials)
        for member in range(us.ants):
            own, order = ants[us.numbers[member]], us.best[member]
            own.member, plan.planes[TAKEN, us.targets[member, order]] = NONE, us.numbers[member]
            if us.is_free[member]:
                own.is_searched = True
                own.order, own.stance = order, np.sign(us.exposure[member, order] - us.exposure[member, STAY])
        for member in range(them.ants):
            plan.foes[them.numbers[member]].member = NONE


@kernel
def _enlist(plan: Plan, first: int, size: int) -> int:
    """Gather a battle around an ant, and return the size of its squad."""
    totals, planes, us, them = plan.totals[0], plan.planes, plan.sides[0], plan.sides[1]
    us.ants, us.numbers[0], plan.ants[first].member, them.ants, free = 1, first, 0, 0, 0
    for is_squad in (True, False):
        member = 0
        while member < us.ants:
            ant, member = plan.ants[us.numbers[member]], member + 1
            if is_squad:
                us.is_free[member - 1] = ant.order == NONE and free < size
                free += us.is_free[member - 1]
            if bool(us.is_free[member - 1]) != is_squad:
                continue
            for near in plan.approaches:
                number = planes[FOE_AT, cell_at(totals.rows, totals.cols, ant.x + near.dx, ant.y + near.dy)]
                if number != NONE and plan.foes[number].member == NONE and them.ants < MAX_ANTS:
                    plan.foes[number].member, them.numbers[them.ants] = them.ants, number
                    them.ants += 1
                    if is_squad:
                        _enlist_opponents(plan, plan.foes[number])
    return free


@kernel
def _enlist_opponents(plan: Plan, foe: Record) -> None:
    totals, us = plan.totals[0], plan.sides[0]
    for near in plan.approaches:
        number = plan.planes[ANT_AT, cell_at(totals.rows, totals.cols, foe.x + near.dx, foe.y + near.dy)]
        if number != NONE and plan.ants[number].member == NONE and us.ants < MAX_ANTS:
            plan.ants[number].member, us.numbers[us.ants] = us.ants, number
            us.ants += 1


@kernel
def _list_moves(plan: Plan) -> None:
    planes, us, them = plan.planes, plan.sides[0], plan.sides[1]
    for member in range(us.ants):
        ant = plan.ants[us.numbers[member]]
        us.given[member] = STAY if ant.order == NONE else ant.order
        planes[TAKEN, plan.neighbours[ant.cell, us.given[member]]] = NONE
    for member in range(us.ants):
        for order in range(ORDERS):
            cell = plan.neighbours[plan.ants[us.numbers[member]].cell, order]
            is_vacant = (order == STAY or is_open(planes, cell)) and planes[TAKEN, cell] == NONE
            us.targets[member, order] = cell if is_vacant else CLOSED
    for member in range(them.ants):
        foe = plan.foes[them.numbers[member]]
        them.given[member], them.is_free[member] = STAY, True
        for order in range(ORDERS):
            cell = plan.neighbours[foe.cell, order]
            them.targets[member, order] = cell if order == STAY or is_open(planes, cell) else CLOSED


@kernel
def _find_contacts(plan: Plan) -> None:
    totals, us, them = plan.totals[0], plan.sides[0], plan.sides[1]
    for side in plan.sides:
        side.hits[: side.ants] = 0
        side.exposure[: side.ants] = 0
    reach2 = (np.sqrt(totals.attackradius2) + 2.01) ** 2
    for member in range(us.ants):
        ant = plan.ants[us.numbers[member]]
        for enemy in range(them.ants):
            foe = plan.foes[them.numbers[enemy]]
            dx, dy = offset(ant.x, foe.x, totals.cols), offset(ant.y, foe.y, totals.rows)
            for order in range(ORDERS if dx * dx + dy * dy <= reach2 else 0):
                for reply in range(ORDERS if us.targets[member, order] != CLOSED else 0):
                    x, y = dx + STEP_X[reply] - STEP_X[order], dy + STEP_Y[reply] - STEP_Y[order]
                    if x * x + y * y <= totals.attackradius2 and them.targets[enemy, reply] != CLOSED:
                        us.hits[member, order, reply] |= 1 << enemy
                        them.hits[enemy, reply, order] |= 1 << member
                        us.exposure[member, order] += 1
                        them.exposure[enemy, reply] += 1


@kernel
def _appraise(plan: Plan, bot: Record) -> None:
    """Set the worth of each ant of both sides on each cell that it can reach."""
    totals, planes, us, them = plan.totals[0], plan.planes, plan.sides[0], plan.sides[1]
    middle, lead = plan.ants[us.numbers[0]], 0
    for ant in plan.ants[: totals.ants]:
        lead += squared_gap(totals, middle.x, middle.y, ant.x, ant.y) <= _NEARBY_RADIUS2
    first = plan.foes[them.numbers[0]]
    for foe in plan.foes[: totals.foes]:
        lead -= squared_gap(totals, first.x, first.y, foe.x, foe.y) <= _NEARBY_RADIUS2
    trade = bot.trade if totals.rivals < 2 else bot.crowded_trade
    trade = min(trade + bot.boldness * (1 + bot.haste * totals.progress) * max(lead, 0), bot.boldest)
    for member in range(us.ants):
        ant = plan.ants[us.numbers[member]]
        for order in range(ORDERS):
            if us.targets[member, order] != CLOSED:
                served = (bot.appetite if ant.task == FETCH else bot.advance) * max(ant.values[order], -5.0)
                cell = us.targets[member, order]
                served += _HILL * (planes[TARGET, cell] == 0)
                us.worth[member, order] = 1 + served
    for member in range(them.ants):
        for order in range(ORDERS):
            if them.targets[member, order] != CLOSED:
                steps = signed(planes[HOME, them.targets[member, order]])
                closeness = max(bot.alert - steps, 0) / max(bot.alert, 1)
                them.worth[member, order] = trade + bot.menace * closeness**2 + _HILL * (steps == 0)
