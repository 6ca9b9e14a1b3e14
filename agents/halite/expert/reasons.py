"""Explanations of the expert's decisions, as text and as overlays for the viewer."""

import numpy as np

from agents.halite.expert.scratch import BUILD, HUNT, IDLE, MINE, MOVES, RETURN, Scratch
from envs.core.agent import Explanation
from envs.core.kernel import Array, Record
from envs.core.rows import Rows
from envs.halite.state import CONSTRUCT, FIRST_SHIP, NOBODY, SHIPYARD, SPAWN, STAY

_MOVES = ("Go north", "Go south", "Go east", "Go west", "Stay")


def of_fleet(scratch: Scratch, rows: Rows, actions: Array) -> list[Explanation]:
    """Explain one player's rows. The scratch arrays must be as that player's decision left them."""
    fleet = scratch.fleet[0]
    cells = scratch.cells.reshape(fleet.height, fleet.width)
    fields = {
        "expected yield": cells["later"].copy(),
        "control": cells["friends"] - cells["rivals"],
        "odds of a rival ship": np.where(cells["odds"], np.minimum(cells["odds"], 1), np.nan),
        "cost of the way home": cells["way_home"].copy(),
    }
    indices = {FIRST_SHIP + slot: index for index, slot in enumerate(scratch.ships["slot"][: fleet.own])}
    explanations = []
    for slot, mask, action in zip(rows.slot, rows.mask, actions, strict=True):
        if slot == SHIPYARD:
            explanations.append(Explanation(_shipyard(scratch, action), fields=fields))
            continue
        ship, costs = scratch.ships[indices[slot]], scratch.matching.costs[indices[slot]]
        if ship.task == BUILD:
            explanations.append(Explanation("Build the planned dropoff.", fields=fields))
            continue
        values = np.full(len(mask), np.nan)
        values[:MOVES] = np.where(np.isfinite(costs), -costs, np.nan)
        goal = _end_of_way_home(scratch, ship) if ship.task == RETURN else ship.goal
        paths = [np.array([_place(scratch, ship.cell), _place(scratch, goal)])] if goal != ship.cell else []
        text = f"{_MOVES[action]}{_reason(ship, costs, action, _task(scratch, ship, goal))}."
        notes = {move: "its fleet needs that cell" for move in range(MOVES) if costs[move] < costs[action]}
        notes |= {CONSTRUCT: "no dropoff is planned for this ship"} if mask[CONSTRUCT] else {}
        explanations.append(Explanation(text, values, "worth in halite", fields, paths, notes))
    return explanations


def _place(scratch: Scratch, cell: int) -> tuple[int, int]:
    return int(scratch.cells[cell].x), int(scratch.cells[cell].y)


def _end_of_way_home(scratch: Scratch, ship: Record) -> int:
    ways, cell = scratch.cells["way_home"], ship.cell
    while (onward := min(scratch.around[cell, STAY::-1], key=ways.__getitem__)) != cell:
        cell = onward
    return int(cell)


def _task(scratch: Scratch, ship: Record, goal: int) -> str:
    place = "{}, {}".format(*_place(scratch, goal))
    if ship.task == RETURN:
        return f"bring {ship.cargo:.0f} to {place}"
    if ship.task == HUNT:
        return f"hunt a laden rival at {place}"
    if ship.task == IDLE:
        return "wait, as no cell is worth mining"
    return f"mine {ship.gain:.0f} here" if ship.task == MINE else f"mine at {place}"


def _reason(ship: Record, costs: Array, move: int, task: str) -> str:
    """Say why the ship makes this move: for its task, or for whatever outweighed its task."""
    if not ship.can_move:
        return f" to {task}: it cannot pay for a move"
    usual = ship.regrets.argmin()
    if ship.regrets[move] == ship.regrets[usual]:
        stops = move == STAY and ship.task == RETURN
        return f" and mine {ship.gain:.0f} on its way. Its task is to {task}" if stops else f" to {task}"
    if costs[move] > costs.min():
        cause = "to make way for its own fleet"
    elif ship.risks[move] - ship.risks[usual] < ship.regrets[move] - ship.regrets[usual]:
        cause = "to keep its distance from rival ships"
    elif ship.risks[move] > 0:
        cause = f"for a collision that is expected to gain {ship.risks[move]:.0f}"
    else:
        cause = f"to avoid a collision that is expected to lose {-ship.risks[usual]:.0f}"
    return f" {cause}. Its task is to {task}"


def _shipyard(scratch: Scratch, action: int) -> str:
    fleet = scratch.fleet[0]
    worth = f"a ship is worth {fleet.ship_worth:.0f}"
    plan = (
        ""
        if fleet.site == NOBODY
        else " A dropoff is planned at {}, {}.".format(*_place(scratch, fleet.site))
    )
    if action == SPAWN:
        return f"Spawn: {worth}.{plan}"
    if fleet.spawns:
        return f"Wait: a ship needs the shipyard's cell.{plan}"
    if fleet.saves:
        return f"Wait: the bank is kept for a dropoff.{plan}"
    return f"Wait: {worth}, {'but the bank cannot pay' if fleet.wants_ship else 'which is too little'}.{plan}"
