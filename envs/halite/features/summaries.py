"""A summary of the map: the halite and the ships around each cell, and the cells that rivals can reach.

`rebuild` computes it from a position. `update` is faster, and needs that of the turn before.
"""

from typing import NamedTuple

import numpy as np

from envs.core.grid import offset
from envs.core.kernel import Array, kernel, record
from envs.core.kernel.indices import around, signed, unsigned
from envs.halite.config import Config
from envs.halite.features.encoding import load_of
from envs.halite.rules import orders
from envs.halite.state import AFLOAT, NOBODY, State

MAX_PLAYERS = 4
"""The players whose counts fit in `block_ships`."""
BLOCK = 5
"""A cell's block is the square of this side around it."""
RICHEST = 2047
"""A cell with more halite counts as holding this much."""

_REACH = BLOCK // 2

CELL_SUMMARY = record(
    block_ships=np.uint32,  # the ships in the cell's block, counted in one byte for each player
    block_halite=np.uint16,  # the halite in the cell's block
    halite=np.uint16,  # the halite in the cell
    slot=np.uint16,  # the index in `State.ships` of the ship on the cell, if there is one
    owner=np.int8,  # the owner of that ship, or `NOBODY`
    stuck=np.bool_,  # whether that ship cannot pay for a move
)
SHIP_SUMMARY = record(
    x=np.uint8,  # the column at which the ship is counted
    y=np.uint8,  # the row at which it is counted
    load=np.uint8,  # its cargo as a load, or 0 if the slot has no ship
    stuck=np.bool_,  # whether it cannot pay for a move
)


class MapSummary(NamedTuple):
    """The summaries of a batch of games."""

    cells: Array
    """`CELL_SUMMARY` records of shape (games, height, width)."""
    threats: Array
    """uint8 of shape (games, players, height, width): 255 less the load of the lightest rival ship that could
    end the turn on the cell, or 0 if none could."""
    ships: Array
    """`SHIP_SUMMARY` records of shape (games, players, slots), in the order of `State.ships`."""
    slots: Array
    """int32 of shape (games, players): how many of a player's entries of `ships` are in use."""


def most_slots(config: Config) -> int:
    """Return the most ships that a player can have: one on every cell, and one more being spawned."""
    return config.width * config.height + 1


def new_summary(config: Config, games: int) -> MapSummary:
    return MapSummary(
        np.zeros((games, config.height, config.width), CELL_SUMMARY),
        np.zeros((games, config.players, config.height, config.width), np.uint8),
        np.zeros((games, config.players, most_slots(config)), SHIP_SUMMARY),
        np.zeros((games, config.players), np.int32),
    )


@kernel
def own_ships(counts: int, player: int) -> int:
    """Return a player's own ships among the `counts` of a `block_ships`."""
    return (signed(counts) >> 8 * player) & 0xFF


@kernel
def rival_ships(counts: int, player: int) -> int:
    """Return the ships of all other players. The multiplication adds up the four bytes."""
    others = signed(counts) & ~(0xFF << 8 * player)
    return (others * 0x01010101 >> 24) & 0xFF


@kernel
def rebuild(sight: State, summary: MapSummary, game: int) -> None:
    """Compute a game's summary from its position alone."""
    cells = summary.cells[game]
    height, width = cells.shape
    # The blocks are summed along the rows first, with `block_ships` as scratch, and then down the columns.
    for y in range(height):
        source, row = sight.cells[game, y], cells[y]
        total = 0
        for x in range(width):
            row[x].halite, row[x].owner, row[x].stuck = min(source[x].halite, RICHEST), NOBODY, False
        for x in range(-_REACH - 1, _REACH):
            total += signed(row[around(x, width)].halite)
        for x in range(width):
            total += signed(row[around(x + _REACH, width)].halite)
            total -= signed(row[around(x - _REACH - 1, width)].halite)
            row[x].block_ships = total
    for y in range(height):
        for x in range(width):
            total = 0
            for dy in range(-_REACH, _REACH + 1):
                total += signed(cells[around(y + dy, height), x].block_ships)
            cells[y, x].block_halite = total
    for y in range(height):
        for x in range(width):
            cells[y, x].block_ships = 0
    for owner in range(summary.slots.shape[1]):
        for slot in range(summary.slots[game, owner]):
            summary.ships[game, owner, slot].load = 0
    _update_ships(sight, summary, game)


