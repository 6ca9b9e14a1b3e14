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
from envs.halite.rules.costs import extraction, move_cost
from envs.halite.state import STAY, State

_ACTIONS = STAY + 1
_NONE = -1
_BINS = 1024

NODE = record(
    value=np.float64,  # the halite delivered, plus the `worth` of the ship
    spent=np.float64,  # the surplus of all that the ship has mined
    delivered=np.int32,  # the halite delivered since the search began
    cargo=np.int32,
    cell=np.int32,  # the ship's cell
    halite=np.int32,  # the halite of that cell
    map=np.int32,  # the index in `maps` of the halite of all other cells
    map_on_leaving=np.int32,  # the same for a child that leaves the cell, or `_NONE` until one does
    parent=np.int32,  # the index of the node before it in the last beam
    action=np.int32,  # the action that led from there
)
CELL = record(way_home=np.int32, neighbours=(np.int32, STAY))


class Scratch(NamedTuple):
    """The memory of one search at a time. Cells are numbered row by row."""

    cells: Array
    """A `CELL` record for each cell."""
    beams: Array
    """`NODE` records of shape (2, width): this turn's beam and the next."""
    candidates: Array
    """`NODE` records: the children of this turn's beam."""
    buckets: Array
    """The index of the best candidate for each cell, level of cargo, and whether the ship has just mined."""
    filled: Array
    """The bucket of each candidate."""
    histogram: Array
    """The number of candidates in each bin of values, the best first."""
    maps: Array
    """The halite of each cell, in many versions. Nodes share one until they leave a cell that they mined."""
    needed_in: Array
    """The last step that needs each map."""
    links: Array
    """For each step and each node of its beam, the number `5 * parent + action`."""


def new_scratch(cells: int, turns: int, width: int) -> Scratch:
    """Allocate a search for a map of this many cells, this many turns and a beam of this width."""
    levels = 2 + math.isqrt(width) * 2 // 3
    return Scratch(
        cells=np.zeros(cells, CELL),
        beams=np.zeros((2, width), NODE),
        candidates=np.zeros(_ACTIONS * width, NODE),
        buckets=np.full((cells, levels, 2), _NONE, np.int32),
        filled=np.zeros(_ACTIONS * width, np.int32),
        histogram=np.zeros(_BINS, np.int32),
        maps=np.zeros((2 * width, cells), np.int16),
        needed_in=np.zeros(2 * width, np.int32),
        links=np.zeros((turns, width), np.int32),
    )


def scratch_bytes(cells: int, turns: int, width: int) -> int:
    """Return the size of `maps` and `links`, which is nearly all of a search's memory."""
    return 4 * width * (cells + turns)


def _search(sight: State, game: int, scratch: Scratch, plan: Array) -> None:
    """Write the best actions found into `plan`, which has one for each turn that is left."""
    rules = sight.rules[game]
    _start(sight, game, scratch)
    prices = price_of_a_turn(rules, scratch.maps[0], scratch.cells, len(plan))
    size, best, best_step, best_link = 1, 0, _NONE, 0

    for step in range(len(plan)):
        beam = scratch.beams[step & 1, :size]
        count, delivered, link = _expand(rules, prices, scratch, beam, len(plan) - 1 - step)
        if delivered > best:
            best, best_step, best_link = delivered, step, link
        size = _select(scratch, count, beam, scratch.beams[1 - (step & 1)], step)

    plan[:] = STAY
    for step in range(best_step, -1, -1):
        parent, plan[step] = divmod(best_link, _ACTIONS)
        if step:
            best_link = scratch.links[step - 1, parent]


search = Compiled(_search, "the planner")


@kernel
def _start(sight: State, game: int, scratch: Scratch) -> None:
    """Copy the map, and make the game's present state the only node of the beam."""
    cells, ship, home = sight.cells[game], sight.ships[game, 0, 0], sight.players[game, 0]
    height, width = cells.shape
    for y in range(height):
        for x in range(width):
            cell = scratch.cells[y * width + x]
            cell.way_home = distance(x, y, home.x, home.y, width, height)
            for direction in range(STAY):
                row = wrap(y + DY[direction], height)
                cell.neighbours[direction] = row * width + wrap(x + DX[direction], width)
            scratch.maps[0, y * width + x] = cells[y, x].halite
    scratch.needed_in[:] = _NONE
    root = scratch.beams[0, 0]
    root.cell, root.halite, root.cargo = ship.y * width + ship.x, cells[ship.y, ship.x].halite, ship.cargo
    root.spent = root.delivered = root.map = root.map_on_leaving = 0


