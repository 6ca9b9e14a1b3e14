"""Gives each ship its task: a cell to mine, a rival ship to hunt, or the way home.

A cell's score is the cargo that the ship still needs, divided by the turns by which filling up there would
delay its return. It assumes that the ship goes on mining at the rate of that first cell.
"""

import numpy as np

from agents.halite.expert import collisions
from agents.halite.expert.maps import LONGEST_STOP
from agents.halite.expert.scratch import BLOCK, HUNT, IDLE, MINE, RETURN, SEEK, Scratch, apart
from envs.core.kernel import Record, kernel, rare_kernel
from envs.core.kernel.indices import as_index
from envs.core.kernel.scalars import clamp
from envs.halite.state import STAY

_NEAR = 13
"""The number of cells within two steps. A collision may add to their score, so none is ruled out unseen."""


@rare_kernel
def assign_tasks(scratch: Scratch, params: Record) -> None:
    """Let the ships claim their goals, the nearest first. A ship whose goal was taken chooses again."""
    fleet, cells = scratch.fleet[0], scratch.cells
    _bound_blocks(scratch)
    for index in range(fleet.own):
        ship = scratch.ships[index]
        ship.is_settled, ship.goal, ship.claimed = False, ship.cell, np.inf
        in_time = max(2 * fleet.rate * (fleet.turns_left - ship.steps), 0.1 * fleet.hold)
        ship.need = min(fleet.hold - ship.cargo, in_time)
    unsettled, reach = fleet.own, 0
    while unsettled:
        for index in range(fleet.own):
            ship = scratch.ships[index]
            if ship.is_settled or apart(fleet, cells[ship.cell], cells[ship.goal]) > reach:
                continue
            if ship.claimed > cells[ship.goal].left:
                _choose_task(scratch, ship, params)
            steps = apart(fleet, cells[ship.cell], cells[ship.goal])
            if steps <= reach or ship.task > SEEK:
                ship.is_settled = True
                unsettled -= 1
                if ship.task <= SEEK:
                    _claim(fleet, ship, cells[ship.goal], params)
        reach += 1


@kernel
def _claim(fleet: Record, ship: Record, goal: Record, params: Record) -> None:
    """Leave other ships a fixed share of the goal, or all that does not fit in this ship's hold."""
    goal.left *= max(params.leftover, 1 - (fleet.hold - ship.cargo) / (goal.now * goal.left + 1))


