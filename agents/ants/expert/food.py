"""Sharing out the food. The closest pair of an ant and a food is matched first, and then the next.

An ant that has a food competes for the others from that food's cell. So one ant takes a cluster of food, and
leaves its friends free to scout.
"""

import numpy as np

from agents.ants.expert.hills import SENTRY_RANGE
from agents.ants.expert.plan import (
    ENEMY,
    FETCH,
    GUARD,
    HOME,
    IDLE,
    MAX_POSTS,
    NONE,
    RAID,
    SENTRY,
    Plan,
    open_post,
    steer,
)
from envs.ants.state import STAY
from envs.core.grid.paths import UNSEEN
from envs.core.kernel import Record, kernel, rare_kernel

_ON_DUTY = 2
"""A raider or a guard fetches only the food within this many steps."""


@rare_kernel
def fetch(plan: Plan, bot: Record) -> None:
    totals = plan.totals[0]
    first = last = totals.fronts
    for cell in plan.food[: totals.food]:
        if last < MAX_POSTS:
            post = open_post(plan, last, cell, min(bot.food_range, plan.planes[ENEMY, cell] + bot.concede))
            post.candidate, post.is_last = _nearest_ant(plan, last, bot), False
            last += post.candidate != NONE
    while True:
        chosen, after, least = NONE, NONE, np.inf
        for index in range(first, last):
            post, route = plan.posts[index], plan.routes[index]
            if post.sent:
                continue
            if post.candidate != NONE and plan.ants[post.candidate].task == FETCH:
                post.candidate = _nearest_ant(plan, index, bot)
            if post.candidate != NONE and route[plan.ants[post.candidate].cell] < least:
                chosen, after, least = index, NONE, float(route[plan.ants[post.candidate].cell])
            for other in range(first, last):
                before = plan.posts[other]
                if before.is_last and route[before.cell] < UNSEEN:
                    turns = bot.detour * before.arrival + route[before.cell]
                    if turns < least:
                        chosen, after, least = index, other, turns
        if chosen == NONE:
            return
        post = plan.posts[chosen]
        post.sent, post.is_last, post.arrival = 1, True, least - 1
        if after == NONE:
            _send(plan, chosen)
        else:
            plan.posts[after].is_last, post.candidate = False, plan.posts[after].candidate
            steer(plan.ants[post.candidate], plan.neighbours, plan.routes[chosen], 0.1 / max(least, 1.0))


@rare_kernel
def _nearest_ant(plan: Plan, index: int, bot: Record) -> int:
    route, nearest, least = plan.routes[index], NONE, UNSEEN
    is_at_home = plan.planes[HOME, plan.posts[index].cell] <= SENTRY_RANGE
    for number, ant in enumerate(plan.ants[: plan.totals[0].ants]):
        if route[ant.cell] < least:
            is_free = ant.task == IDLE and (not ant.engaged or route[ant.cell] <= bot.engaged_range)
            is_beside = ant.task in (RAID, GUARD) and route[ant.cell] <= _ON_DUTY
            if is_free or is_beside or (ant.task == SENTRY and is_at_home):
                nearest, least = number, route[ant.cell]
    return nearest


@kernel
def _send(plan: Plan, index: int) -> None:
    post, route = plan.posts[index], plan.routes[index]
    ant = plan.ants[post.candidate]
    ant.task, ant.goal = FETCH, post.cell
    for order in range(STAY):
        ant.values[order] *= 0.2  # what is left of its former task breaks ties
    steer(ant, plan.neighbours, route, 1.0)
