"""A beam search over all the remaining turns of a lone ship.

Each turn tries every action in every state of the beam. Of the results that share a cell and a level
of cargo only the best stays, which keeps the beam varied, and of those the `width` best go on.
"""

import math
from typing import NamedTuple

import numpy as np

from agents.halite.solo.planner.value import Prices, price_of_a_turn, surplus, worth
from envs.core.grid import DX, DY, distance, wrap
from envs.core.kernel import Array, Compiled, Record, kernel, record
from envs.core.kernel.arrays import copy_items
from envs.halite.rules.turn import extraction, move_cost
from envs.halite.state import STAY, State

_ACTIONS = STAY + 1
_NONE = -1
_GRADES = 1024

NODE = record(
    value=np.float64,
    spent=np.float64,  # the surplus of all that it has mined
    delivered=np.int32,
    cargo=np.int32,
    cell=np.int32,
    halite=np.int32,  # on that cell
    map=np.int32,  # the halite on all other cells
    map_on_leaving=np.int32,
    parent=np.int32,
    action=np.int32,
)
SITE = record(way_home=np.int32, neighbours=(np.int32, STAY))


class Workspace(NamedTuple):
    """The memory of one search at a time. Cells are numbered row by row."""

    sites: Array
    beams: Array
    """This turn's and the next."""
    candidates: Array
    buckets: Array
    """By cell, level of cargo and whether the ship has just mined: the candidate there."""
    filled: Array
    """By candidate: its bucket."""
    grades: Array
    maps: Array
    """States share a map until one of them leaves a cell that it has mined."""
    needed_in: Array
    """By map: the last step that needs it."""
    trail: Array
    """By step and place in the beam: parent x 5 + action."""


def new_workspace(cells: int, turns: int, width: int) -> Workspace:
    levels = 2 + math.isqrt(width) * 2 // 3
    return Workspace(
        sites=np.zeros(cells, SITE),
        beams=np.zeros((2, width), NODE),
        candidates=np.zeros(_ACTIONS * width, NODE),
        buckets=np.full((cells, levels, 2), _NONE, np.int32),
        filled=np.zeros(_ACTIONS * width, np.int32),
        grades=np.zeros(_GRADES, np.int32),
        maps=np.zeros((2 * width, cells), np.int16),
        needed_in=np.zeros(2 * width, np.int32),
        trail=np.zeros((turns, width), np.int32),
    )


def workspace_bytes(cells: int, turns: int, width: int) -> int:
    """The size of the maps and the trail, which is nearly all."""
    return 4 * width * (cells + turns)


def _search(sight: State, game: int, work: Workspace, plan: Array) -> None:
    """Write the best actions found into `plan`, which has one for each turn that is left."""
    rules = sight.rules[game]
    _plant(sight, game, work)
    prices = price_of_a_turn(rules, work.maps[0], work.sites, len(plan))
    size, best, best_step, best_link = 1, 0, _NONE, 0

    for step in range(len(plan)):
        beam = work.beams[step & 1, :size]
        count, delivered, link = _expand(rules, prices, work, beam, len(plan) - 1 - step)
        if delivered > best:
            best, best_step, best_link = delivered, step, link
        size = _select(work, count, beam, work.beams[1 - (step & 1)], step)

    plan[:] = STAY
    for step in range(best_step, -1, -1):
        parent, plan[step] = divmod(best_link, _ACTIONS)
        if step:
            best_link = work.trail[step - 1, parent]


search = Compiled(_search, "the planner")


@kernel
def _plant(sight: State, game: int, work: Workspace) -> None:
    """Lay out the map, and make the game's present state the whole beam."""
    cells, ship, home = sight.cells[game], sight.ships[game, 0, 0], sight.players[game, 0]
    height, width = cells.shape
    for y in range(height):
        for x in range(width):
            site = work.sites[y * width + x]
            site.way_home = distance(x, y, home.x, home.y, width, height)
            for direction in range(STAY):
                line = wrap(y + DY[direction], height)
                site.neighbours[direction] = line * width + wrap(x + DX[direction], width)
            work.maps[0, y * width + x] = cells[y, x].halite
    work.needed_in[:] = _NONE
    root = work.beams[0, 0]
    root.cell, root.halite, root.cargo = ship.y * width + ship.x, cells[ship.y, ship.x].halite, ship.cargo
    root.spent = root.delivered = root.map = root.map_on_leaving = 0


