"""What the expert measures before it decides: the ships, the control of each cell, and what it yields."""

import numpy as np

from agents.halite.expert.scratch import MOVES, STEPS, Scratch, apart
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.kernel.indices import as_index
from envs.core.kernel.scalars import clamp
from envs.halite.rules import orders
from envs.halite.rules.costs import extraction
from envs.halite.rules.inspiration import inspires
from envs.halite.state import AFLOAT, NOBODY, STAY, State

LONGEST_STOP = 8
"""The most turns for which a ship plans to mine one cell."""


@rare_kernel
def read_position(sight: State, game: int, player: int, scratch: Scratch, params: Record) -> None:
    """Copy the rules, the cells, the structures and the ships, with the player's own first."""
    rules, fleet, players = sight.rules[game], scratch.fleet[0], sight.players.shape[1]
    fleet.player, fleet.width, fleet.height = player, rules.width, rules.height
    fleet.turns_left, fleet.hold = rules.turn_limit - sight.games[game].turn, rules.max_cargo
    fleet.take, fleet.burn = 1 / rules.extract_ratio, 1 / rules.move_cost_ratio
    fleet.bonus = rules.inspired_bonus if rules.inspiration else 0.0
    fleet.mean, fleet.rivalry = sight.games[game].halite / len(scratch.cells) + 1, 1 / max(players - 1, 1)
    for cell in scratch.cells:
        x, y = as_index(cell.x), as_index(cell.y)
        cell.halite, cell.owner = sight.cells[game, y, x].halite, sight.cells[game, y, x].owner
        cell.friends = cell.rivals = cell.company = cell.gift = 0.0
        cell.odds = cell.prize = cell.rival_weight = 0.0
        cell.ship, cell.lightest, cell.left = NOBODY, np.inf, 1.0
        cell.now = cell.halite * (1 + fleet.bonus * inspires(sight, game, player, x, y))
    fleet.ships = fleet.structures = 0
    for turn in range(players):
        owner, first = (player + turn) % players, fleet.structures
        _list_structures(sight, game, owner, scratch)
        _list_ships(sight, game, owner, scratch, first, params)
        if owner == player:
            fleet.own, fleet.homes = fleet.ships, fleet.structures


@kernel
def _list_structures(sight: State, game: int, owner: int, scratch: Scratch) -> None:
    """List a player's shipyard, and then its dropoffs."""
    fleet, shipyard = scratch.fleet[0], sight.players[game, owner]
    for index in range(-1, sight.games[game].dropoffs):
        cell = shipyard.y * fleet.width + shipyard.x
        if index >= 0:
            cell = sight.dropoffs[game, index].y * fleet.width + sight.dropoffs[game, index].x
        if scratch.cells[cell].owner == owner:
            structure = scratch.structures[fleet.structures]
            structure.cell, structure.owner = cell, owner
            fleet.structures += 1


@kernel
def _list_ships(sight: State, game: int, owner: int, scratch: Scratch, first: int, params: Record) -> None:
    """List a player's ships. Its structures are the listed ones from `first` on."""
    fleet = scratch.fleet[0]
    for slot in range(sight.players[game, owner].slots):
        seen = sight.ships[game, owner, slot]
        if seen.status != AFLOAT:
            continue
        ship = scratch.ships[fleet.ships]
        ship.owner, ship.slot, ship.cargo = owner, slot, seen.cargo
        ship.cell = seen.y * fleet.width + seen.x
        cell = scratch.cells[ship.cell]
        cell.ship = fleet.ships
        fleet.ships += 1
        ship.can_move, ship.is_inspired = orders.can_move(sight, game, seen), seen.inspired
        ship.gain = extraction(sight.rules[game], int(cell.halite), seen.cargo, seen.inspired)[1]
        ship.weight = 1 - params.laden_weakness * ship.cargo / fleet.hold
        ship.steps = len(scratch.distances)
        for index in range(first, fleet.structures):
            steps = apart(fleet, cell, scratch.cells[scratch.structures[index].cell])
            if steps < ship.steps:
                ship.steps, ship.home = steps, scratch.structures[index].cell
        ship.stake = ship.cargo if ship.steps <= fleet.turns_left else 0.0


