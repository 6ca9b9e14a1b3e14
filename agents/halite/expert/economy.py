"""When the expert buys ships, and where and when it builds dropoffs."""

import numpy as np

from agents.halite.expert.scratch import BUILD, RETURN, Scratch, apart
from envs.core.kernel import Record, kernel, rare_kernel
from envs.core.kernel.scalars import clamp
from envs.halite.state import NOBODY

LADEN = 0.7
"""A ship with this share of a full hold is expected to unload soon."""
FILLING_TURNS = 10
"""The turns in which a ship near the planned dropoff is expected to fill its hold."""


@kernel
def ship_worth(fleet: Record, cells: int, params: Record) -> float:
    """Estimate what one more ship would add to the lead, if the fleets share the halite by their ships."""
    rivals, ships = fleet.ships - fleet.own, fleet.ships + 1
    # A new ship's haul is partly taken from its own fleet, and partly from the rivals.
    lead = max(rivals / ships * (1 + fleet.rivalry), 0.5)
    by_halite = params.haul * max(fleet.mean - params.dregs, 0.0) * cells / ships * lead
    by_time = params.pace * fleet.rate * max(fleet.turns_left - params.last_trip, 0.0)
    return by_halite * by_time / np.sqrt(by_halite**2 + by_time**2 + 1)  # a smooth minimum


@rare_kernel
def plan_dropoff(scratch: Scratch, rules: Record, bank: int, last_site: int, params: Record) -> None:
    """Choose the site of the next dropoff, if any, and find each cell's distance from home."""
    fleet, cells = scratch.fleet[0], scratch.cells
    richest = 1.0
    for index in range(fleet.homes):
        richest = max(richest, cells[scratch.structures[index].cell].area)
    # In the last turns a ship starts no new trip, so any structure will do.
    migration = params.migration * clamp(fleet.turns_left / 50 - 0.5, 0.0, 1.0)
    for index in range(fleet.homes):
        structure = scratch.structures[index]
        home = cells[structure.cell]
        structure.delay = migration * (1 - home.area / richest)
        for cell in cells:
            steps = apart(fleet, cell, home)
            cell.steps = min(cell.steps, steps) if index else steps
            cell.home = min(cell.home, steps + structure.delay) if index else steps + structure.delay
    fleet.site = _best_site(scratch, rules, last_site, params)
    fleet.is_funded = False
    if fleet.site == NOBODY:
        return
    site, coming = cells[fleet.site], 0.0
    for cell in cells:
        cell.home = min(cell.home, apart(fleet, cell, site) + params.site_delay)
    for index in range(fleet.own):
        ship = scratch.ships[index]
        if ship.cargo >= LADEN * fleet.hold and ship.steps < apart(fleet, cells[ship.cell], site):
            coming += params.credit * ship.cargo
    fleet.is_funded = bank + coming + LADEN * fleet.hold + site.halite >= rules.dropoff_cost


@kernel
def _best_site(scratch: Scratch, rules: Record, last_site: int, params: Record) -> int:
    """A good site has a rich area, is far from the fleet's structures, and has its ships near."""
    fleet, site = scratch.fleet[0], NOBODY
    if fleet.own < params.first_site_ships + params.site_ships * (fleet.homes - 1):
        return site
    best = params.site_above * max(1.0, params.site_turns / fleet.turns_left)
    for index, cell in enumerate(scratch.cells):
        if cell.steps <= params.site_near or cell.owner != NOBODY or cell.ship >= fleet.own:
            continue
        score = cell.area * min((cell.steps - params.site_near) / params.site_spacing, params.site_far)
        score /= 1 + params.site_remote * max(cell.steps - params.site_reach, 0.0)
        score *= (cell.friends + params.site_alone) / (cell.friends + 1 + params.site_rivals * cell.rivals)
        score *= (rules.dropoff_cost + 1) / (max(rules.dropoff_cost - cell.halite, 0.0) + 1)
        score *= params.site_loyalty if index == last_site else 1.0
        if score > best:
            best, site = score, index
    return site


@rare_kernel
def spend(scratch: Scratch, rules: Record, bank: int, params: Record) -> None:
    """Let a ship at the site build if the bank can pay, and decide whether the rest should buy a ship."""
    fleet, kept = scratch.fleet[0], 0.0
    if fleet.site != NOBODY:
        site, builder, price, soonest = scratch.cells[fleet.site], NOBODY, bank + 1.0, np.inf
        for index in range(fleet.own):
            ship = scratch.ships[index]
            cell = scratch.cells[ship.cell]
            steps, cost = apart(fleet, cell, site), max(rules.dropoff_cost - ship.cargo - cell.halite, 0.0)
            soonest = min(soonest, steps + FILLING_TURNS * (1 - ship.cargo / fleet.hold))
            if steps <= (ship.task == RETURN) and cost < price and cell.owner == NOBODY:
                builder, price = index, cost
        if builder != NOBODY:
            scratch.ships[builder].task, kept = BUILD, price
        elif soonest <= params.saving_turns:
            kept = max(rules.dropoff_cost - LADEN * fleet.hold - site.halite, 0.0)
    fleet.wants_ship = fleet.ship_worth > rules.ship_cost
    fleet.spawns = fleet.wants_ship and bank - kept >= rules.ship_cost
    fleet.affordable = (bank - kept) / rules.ship_cost
    fleet.saves = fleet.wants_ship and bank >= rules.ship_cost and not fleet.spawns
