"""Prices each ship's five moves in halite: the time and fuel that they lose, and what they risk."""

import numpy as np

from agents.halite.expert import collisions, goals, rivals
from agents.halite.expert.matching import ALONE
from agents.halite.expert.scratch import (
    BUILD,
    IDLE,
    LOOKAHEAD,
    MINE,
    MOVES,
    RETURN,
    SEEK,
    STEPS,
    Scratch,
    apart,
)
from envs.core.grid import EAST, NORTH, SOUTH, WEST, offset
from envs.core.kernel import Record, kernel, rare_kernel
from envs.core.kernel.indices import around, as_index
from envs.core.kernel.scalars import clamp
from envs.halite.state import STAY


@rare_kernel
def measure_ways(scratch: Scratch, params: Record) -> None:
    """Price the passage through each cell, and find the cheapest way home from it."""
    fleet, cells, queue = scratch.fleet[0], scratch.cells, scratch.queue
    laden = 0.9 * fleet.hold
    for cell in cells:
        cell.toll = fleet.burn * cell.halite + params.blockade * fleet.rate * cell.odds
        loss = max(-collisions.risk(fleet, cell, laden, params.control_decay, params), 0.0)
        cell.hazard = params.way_exposure * cell.threat + params.way_risk * loss / laden
        cell.way_home, cell.is_queued = np.inf, False
    for index in range(fleet.own):
        if scratch.ships[index].task == MINE:
            cells[scratch.ships[index].cell].toll += params.jam * fleet.rate
    step, first, count = params.homing * fleet.rate + 1, 0, fleet.homes + fleet.is_funded
    for index in range(count):
        queue[index] = scratch.structures[index].cell if index < fleet.homes else fleet.site
        delay = scratch.structures[index].delay if index < fleet.homes else 0.0
        cells[queue[index]].way_home, cells[queue[index]].is_queued = step * delay, True
    while count:
        index = queue[first]
        first, count = as_index(around(first + 1, len(queue))), count - 1
        cells[index].is_queued, way = False, cells[index].way_home + step
        for move in range(STAY):
            cell = cells[scratch.around[index, move]]
            cost = way + cell.toll + laden * cell.hazard
            if cost < cell.way_home:
                cell.way_home = cost
                if not cell.is_queued:
                    queue[around(first + count, len(queue))], cell.is_queued = (
                        scratch.around[index, move],
                        True,
                    )
                    count += 1


@rare_kernel
def price_moves(scratch: Scratch, radius: int, params: Record) -> None:
    """Enter each ship's moves and their costs in the matching. `radius` is that of inspiration."""
    fleet, matching = scratch.fleet[0], scratch.matching
    may_crash = fleet.turns_left <= goals.recall_margin(fleet, params) + params.crash_turns
    for index in range(fleet.own):
        ship = scratch.ships[index]
        if ship.task == RETURN:
            _regrets_of_return(scratch, ship, params)
        else:
            _regrets_of_goal(scratch, ship, params)
        for move in range(MOVES):
            target = scratch.around[ship.cell, move]
            cell, weight = (
                scratch.cells[target],
                ship.weight * (1.0 if move == STAY else params.control_decay),
            )
            ship.risks[move] = collisions.risk(fleet, cell, ship.stake, weight, params)
            cost = ship.regrets[move] - ship.risks[move] + params.exposure * ship.stake * cell.threat
            is_possible = move == STAY or (ship.can_move and ship.task != BUILD)
            is_shared = ship.task == BUILD or (may_crash and cell.owner == fleet.player)
            matching.costs[index, move] = cost if is_possible else np.inf
            matching.wanted[index, move] = ALONE if is_shared else as_index(target)
        if fleet.rivalry == 1:
            _add_gifts(scratch, index, radius, params)
    # The shipyard is one more unit. Its first option is to spawn, and all others are to wait.
    shipyard = scratch.structures[0].cell
    # Waiting also delays the later ships that the bank could pay for already.
    priority = params.spawn_priority + params.spawn_queue * clamp(fleet.affordable - 1, 0.0, 10.0)
    matching.costs[fleet.own], matching.wanted[fleet.own] = priority * fleet.rate, ALONE
    matching.wanted[fleet.own, 0] = shipyard
    matching.costs[fleet.own, 0] = 0.0 if fleet.spawns else np.inf