@rare_kernel
def measure_control(scratch: Scratch, radius: int, params: Record) -> None:
    """Add up the ships and structures near each cell. `radius` is that of inspiration."""
    fleet, cells, distances = scratch.fleet[0], scratch.cells, scratch.distances
    _tabulate(scratch, radius, params)
    for index in range(fleet.ships + fleet.structures):
        if index < fleet.ships:
            ship = scratch.ships[index]
            centre, owner, weight, company = ship.cell, ship.owner, ship.weight, 1.0
        else:
            structure = scratch.structures[index - fleet.ships]
            centre, owner, weight, company = structure.cell, structure.owner, params.structure_control, 0.0
        around = scratch.around[centre]
        if owner == fleet.player:
            for at in range(len(STEPS)):
                cells[around[at]].friends += weight * distances[as_index(STEPS[at])].control
        else:
            for at in range(len(STEPS)):
                cell, distance = cells[around[at]], distances[as_index(STEPS[at])]
                cell.rivals += weight * distance.control
                cell.company += company * distance.company
    for index in range(fleet.own):
        ship = scratch.ships[index]
        for move in range(0 if ship.can_move else STAY, MOVES):
            cell = cells[scratch.around[ship.cell, move]]
            cell.lightest = min(cell.lightest, ship.stake)


@kernel
def _tabulate(scratch: Scratch, radius: int, params: Record) -> None:
    control = present = 1.0
    for steps, distance in enumerate(scratch.distances):
        distance.control, distance.present = control, present
        control, present = control * params.control_decay, present * params.persistence
        distance.company = clamp(0.5 + (radius + 0.5 - steps) / (2 * params.drift), 0.0, 1.0)
        distance.repeated = min(steps, 1 + params.repetition * (steps - 1))
        distance.best_rate, left = 0.0, 1.0
        for turns in range(1, LONGEST_STOP + 1):
            left *= 1 - scratch.fleet[0].take
            distance.best_rate = max(distance.best_rate, (1 - left) / (turns + distance.repeated))


@rare_kernel
def measure_yields(scratch: Scratch, inspiring_ships: int, params: Record) -> None:
    """Estimate what each cell yields, with inspiration, its surroundings and the rivals that want it."""
    fleet, cells, plane = scratch.fleet[0], scratch.cells, scratch.planes[0]
    total, doubt = 0.0, 1 / params.inspiration_doubt
    for index, cell in enumerate(cells):
        chance = clamp(0.5 + (cell.company - inspiring_ships + params.inspiration_hope) * doubt, 0.0, 1.0)
        cell.later = cell.halite * (1 + fleet.bonus * params.inspiration * chance)
        plane[as_index(index)] = cell.halite + params.area_inspiration * (cell.later - cell.halite)
        total += plane[as_index(index)]
    fleet.mean_area = total / len(cells) + 1
    _blur_and_transpose(plane, scratch.planes[1], fleet.height, fleet.width, params.area_decay)
    _blur_and_transpose(scratch.planes[1], plane, fleet.width, fleet.height, params.area_decay)
    for index, cell in enumerate(cells):
        cell.area = plane[as_index(index)]
        appeal = 1 + params.surroundings * (cell.area - fleet.mean_area) / (cell.area + fleet.mean_area)
        share = cell.rivals / (cell.friends + cell.rivals + params.control_doubt)
        appeal *= 1 + params.contest * share
        cell.threat = cell.rivals * share
        cell.now *= appeal
        cell.later *= appeal
    for index in range(fleet.own, fleet.ships):
        cells[scratch.ships[index].cell].later *= params.occupied
        cells[scratch.ships[index].cell].now *= params.occupied


@kernel
def _blur_and_transpose(source: Array, target: Array, rows: int, columns: int, decay: float) -> None:
    """Average each column of a wrapping plane, with weights that fall by `decay` for each step."""
    scale, laps = (1 - decay) / (1 + decay), 1 / (1 - decay**rows)
    for column in range(columns):
        down = up = 0.0
        for row in range(rows):
            down = down * decay + source[as_index(row * columns + column)]
            up = up * decay + source[as_index((rows - 1 - row) * columns + column)]
            target[as_index(column * rows + row)] = -scale * source[as_index(row * columns + column)]
        down, up = down * laps, up * laps
        for row in range(rows):
            down = down * decay + source[as_index(row * columns + column)]
            up = up * decay + source[as_index((rows - 1 - row) * columns + column)]
            target[as_index(column * rows + row)] += scale * down
            target[as_index(column * rows + rows - 1 - row)] += scale * up
