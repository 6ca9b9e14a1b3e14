"""The first step of a turn: listing the ants, the enemies and the food, and measuring the map."""

import numpy as np

from agents.ants.expert.memory import FOE_SEEN
from agents.ants.expert.plan import (
    ANT_AT,
    DANGER,
    ENEMY,
    FAR,
    FLANK,
    FOE_AT,
    GROUND,
    HAS_FOOD,
    HOME,
    IDLE,
    NONE,
    TAKEN,
    TARGET,
    Plan,
    measure,
    search,
    squared_gap,
)
from envs.ants import bits
from envs.ants.features.distances import cell_at
from envs.ants.state import FOOD, FRIENDS, STAY, WATER, Sight
from envs.core.grid.paths import BLOCKED, UNSEEN
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.kernel.indices import signed

_ENEMY_RANGE, _FLANK_RANGE = 30, 12
_NEAR_STEPS, _NEAR_RADIUS2 = 8, 50


@rare_kernel
def measure_map(sight: Sight, plan: Plan, game: int, player: int) -> None:
    """Fill the totals that the sight gives, and the planes `GROUND`, `HOME` and `TARGET`."""
    totals, size, colony = plan.totals[0], sight.rules[game], sight.colonies[game, player]
    totals.rows, totals.cols, totals.attackradius2 = size.rows, size.cols, size.attackradius2
    totals.turn, totals.progress, totals.rivals = (
        colony.turn,
        colony.turn / max(size.turn_limit, 1),
        colony.met,
    )
    plan.planes[GROUND] = UNSEEN
    for cell in plan.queue[: bits.list_cells(sight.layers[game, player, WATER], size.cols, plan.queue)]:
        plan.planes[GROUND, cell] = BLOCKED
    count = 0
    for plane in (HOME, TARGET):
        count = 0
        for hill in sight.known_hills[game, player, : colony.hills]:
            if hill.standing and (hill.owner == 0) == (plane == HOME):
                plan.queue[count], count = hill.y * size.cols + hill.x, count + 1
        search(plan, plan.planes[plane], count, FAR)
    totals.targets = count


@rare_kernel
def list_ants(plan: Plan, layers: Array, cells: Array, bot: Record) -> None:
    """List the food and the ants of both sides, and fill the planes that depend on them."""
    totals, planes = plan.totals[0], plan.planes
    planes[ANT_AT] = planes[FOE_AT] = planes[TAKEN] = NONE
    planes[HAS_FOOD] = planes[DANGER] = False
    totals.food = bits.list_cells(layers[FOOD], totals.cols, plan.food)
    for cell in plan.food[: totals.food]:
        planes[HAS_FOOD, cell] = True
    totals.ants = bits.list_cells(layers[FRIENDS], totals.cols, plan.queue)
    for number in range(totals.ants):
        ant, cell = plan.ants[number], plan.queue[number]
        ant.cell, ant.x, ant.y, planes[ANT_AT, cell] = cell, cell % totals.cols, cell // totals.cols, number
        ant.task, ant.goal, ant.order, ant.member, ant.is_searched = IDLE, NONE, NONE, NONE, False
        for order in range(STAY + 1):
            ant.values[order] = 0.0 if is_open(planes, plan.neighbours[cell, order]) else -np.inf
    _list_foes(plan, cells, bot.recall)
    search(plan, planes[ENEMY], totals.foes, _ENEMY_RANGE)

    for cell in range(planes.shape[1]):
        planes[FLANK, cell] = planes[GROUND, cell]
    for ant in plan.ants[: totals.ants]:
        near = 0
        for foe in plan.foes[: totals.foes if planes[ENEMY, ant.cell] <= _NEAR_STEPS else 0]:
            near += squared_gap(totals, ant.x, ant.y, foe.x, foe.y) <= _NEAR_RADIUS2
        ant.engaged, ant.in_danger = near >= bot.engage, planes[DANGER, ant.cell] != 0
        planes[FLANK, ant.cell] = BLOCKED if ant.in_danger else UNSEEN
    measure(plan.neighbours, planes[FLANK], planes[FLANK], plan.queue, totals.foes, signed(_FLANK_RANGE))


@kernel
def is_open(planes: Array, cell: int) -> bool:
    """Return whether an ant may step onto a cell."""
    return planes[GROUND, cell] != BLOCKED and not planes[HAS_FOOD, cell]


@kernel
def _list_foes(plan: Plan, cells: Array, recall: int) -> None:
    """List the enemies, also in the queue, and fill `FOE_AT` and `DANGER` with the visible ones."""
    totals, planes, count = plan.totals[0], plan.planes, 0
    earliest = max(totals.turn - recall, 0)
    for cell in range(planes.shape[1]):
        if cells[FOE_SEEN, cell] >= earliest and planes[GROUND, cell] != BLOCKED:
            foe, plan.queue[count] = plan.foes[count], cell
            foe.cell, foe.x, foe.y = cell, cell % totals.cols, cell // totals.cols
            foe.member, foe.in_front = NONE, False
            if cells[FOE_SEEN, cell] == totals.turn:
                planes[FOE_AT, cell] = count
                for near in plan.approaches:
                    at = cell_at(totals.rows, totals.cols, foe.x + near.dx, foe.y + near.dy)
                    planes[DANGER, at] = True
            count += 1
    totals.foes = count