@kernel
def _bound_blocks(scratch: Scratch) -> None:
    for row in scratch.blocks:
        for block in row:
            block.value, block.home = 0.0, np.inf
    for cell in scratch.cells:
        block = scratch.blocks[as_index(cell.y) // BLOCK, as_index(cell.x) // BLOCK]
        block.value, block.home = max(block.value, cell.now, cell.later), min(block.home, cell.home)


@rare_kernel
def _choose_task(scratch: Scratch, ship: Record, params: Record) -> None:
    fleet = scratch.fleet[0]
    ship.goal, ship.score, ship.task = ship.cell, 0.0, IDLE
    is_late = fleet.turns_left <= ship.steps + recall_margin(fleet, params)
    if not ship.can_move:
        ship.task, ship.claimed = MINE, 0.0
        return
    if ship.cargo < params.return_at * fleet.hold and not is_late:
        _choose_goal(scratch, ship, params)
        if ship.score > 0:
            ship.task = MINE if ship.goal == ship.cell else SEEK
    if ship.stake and (ship.task == IDLE or _is_worth_banking(fleet, ship, params)):
        ship.task, ship.goal, ship.score = RETURN, ship.cell, ship.stake / (ship.steps + 1)
    _choose_prey(scratch, ship, params)
    ship.claimed = scratch.cells[ship.goal].left


@kernel
def recall_margin(fleet: Record, params: Record) -> float:
    """Return the turns to spare with which a ship starts its last way home."""
    return params.recall + params.recall_queue * fleet.own / fleet.homes


@kernel
def _is_worth_banking(fleet: Record, ship: Record, params: Record) -> bool:
    """Whether a new trip would pay better than filling up, and the cargo is worth the way."""
    load = ship.cargo / fleet.hold
    haste = 1 + params.haste * min(fleet.ship_worth / (5 * fleet.hold), 1.0)
    bar = fleet.rate * haste * (params.return_rate + params.return_load * load**2)
    bar *= clamp((fleet.turns_left - ship.steps) / params.last_trip - 0.5, 0.0, 1.0)
    return ship.score < bar and ship.cargo * haste > params.return_cargo * fleet.rate * (ship.steps + 1)


@kernel
def _choose_goal(scratch: Scratch, ship: Record, params: Record) -> None:
    """Find the ship's best cell on the whole map, skipping the blocks that cannot hold it."""
    fleet, cells, here = scratch.fleet[0], scratch.cells, scratch.cells[ship.cell]
    for at in range(_NEAR):
        _consider(scratch, ship, scratch.around[ship.cell, at], params)
    for row in range(scratch.blocks.shape[0]):
        for column in range(scratch.blocks.shape[1]):
            block = scratch.blocks[row, column]
            gap = as_index(scratch.gaps[0, as_index(here.x), column] + scratch.gaps[1, as_index(here.y), row])
            if not _may_win(scratch, ship, block.value, max(gap, 3), block.home - here.home, params):
                continue
            for y in range(row * BLOCK, min((row + 1) * BLOCK, fleet.height)):
                for x in range(column * BLOCK, min((column + 1) * BLOCK, fleet.width)):
                    index = as_index(y * fleet.width + x)
                    cell = cells[index]
                    steps = apart(fleet, here, cell)
                    value = _value(scratch, cell, steps)
                    if steps > 2 and _may_win(scratch, ship, value, steps, cell.home - here.home, params):
                        _consider(scratch, ship, index, params)


@kernel
def _may_win(
    scratch: Scratch, ship: Record, value: float, steps: int, farther: float, params: Record
) -> bool:
    """Whether a cell could beat the ship's best score if the way there were free."""
    distance = scratch.distances[as_index(steps)]
    fixed = steps - distance.repeated + params.way_back * farther
    return value * distance.best_rate * (ship.need - fixed * ship.score) > ship.need * ship.score


@kernel
def _value(scratch: Scratch, cell: Record, steps: int) -> float:
    return cell.left * (cell.later + (cell.now - cell.later) * scratch.distances[steps].present)


@kernel
def _consider(scratch: Scratch, ship: Record, goal: int, params: Record) -> None:
    score = score_of(scratch, ship, scratch.cells[goal], params)
    if score > ship.score:
        ship.goal, ship.score = goal, score


@kernel
def score_of(scratch: Scratch, ship: Record, cell: Record, params: Record) -> float:
    """Return a cell's score for a ship, with the best number of turns to mine it."""
    fleet, here = scratch.fleet[0], scratch.cells[ship.cell]
    steps = apart(fleet, here, cell)
    distance, value, burnt = scratch.distances[steps], params.stay_bias * cell.now, 0.0
    if steps:
        value = _value(scratch, cell, steps)
        burnt = fleet.burn * (here.halite + params.burn * (steps - 1) * (here.area + cell.area) / 2)
    risk = 0.0
    if steps <= 2:
        risk = collisions.risk(fleet, cell, ship.stake, ship.weight * distance.control, params)
        risk *= (params.goal_risk if risk < 0 else params.goal_prize) * distance.present
    upkeep = params.goal_gift * cell.gift + params.goal_exposure * ship.cargo * cell.threat
    fixed = steps - distance.repeated + params.way_back * (cell.home - here.home)
    spare = int(fleet.turns_left - steps - cell.steps - recall_margin(fleet, params))
    best, left = 0.0, value
    for turns in range(1, min(LONGEST_STOP, spare) + 1):
        left *= 1 - fleet.take
        gain = min(value - left - burnt, fleet.hold - ship.cargo) + risk - turns * upkeep
        if gain > 0:
            loaded = max(ship.need, gain)
            score = loaded * gain / max(fixed * gain + (turns + distance.repeated) * loaded, turns * gain)
            if score <= best:
                break
            best = score
    return best


@kernel
def _choose_prey(scratch: Scratch, ship: Record, params: Record) -> None:
    """Hunt a laden rival ship if that promises more than the ship's task."""
    fleet, here = scratch.fleet[0], scratch.cells[ship.cell]
    for index in range(fleet.own, fleet.ships):
        prey = scratch.ships[index]
        cell = scratch.cells[prey.cell]
        steps = apart(fleet, here, cell)
        # Most ships are ruled out by their cargo alone, which is quick.
        if params.hunting * 2 * (prey.stake - ship.stake) <= ship.score * (steps + 1):
            continue
        if apart(fleet, here, scratch.cells[prey.home]) > prey.steps + params.pursuit:
            continue
        own_weight = ship.weight * scratch.distances[steps].control
        share = collisions.wreck_share(cell, own_weight, prey.weight, params)
        score = (
            params.hunting
            * collisions.worth(fleet, cell, ship.stake, prey.stake, share, params)
            / (steps + 1)
        )
        if score > ship.score and steps < 2 * fleet.turns_left:
            ship.task, ship.score, ship.goal = HUNT, score, _ahead_of(scratch, prey, here, steps // 2)


@kernel
def _ahead_of(scratch: Scratch, prey: Record, hunter: Record, steps: int) -> int:
    """Return the cell that a ship reaches by so many steps towards its home, on the hunter's side."""
    fleet, cells, at = scratch.fleet[0], scratch.cells, prey.cell
    for _ in range(min(steps, prey.steps - 1)):
        start, least = at, np.inf
        for move in range(STAY):
            cell = cells[scratch.around[start, move]]
            cost = 4 * apart(fleet, cell, cells[prey.home]) + apart(fleet, cell, hunter)
            if cost < least:
                at, least = as_index(scratch.around[start, move]), cost
    return at