@kernel
def update(sight: State, summary: MapSummary, game: int) -> None:
    """Bring a game's summary up to date, given that it describes the turn before."""
    cells = summary.cells[game]
    height, width = cells.shape
    for index in range(sight.games[game].touched):
        position = sight.touched[game, index]
        x, y = signed(position.x), signed(position.y)
        halite, cell = min(sight.cells[game, y, x].halite, RICHEST), cells[y, x]
        change, cell.halite = halite - signed(cell.halite), halite
        for dy in range(-_REACH, _REACH + 1):
            row = cells[around(y + dy, height)]
            for dx in range(-_REACH, _REACH + 1):
                cell = row[around(x + dx, width)]
                cell.block_halite = signed(cell.block_halite) + change
    _update_ships(sight, summary, game)


@kernel
def _update_ships(sight: State, summary: MapSummary, game: int) -> None:
    rules, cells, players = sight.rules[game], summary.cells[game], summary.slots.shape[1]
    height, width = cells.shape
    summary.threats[game] = 0
    for owner in range(players):
        for slot in range(summary.slots[game, owner]):
            counted = summary.ships[game, owner, slot]
            cells[counted.y, counted.x].owner, cells[counted.y, counted.x].stuck = NOBODY, False
    for owner in range(players):
        used, increment = sight.players[game, owner].slots, 1 << 8 * owner
        for slot in range(max(used, summary.slots[game, owner])):
            counted = summary.ships[game, owner, slot]
            if slot >= used or sight.ships[game, owner, slot].status != AFLOAT:
                if counted.load:
                    _count(cells, signed(counted.x), signed(counted.y), -increment)
                counted.load = 0
                continue
            ship = sight.ships[game, owner, slot]
            x, y = signed(ship.x), signed(ship.y)
            dx, dy = offset(signed(counted.x), x, width), offset(signed(counted.y), y, height)
            # A slot stays empty for a turn between two ships, so a counted ship has gone one step at most.
            if not counted.load:
                _count(cells, x, y, increment)
            elif dx or dy:
                _slide(cells, x, y, dx, dy, increment)
            stuck, ship_load = not orders.can_move(sight, game, ship), load_of(rules, ship.cargo)
            counted.x, counted.y, counted.load, counted.stuck = x, y, ship_load, stuck
            cell = cells[unsigned(y), unsigned(x)]
            cell.owner, cell.slot, cell.stuck = owner, slot, stuck
            for other in range(players):
                if other != owner:
                    _threaten(summary.threats[game, other], x, y, 255 - ship_load, stuck)
        summary.slots[game, owner] = used


@kernel
def _threaten(threats: Array, x: int, y: int, threat: int, stuck: bool) -> None:
    """Mark a ship's cell, and unless it is stuck the four cells beside it."""
    height, width = threats.shape
    column, row, beside = unsigned(x), unsigned(y), np.uint8(0 if stuck else threat)
    threats[row, column] = max(threats[row, column], np.uint8(threat))
    for step in range(-1, 2, 2):
        u, v = around(x + step, width), around(y + step, height)
        threats[row, u], threats[v, column] = max(threats[row, u], beside), max(threats[v, column], beside)


@kernel
def _count(cells: Array, x: int, y: int, change: int) -> None:
    """Add `change` to the ship counts of all blocks that contain a cell."""
    height, width = cells.shape
    for dy in range(-_REACH, _REACH + 1):
        for dx in range(-_REACH, _REACH + 1):
            cell = cells[around(y + dy, height), around(x + dx, width)]
            cell.block_ships = signed(cell.block_ships) + change


@kernel
def _slide(cells: Array, x: int, y: int, dx: int, dy: int, increment: int) -> None:
    """Recount a ship that has stepped by (dx, dy) onto (x, y). Only two edges of its block change."""
    height, width = cells.shape
    for side in range(-_REACH, _REACH + 1):
        u, v = x + side * dy, y + side * dx
        entered = cells[around(v + _REACH * dy, height), around(u + _REACH * dx, width)]
        left = cells[around(v - (_REACH + 1) * dy, height), around(u - (_REACH + 1) * dx, width)]
        entered.block_ships += increment
        left.block_ships -= increment
