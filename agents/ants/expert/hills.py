"""The tasks at the hills: raiding the enemies' from nearby, and guarding the own."""

import math

from agents.ants.expert.plan import (
    GUARD,
    HOME,
    IDLE,
    MAX_POSTS,
    RAID,
    SENTRY,
    TARGET,
    Plan,
    open_post,
    recruit,
    steer,
)
from envs.core.kernel import Array, Record, rare_kernel
from envs.core.kernel.indices import signed

SENTRY_RANGE = 8
"""A sentry fetches the food within this many steps of its hill."""

_LATE, _LEAD, _TETHER, _SENTRY_SEARCH = 3, 2, 2, 40


@rare_kernel
def raid_near(plan: Plan, bot: Record) -> None:
    for ant in plan.ants[: plan.totals[0].ants]:
        if ant.task == IDLE and plan.planes[TARGET, ant.cell] <= bot.raid_range:
            ant.task = RAID
            steer(ant, plan.neighbours, plan.planes[TARGET], 1.0)


@rare_kernel
def guard(plan: Plan, bot: Record) -> None:
    """Meet the fronts near home. A guard first gets between the enemy and the hill, and then closes in."""
    totals, home = plan.totals[0], plan.planes[HOME]
    for post in plan.posts[: totals.fronts]:
        post.wanted, post.home_limit = math.ceil(bot.guards * post.intruders), home[post.cell] + _LATE
    recruit(plan, signed(0), totals.fronts, signed(GUARD))
    for ant in plan.ants[: totals.ants]:
        if ant.task == GUARD:
            steer(ant, plan.neighbours, home, 2.0 if home[ant.cell] + _LEAD > home[ant.goal] else bot.homing)


@rare_kernel
def post_sentries(plan: Plan, hills: Array, bot: Record) -> None:
    """Keep a few ants at each own hill. A newborn is nearer than a sentry, and so relieves it."""
    totals, standing = plan.totals[0], 0
    for hill in hills:
        standing += hill.standing and not hill.owner
    wanted, last = min(bot.sentries, totals.ants // (bot.sentry_every * max(standing, 1))), totals.fronts
    for hill in hills:
        if wanted and hill.standing and not hill.owner and last < MAX_POSTS:
            open_post(plan, last, hill.y * totals.cols + hill.x, _SENTRY_SEARCH).wanted = wanted
            last += 1
    recruit(plan, totals.fronts, last, signed(SENTRY))
    for ant in plan.ants[: totals.ants]:
        if ant.task == SENTRY and plan.planes[HOME, ant.cell] <= _TETHER:
            steer(ant, plan.neighbours, plan.planes[HOME], -1.0)
