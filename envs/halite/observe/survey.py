"""What surrounds each cell: sums of halite and counts of ships, kept up to date at a cost for each ship."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from envs.core.grid import offset
from envs.core.kernel import Array, Record, kernel, record
from envs.halite import orders
from envs.halite.config import Config
from envs.halite.state import AFLOAT, NOBODY, State

BLOCK = 5
"""The side of the square around a cell that its sums cover."""
RICHEST = 2047
"""A richer cell counts as this."""

_REACH = BLOCK // 2

# In a kernel `int` keeps an unsigned type, and only an unsigned index skips the test for a negative one.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
unsigned: Callable[[Any], int] = np.uint64  # type: ignore[assignment]

# The two counts hold a byte for each player.
SPOT = record(
    block_ships=np.uint32,
    near_ships=np.uint32,  # within the radius of inspiration
    block_halite=np.uint16,
    halite=np.uint16,
    slot=np.int16,  # this and the rest are of the ship on the cell
    owner=np.int8,
    load=np.uint8,  # 0 without a ship
)
FIX = record(x=np.int8, y=np.int8, afloat=np.bool_, stuck=np.bool_)

EMPTY_LOAD, FULL_LOAD = 64, 192


class Survey(NamedTuple):
    spots: Array
    """By y and x."""
    fixes: Array
    """By player and slot: where a ship is counted, and whether it cannot pay for a move."""
    slots: Array
    """By player: one more than the last slot with a fix."""


def most_slots(config: Config) -> int:
    """A ship on every cell, and one more that is spawned under them."""
    return config.width * config.height + 1


def new_survey(config: Config, games: int) -> Survey:
    return Survey(
        np.zeros((games, config.height, config.width), SPOT),
        np.zeros((games, config.players, most_slots(config)), FIX),
        np.zeros((games, config.players), np.int32),
    )


@kernel
def around(position: int, size: int) -> int:
    """Wrap a position that is less than one side off the map, without a branch."""
    position += size if position < 0 else 0
    return unsigned(position - (size if position >= size else 0))


@kernel
def own(counts: int, player: int) -> int:
    return (signed(counts) >> 8 * player) & 0xFF


@kernel
def rivals(counts: int, player: int) -> int:
    others = signed(counts) & ~(0xFF << 8 * player)
    return (others * 0x01010101 >> 24) & 0xFF


@kernel
def inspires(rules: Record, spot: Record, player: int) -> bool:
    """Whether a ship of this player would be inspired on the cell, if no rival moved."""
    return rules.inspiration & (rivals(spot.near_ships, player) >= rules.inspiration_ships)


@kernel
def lightest_threat(survey: Survey, game: int, player: int, x: int, y: int) -> int:
    """The `load` of the lightest rival ship that could end the turn on a cell, or 0 if there is none."""
    _, height, width = survey.spots.shape
    lightest = 256
    for dx, dy in ((0, 0), (0, -1), (0, 1), (1, 0), (-1, 0)):
        spot = survey.spots[game, around(y + dy, height), around(x + dx, width)]
        is_rival = spot.load and spot.owner != player
        if is_rival and (dx == dy or not survey.fixes[game, spot.owner, spot.slot].stuck):
            lightest = min(lightest, signed(spot.load))
    return lightest & 0xFF


@kernel
def load(rules: Record, cargo: int) -> int:
    """A ship's cargo as a code that is never 0."""
    return EMPTY_LOAD + int(np.float32(cargo) * (FULL_LOAD - EMPTY_LOAD) / np.float32(rules.max_cargo))


@kernel
def begin(sight: State, survey: Survey, game: int) -> None:
    """Survey a position from nothing."""
    spots = survey.spots[game]
    height, width = spots.shape
    # Block sums run along the rows first, and wait in `near_ships`.
    for y in range(height):
        cells, row = sight.cells[game, y], spots[y]
        total = 0
        for x in range(width):
            spot = row[x]
            spot.halite, spot.owner, spot.load = min(cells[x].halite, RICHEST), NOBODY, 0
            spot.block_ships = 0
        for x in range(-_REACH - 1, _REACH):
            total += signed(row[around(x, width)].halite)
        for x in range(width):
            total += signed(row[around(x + _REACH, width)].halite)
            total -= signed(row[around(x - _REACH - 1, width)].halite)
            row[x].near_ships = total
    for y in range(height):
        for x in range(width):
            total = 0
            for dy in range(-_REACH, _REACH + 1):
                total += signed(spots[around(y + dy, height), x].near_ships)
            spots[y, x].block_halite = total
    for y in range(height):
        for x in range(width):
            spots[y, x].near_ships = 0
    for owner in range(survey.slots.shape[1]):
        for slot in range(survey.slots[game, owner]):
            survey.fixes[game, owner, slot].afloat = False
    _follow_ships(sight, survey, game)


