"""Where each ship of the scripted fleet wants to mine."""

from typing import NamedTuple

from agents.halite.rule.scratch import Scratch
from envs.core.kernel import Array, Record, kernel
from envs.core.kernel.indices import around, signed, unsigned
from envs.halite.features.summaries import BLOCK, own_ships, rival_ships
from envs.halite.rules import inspiration
from envs.halite.state import FIRST_SHIP, NOBODY, State

NEAR = 4
"""Single cells are goals up to this distance."""
FAR = 2 * BLOCK
"""Blocks are goals up to this far along each axis."""
UNCLAIMED = 127
"""The distance of the claimant of a cell that no ship has claimed."""


class _Best(NamedTuple):
    """The best goal so far, and the best score in each direction. Unlike an `AIM`, it stays in registers."""

    score: float
    dx: int
    dy: int
    north: float
    south: float
    east: float
    west: float


@kernel
def worth(sight: State, cells: Array, game: int, player: int, x: int, y: int, trust: float) -> float:
    """Return a cell's halite, plus the share `trust` of the bonus if a ship would be inspired there."""
    bonus = sight.rules[game].inspired_bonus * inspiration.inspires(sight, game, player, x, y)
    return cells[unsigned(y), unsigned(x)].halite * (1.0 + trust * bonus)


@kernel
def score_here(cell: Record, value: float, course: Record, params: Record) -> float:
    """Score the ship's own cell, whose worth is `value`, on the same scale as the goals."""
    value += params.surroundings / BLOCK**2 * cell.block_halite
    return value / (params.patience + params.way_back * course.distance)


@kernel
def choose(sight: State, scratch: Scratch, game: int, player: int, slot: int, params: Record) -> float:
    """Score all goals of the ship at index `slot` into its aim, and return the best score."""
    ship, aim = sight.ships[game, player, slot], scratch.aims[slot]
    course = scratch.traffic.courses[game, player, FIRST_SHIP + slot]
    rules, cells = sight.rules[game], scratch.summary.cells[game]
    height, width = cells.shape
    best, turns_left = _Best(0.0, 0, 0, 0.0, 0.0, 0.0, 0.0), rules.turn_limit - sight.games[game].turn
    for dy in range(-NEAR, NEAR + 1):
        y = around(ship.y + dy, height)
        for dx in range(abs(dy) - NEAR, NEAR - abs(dy) + 1):
            x = around(ship.x + dx, width)
            cell = cells[y, x]
            value = worth(sight, cells, game, player, signed(x), signed(y), params.inspiration)
            value += params.surroundings / BLOCK**2 * cell.block_halite
            value *= params.taken if scratch.claims[y, x] < abs(dx) + abs(dy) else 1.0
            best = _consider(value * (cell.owner == NOBODY), dx, dy, course, turns_left, params, best)
    for dy in range(-FAR, FAR + 1, BLOCK):
        row = cells[around(ship.y + dy, height)]
        for dx in range(-FAR, FAR + 1, BLOCK):
            cell = row[around(ship.x + dx, width)]
            value = params.far / BLOCK**2 * cell.block_halite if dx or dy else 0.0
            rivals = min(rival_ships(cell.block_ships, player), 2)
            value *= 1.0 + params.far_company * rules.inspiration * rivals
            value /= 1.0 + params.crowding * own_ships(cell.block_ships, player)
            best = _consider(value, dx, dy, course, turns_left, params, best)
    aim.dx, aim.dy = best.dx, best.dy
    aim.north, aim.south, aim.east, aim.west = best.north, best.south, best.east, best.west
    return best.score


@kernel
def _consider(
    value: float, dx: int, dy: int, course: Record, turns_left: int, params: Record, best: _Best
) -> _Best:
    """Score one goal as its value for each turn spent, and return the best so far."""
    there, back = abs(dx) + abs(dy), abs(course.dx - dx) + abs(course.dy - dy)
    score = value / (params.patience + there + params.way_back * back) if there + back < turns_left else 0.0
    is_best = score > best.score
    return _Best(
        score if is_best else best.score,
        dx if is_best else best.dx,
        dy if is_best else best.dy,
        score if (dy < 0) & (score > best.north) else best.north,
        score if (dy > 0) & (score > best.south) else best.south,
        score if (dx > 0) & (score > best.east) else best.east,
        score if (dx < 0) & (score > best.west) else best.west,
    )