@kernel
def _add_gifts(scratch: Scratch, index: int, radius: int, params: Record) -> None:
    """Charge the moves that enter a rival ship's inspiration radius, and reward those that leave it."""
    fleet, ship = scratch.fleet[0], scratch.ships[index]
    for at in range(len(STEPS)):
        cell = scratch.cells[scratch.around[ship.cell, at]]
        if cell.ship < fleet.own or not radius <= STEPS[at] <= radius + 1:
            continue
        rival = scratch.ships[cell.ship]
        gift = params.gift * rival.gift * rivals.pivotal(rival.watchers - (STEPS[at] == radius))
        for move in range(MOVES):
            if apart(fleet, cell, scratch.cells[scratch.around[ship.cell, move]]) <= radius:
                scratch.matching.costs[index, move] += gift


@kernel
def _regrets_of_return(scratch: Scratch, ship: Record, params: Record) -> None:
    fleet, here, least = scratch.fleet[0], scratch.cells[ship.cell], np.inf
    lateness = ship.stake / (1 + fleet.turns_left - ship.steps) ** 2 * params.punctuality
    for move in range(STAY):
        cell = scratch.cells[scratch.around[ship.cell, move]]
        ship.regrets[move] = cell.way_home + lateness * (cell.steps - here.steps + 1)
        least = min(least, ship.regrets[move])
    for move in range(STAY):
        ship.regrets[move] -= least
    is_at_site = fleet.is_funded and ship.cell == fleet.site
    waiting = params.top_up * fleet.rate + lateness - ship.gain
    ship.regrets[STAY] = -fleet.rate if is_at_site else waiting


@kernel
def _regrets_of_goal(scratch: Scratch, ship: Record, params: Record) -> None:
    """A move loses the turns of its detour, or else what its own cell lacks as a goal."""
    fleet, here = scratch.fleet[0], scratch.cells[ship.cell]
    rate = fleet.rate + params.urgency * (ship.score - fleet.rate)
    ship.regrets[:] = params.detour * rate + fleet.burn * here.halite
    ship.regrets[STAY] = 0.0
    if ship.goal != ship.cell:
        ship.regrets[STAY] = max(params.waiting * rate - ship.gain, 0.2 * rate)
        _regrets_of_route(scratch, ship, rate, params)
    if ship.task == IDLE and here.owner == fleet.player:
        ship.regrets[STAY] = 2 * ship.regrets[NORTH]
    if ship.task > SEEK or not ship.score:
        return
    for move in range(STAY):
        score = goals.score_of(scratch, ship, scratch.cells[scratch.around[ship.cell, move]], params)
        ship.regrets[move] = min(
            ship.regrets[move], params.commitment * rate * max(1 - score / ship.score, 0.02)
        )


@kernel
def _regrets_of_route(scratch: Scratch, ship: Record, rate: float, params: Record) -> None:
    """Compare the one or two steps that lead to the goal, by the cheapest direct route after each."""
    fleet, here, goal = scratch.fleet[0], scratch.cells[ship.cell], scratch.cells[ship.goal]
    dx, dy = offset(here.x, goal.x, fleet.width), offset(here.y, goal.y, fleet.height)
    across, along = EAST if dx > 0 else WEST, SOUTH if dy > 0 else NORTH
    if not (dx and dy):
        ship.regrets[across if dx else along] = 0.0
        return
    columns, rows, ways = min(abs(dx), LOOKAHEAD) + 1, min(abs(dy), LOOKAHEAD) + 1, scratch.planes[0]
    for row in range(rows - 1, -1, -1):
        y = as_index(around(here.y + (row if dy > 0 else -row), fleet.height))
        for column in range(columns - 1, -1, -1):
            x = as_index(around(here.x + (column if dx > 0 else -column), fleet.width))
            cell, at = scratch.cells[y * fleet.width + x], row * columns + column
            onward = min(
                ways[at + 1] if column + 1 < columns else np.inf,
                ways[at + columns] if row + 1 < rows else np.inf,
            )
            ways[at] = 0.0 if onward == np.inf else onward + cell.toll + ship.cargo * cell.hazard
    # A step along the longer axis keeps more routes open.
    lead = ways[columns] - ways[1] + params.openness * rate * (abs(dx) - abs(dy)) / (abs(dx) + abs(dy))
    ship.regrets[across] = min(max(-lead, 0.0), ship.regrets[across])
    ship.regrets[along] = min(max(lead, 0.0), ship.regrets[along])