@kernel
def follow(sight: State, survey: Survey, game: int) -> None:
    """Bring the survey of the turn before up to date."""
    spots = survey.spots[game]
    height, width = spots.shape
    for index in range(sight.games[game].touched):
        place = sight.touched[game, index]
        x, y = signed(place.x), signed(place.y)
        halite = min(sight.cells[game, y, x].halite, RICHEST)
        change = halite - signed(spots[y, x].halite)
        spots[y, x].halite = halite
        for dy in range(-_REACH, _REACH + 1):
            row = spots[around(y + dy, height)]
            for dx in range(-_REACH, _REACH + 1):
                row[around(x + dx, width)].block_halite += change
    _follow_ships(sight, survey, game)


@kernel
def _follow_ships(sight: State, survey: Survey, game: int) -> None:
    rules, spots = sight.rules[game], survey.spots[game]
    for owner in range(survey.slots.shape[1]):
        for slot in range(survey.slots[game, owner]):
            fix = survey.fixes[game, owner, slot]
            spot = spots[np.uint8(fix.y), np.uint8(fix.x)]
            spot.owner, spot.load = NOBODY, 0
    for owner in range(survey.slots.shape[1]):
        used, one = sight.players[game, owner].slots, 1 << 8 * owner
        for slot in range(max(used, survey.slots[game, owner])):
            fix = survey.fixes[game, owner, slot]
            if slot >= used or sight.ships[game, owner, slot].status != AFLOAT:
                if fix.afloat:
                    _count(spots, rules.inspiration_radius, fix.x, fix.y, -one)
                fix.afloat = False
                continue
            ship = sight.ships[game, owner, slot]
            dx, dy = offset(fix.x, ship.x, rules.width), offset(fix.y, ship.y, rules.height)
            if fix.afloat and abs(dx) + abs(dy) == 1:
                _slide(spots, rules.inspiration_radius, ship.x, ship.y, dx, dy, one)
            elif dx or dy or not fix.afloat:
                if fix.afloat:
                    _count(spots, rules.inspiration_radius, fix.x, fix.y, -one)
                _count(spots, rules.inspiration_radius, ship.x, ship.y, one)
            fix.x, fix.y, fix.afloat = ship.x, ship.y, True
            fix.stuck = not orders.can_move(sight, game, ship)
            spot = spots[ship.y, ship.x]
            spot.owner, spot.slot, spot.load = owner, slot, load(rules, ship.cargo)
        survey.slots[game, owner] = used


@kernel
def _count(spots: Array, radius: int, x: int, y: int, change: int) -> None:
    height, width = spots.shape
    for dy in range(-_REACH, _REACH + 1):
        row = spots[around(y + dy, height)]
        for dx in range(-_REACH, _REACH + 1):
            row[around(x + dx, width)].block_ships += change
    for dy in range(-radius, radius + 1):
        row = spots[around(y + dy, height)]
        for dx in range(abs(dy) - radius, radius - abs(dy) + 1):
            row[around(x + dx, width)].near_ships += change


@kernel
def _slide(spots: Array, radius: int, x: int, y: int, dx: int, dy: int, one: int) -> None:
    """Count a ship that has stepped onto (x, y): only the edges of its two shapes change."""
    height, width = spots.shape
    for side in range(-_REACH, _REACH + 1):
        u, v = x + side * dy, y + side * dx
        spots[around(v + _REACH * dy, height), around(u + _REACH * dx, width)].block_ships += one
        spots[around(v - (_REACH + 1) * dy, height), around(u - (_REACH + 1) * dx, width)].block_ships -= one
    for side in range(-radius, radius + 1):
        u, v, reach = x + side * dy, y + side * dx, radius - abs(side)
        spots[around(v + reach * dy, height), around(u + reach * dx, width)].near_ships += one
        spots[around(v - (reach + 1) * dy, height), around(u - (reach + 1) * dx, width)].near_ships -= one
