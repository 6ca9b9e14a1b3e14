"""What surrounds each cell: sums of halite, counts of ships and threats, followed from turn to turn."""

from typing import NamedTuple

import numpy as np

from envs.core.grid import offset
from envs.core.kernel import Array, Record, kernel, record
from envs.core.kernel.indices import around, signed, unsigned
from envs.halite.config import Config
from envs.halite.rules import orders
from envs.halite.state import AFLOAT, NOBODY, State

MAX_PLAYERS = 4
BLOCK = 5
"""The side of the square around a cell that its sums cover."""
RICHEST = 2047
"""A richer cell counts as this."""
EMPTY_LOAD, FULL_LOAD = 64, 192

_REACH = BLOCK // 2

SPOT = record(
    block_ships=np.uint32,  # a byte for each player
    block_halite=np.uint16,
    halite=np.uint16,
    slot=np.uint16,  # this and the rest are of the ship on the cell
    owner=np.int8,
    stuck=np.bool_,  # it cannot pay for a move
)
FIX = record(x=np.uint8, y=np.uint8, load=np.uint8, stuck=np.bool_)  # `load` is 0 without a ship


class Survey(NamedTuple):
    spots: Array
    """By y and x."""
    threats: Array
    """By player, y and x: 255 less the load of the lightest rival that could end the turn there, or 0."""
    fixes: Array
    """By player and slot: the ships as they are counted."""
    slots: Array
    """By player: one more than the last slot with a fix."""


def most_slots(config: Config) -> int:
    """A ship on every cell, and one more that is spawned under them."""
    return config.width * config.height + 1


def new_survey(config: Config, games: int) -> Survey:
    return Survey(
        np.zeros((games, config.height, config.width), SPOT),
        np.zeros((games, config.players, config.height, config.width), np.uint8),
        np.zeros((games, config.players, most_slots(config)), FIX),
        np.zeros((games, config.players), np.int32),
    )


@kernel
def own(counts: int, player: int) -> int:
    return (signed(counts) >> 8 * player) & 0xFF


@kernel
def rivals(counts: int, player: int) -> int:
    others = signed(counts) & ~(0xFF << 8 * player)
    return (others * 0x01010101 >> 24) & 0xFF


@kernel
def load(rules: Record, cargo: int) -> int:
    """A ship's cargo as a code that is never 0."""
    return EMPTY_LOAD + int(cargo * (FULL_LOAD - EMPTY_LOAD) / rules.max_cargo)


@kernel
def begin(sight: State, survey: Survey, game: int) -> None:
    """Survey a position from nothing."""
    spots = survey.spots[game]
    height, width = spots.shape
    # Block sums run along the rows first, and wait in `block_ships`.
    for y in range(height):
        cells, row = sight.cells[game, y], spots[y]
        total = 0
        for x in range(width):
            row[x].halite, row[x].owner, row[x].stuck = min(cells[x].halite, RICHEST), NOBODY, False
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
                total += signed(spots[around(y + dy, height), x].block_ships)
            spots[y, x].block_halite = total
    for y in range(height):
        for x in range(width):
            spots[y, x].block_ships = 0
    for owner in range(survey.slots.shape[1]):
        for slot in range(survey.slots[game, owner]):
            survey.fixes[game, owner, slot].load = 0
    _follow_ships(sight, survey, game)


@kernel
def follow(sight: State, survey: Survey, game: int) -> None:
    """Bring the survey of the turn before up to date."""
    spots = survey.spots[game]
    height, width = spots.shape
    for index in range(sight.games[game].touched):
        place = sight.touched[game, index]
        x, y = signed(place.x), signed(place.y)
        halite, spot = min(sight.cells[game, y, x].halite, RICHEST), spots[y, x]
        change, spot.halite = halite - signed(spot.halite), halite
        for dy in range(-_REACH, _REACH + 1):
            row = spots[around(y + dy, height)]
            for dx in range(-_REACH, _REACH + 1):
                spot = row[around(x + dx, width)]
                spot.block_halite = signed(spot.block_halite) + change
    _follow_ships(sight, survey, game)


@kernel
def _follow_ships(sight: State, survey: Survey, game: int) -> None:
    rules, spots, players = sight.rules[game], survey.spots[game], survey.slots.shape[1]
    height, width = spots.shape
    survey.threats[game] = 0
    for owner in range(players):
        for slot in range(survey.slots[game, owner]):
            fix = survey.fixes[game, owner, slot]
            spots[fix.y, fix.x].owner, spots[fix.y, fix.x].stuck = NOBODY, False
    for owner in range(players):
        used, one = sight.players[game, owner].slots, 1 << 8 * owner
        for slot in range(max(used, survey.slots[game, owner])):
            fix = survey.fixes[game, owner, slot]
            if slot >= used or sight.ships[game, owner, slot].status != AFLOAT:
                if fix.load:
                    _count(spots, signed(fix.x), signed(fix.y), -one)
                fix.load = 0
                continue
            ship = sight.ships[game, owner, slot]
            x, y = signed(ship.x), signed(ship.y)
            dx, dy = offset(signed(fix.x), x, width), offset(signed(fix.y), y, height)
            # A slot is free for a turn's end between two ships, so a counted ship has gone one step at most.
            if not fix.load:
                _count(spots, x, y, one)
            elif dx or dy:
                _slide(spots, x, y, dx, dy, one)
            stuck, weight = not orders.can_move(sight, game, ship), load(rules, ship.cargo)
            fix.x, fix.y, fix.load, fix.stuck = x, y, weight, stuck
            spot = spots[unsigned(y), unsigned(x)]
            spot.owner, spot.slot, spot.stuck = owner, slot, stuck
            for other in range(players):
                if other != owner:
                    _threaten(survey.threats[game, other], x, y, 255 - weight, stuck)
        survey.slots[game, owner] = used


@kernel
def _threaten(threats: Array, x: int, y: int, threat: int, stuck: bool) -> None:
    height, width = threats.shape
    column, row, beside = unsigned(x), unsigned(y), np.uint8(0 if stuck else threat)
    threats[row, column] = max(threats[row, column], np.uint8(threat))
    for step in range(-1, 2, 2):
        u, v = around(x + step, width), around(y + step, height)
        threats[row, u], threats[v, column] = max(threats[row, u], beside), max(threats[v, column], beside)


@kernel
def _count(spots: Array, x: int, y: int, change: int) -> None:
    height, width = spots.shape
    for dy in range(-_REACH, _REACH + 1):
        for dx in range(-_REACH, _REACH + 1):
            spot = spots[around(y + dy, height), around(x + dx, width)]
            spot.block_ships = signed(spot.block_ships) + change


@kernel
def _slide(spots: Array, x: int, y: int, dx: int, dy: int, one: int) -> None:
    """Count a ship that has stepped onto (x, y): only two edges of its block change."""
    height, width = spots.shape
    for side in range(-_REACH, _REACH + 1):
        u, v = x + side * dy, y + side * dx
        spots[around(v + _REACH * dy, height), around(u + _REACH * dx, width)].block_ships += one
        spots[around(v - (_REACH + 1) * dy, height), around(u - (_REACH + 1) * dx, width)].block_ships -= one