@kernel
def _expand(
    rules: Record, prices: Prices, work: Workspace, beam: Array, turns_left: int
) -> tuple[int, int, int]:
    """Fill the candidates. Returns their number, and the total and the link of the best delivery."""
    count = best = best_link = 0
    levels = work.buckets.shape[1]
    buckets, per_cargo = work.buckets.reshape(-1), (levels - 1) / rules.max_cargo
    for parent in range(len(beam)):
        node = beam[parent]
        site, fare = work.sites[node.cell], move_cost(rules, node.halite, False)
        for action in range(STAY if fare > node.cargo else 0, _ACTIONS):
            delivered, spent = int(node.delivered), node.spent
            if action == STAY:
                loss, gain = extraction(rules, node.halite, node.cargo, False)
                if loss == 0:
                    continue
                cell, halite, cargo = int(node.cell), node.halite - loss, node.cargo + gain
                spent += surplus(prices, loss, site.way_home)
            else:
                cell, cargo = int(site.neighbours[action]), node.cargo - fare
                halite = int(work.maps[node.map, cell])

            way_home = work.sites[cell].way_home
            if way_home > turns_left:
                continue
            if way_home == 0:
                delivered, cargo = delivered + cargo, 0
                if delivered > best:
                    best, best_link = delivered, parent * _ACTIONS + action

            value = delivered + worth(rules, prices, cargo, halite, way_home, spent, turns_left)
            bucket = (cell * levels + int(cargo * per_cargo)) * 2 + (action == STAY)
            if buckets[bucket] == _NONE:
                buckets[bucket], work.filled[count] = count, bucket
                count += 1
            elif work.candidates[buckets[bucket]].value >= value:
                continue
            child = work.candidates[buckets[bucket]]
            child.value, child.spent, child.delivered, child.cargo = value, spent, delivered, cargo
            child.cell, child.halite, child.parent, child.action = cell, halite, parent, action

    for index in range(count):
        buckets[work.filled[index]] = _NONE
    return count, best, best_link


@kernel
def _select(work: Workspace, count: int, beam: Array, chosen: Array, step: int) -> int:
    """Put the best candidates into `chosen` and return their number. Grading them is cheaper than a sort."""
    top, bottom = -math.inf, math.inf
    for index in range(count):
        top, bottom = max(top, work.candidates[index].value), min(bottom, work.candidates[index].value)
    per_value = (_GRADES - 1) / (top - bottom + 1)
    work.grades[:] = 0
    for index in range(count):
        work.grades[int((top - work.candidates[index].value) * per_value)] += 1
    last_grade, room = 0, len(chosen)
    while last_grade < _GRADES - 1 and work.grades[last_grade] <= room:
        room -= work.grades[last_grade]
        last_grade += 1

    for index in range(len(beam)):
        work.needed_in[beam[index].map] = step
    size = free = 0
    for index in range(count):
        child = work.candidates[index]
        grade = int((top - child.value) * per_value)
        if grade > last_grade or (grade == last_grade and room == 0):
            continue
        room -= grade == last_grade
        parent = beam[child.parent]
        if child.action == STAY:
            child.map, child.map_on_leaving = parent.map, _NONE
        else:
            if parent.map_on_leaving == _NONE:
                while work.needed_in[free] == step:
                    free += 1
                _write_map(work, parent, free, step)
            child.map = child.map_on_leaving = parent.map_on_leaving
        chosen[size], work.trail[step, size] = child, child.parent * _ACTIONS + child.action
        size += 1
    return size


@kernel
def _write_map(work: Workspace, node: Record, free: int, step: int) -> None:
    cells = work.maps.shape[1]
    copy_items(work.maps, free * cells, work.maps, node.map * cells, cells)
    work.maps[free, node.cell], work.needed_in[free], node.map_on_leaving = node.halite, step, free