@kernel
def _expand(
    rules: Record, prices: Prices, scratch: Scratch, beam: Array, turns_left: int
) -> tuple[int, int, int]:
    """Fill the candidates. Return their number, and the total and the link of the best delivery."""
    count = best = best_link = 0
    levels = scratch.buckets.shape[1]
    buckets, per_cargo = scratch.buckets.reshape(-1), (levels - 1) / rules.max_cargo
    for parent in range(len(beam)):
        node = beam[parent]
        origin, cost = scratch.cells[node.cell], move_cost(rules, node.halite, False)
        for action in range(STAY if cost > node.cargo else 0, _ACTIONS):
            delivered, spent = int(node.delivered), node.spent
            if action == STAY:
                loss, gain = extraction(rules, node.halite, node.cargo, False)
                if loss == 0:
                    continue
                cell, halite, cargo = int(node.cell), node.halite - loss, node.cargo + gain
                spent += surplus(prices, loss, origin.way_home)
            else:
                cell, cargo = int(origin.neighbours[action]), node.cargo - cost
                halite = int(scratch.maps[node.map, cell])

            way_home = scratch.cells[cell].way_home
            if way_home > turns_left:
                continue
            if way_home == 0:
                delivered, cargo = delivered + cargo, 0
                if delivered > best:
                    best, best_link = delivered, parent * _ACTIONS + action

            value = delivered + worth(rules, prices, cargo, halite, way_home, spent, turns_left)
            bucket = (cell * levels + int(cargo * per_cargo)) * 2 + (action == STAY)
            if buckets[bucket] == _NONE:
                buckets[bucket], scratch.filled[count] = count, bucket
                count += 1
            elif scratch.candidates[buckets[bucket]].value >= value:
                continue
            child = scratch.candidates[buckets[bucket]]
            child.value, child.spent, child.delivered, child.cargo = value, spent, delivered, cargo
            child.cell, child.halite, child.parent, child.action = cell, halite, parent, action

    for index in range(count):
        buckets[scratch.filled[index]] = _NONE
    return count, best, best_link


@kernel
def _select(scratch: Scratch, count: int, beam: Array, chosen: Array, step: int) -> int:
    """Put the best candidates into `chosen` and return their number. A histogram is faster than a sort."""
    top, bottom = -math.inf, math.inf
    for index in range(count):
        value = scratch.candidates[index].value
        top, bottom = max(top, value), min(bottom, value)
    per_value = (_BINS - 1) / (top - bottom + 1)
    scratch.histogram[:] = 0
    for index in range(count):
        scratch.histogram[int((top - scratch.candidates[index].value) * per_value)] += 1
    last_bin, room = 0, len(chosen)
    while last_bin < _BINS - 1 and scratch.histogram[last_bin] <= room:
        room -= scratch.histogram[last_bin]
        last_bin += 1

    for index in range(len(beam)):
        scratch.needed_in[beam[index].map] = step
    size = free = 0
    for index in range(count):
        child = scratch.candidates[index]
        bin_index = int((top - child.value) * per_value)
        if bin_index > last_bin or (bin_index == last_bin and room == 0):
            continue
        room -= bin_index == last_bin
        parent = beam[child.parent]
        if child.action == STAY:
            child.map, child.map_on_leaving = parent.map, _NONE
        else:
            if parent.map_on_leaving == _NONE:
                while scratch.needed_in[free] == step:
                    free += 1
                _write_map(scratch, parent, free, step)
            child.map = child.map_on_leaving = parent.map_on_leaving
        chosen[size], scratch.links[step, size] = child, child.parent * _ACTIONS + child.action
        size += 1
    return size


@kernel
def _write_map(scratch: Scratch, node: Record, free: int, step: int) -> None:
    """Store a copy of a node's map, with its own cell brought up to date, as the map `free`."""
    cells = scratch.maps.shape[1]
    copy_items(scratch.maps, free * cells, scratch.maps, node.map * cells, cells)
    scratch.maps[free, node.cell] = node.halite
    scratch.needed_in[free], node.map_on_leaving = step, free
