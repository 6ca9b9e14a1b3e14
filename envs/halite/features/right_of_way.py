"""Right of way: a public convention under which the ships of a fleet, each deciding alone, never collide.

Every ship is cleared for at least one of its five target cells, and no cell goes to two ships of a fleet,
except for a structure in the final recall, where a crash loses nothing. It is advice: the rules ignore it.
"""

from typing import NamedTuple

import numpy as np

from envs.core.grid import DX, DY, EAST, NORTH, SOUTH, WEST, offset
from envs.core.kernel import Array, Record, kernel, record
from envs.core.kernel.indices import around, signed
from envs.halite.config import Config
from envs.halite.features.surroundings import (
    BLOCK,
    EMPTY_LOAD,
    FULL_LOAD,
    MAX_PLAYERS,
    RICHEST,
    Survey,
    most_slots,
)
from envs.halite.state import FIRST_SHIP, NOBODY, SHIPYARD, STAY, State

SITE_DISTANCE, FULL_SITE_DISTANCE = 7, 14
"""A site counts from the first distance to the nearest own structure, and in full from the second."""

_HERE = 1 << STAY
_MOVES = _HERE - 1
_SLOT_BITS = 13
_SLOTS = (1 << _SLOT_BITS) - 1
_MOST_URGENT = 4095
_STANDING = _MOST_URGENT + 1 << _SLOT_BITS
_FAR_AWAY = 127
_LIGHT = EMPTY_LOAD + (FULL_LOAD - EMPTY_LOAD) // 4
_SWAP_MARGIN = 100  # a ship keeps a cell with this much more than twice that of the ship behind

COURSE = record(
    bid=np.int32,  # for a cell that leads home; `other_bid` is for the rest
    other_bid=np.int32,
    site=np.uint16,  # the mean halite around the cell, scaled down near own structures
    dx=np.int8,  # to the nearest own structure
    dy=np.int8,
    distance=np.int8,
    rival_dx=np.int8,  # to the nearest structure of a rival; (0, 0) for none
    rival_dy=np.int8,
    rival_distance=np.int8,
    homeward=np.uint8,  # a bit for each direction that leads to the own one
    cleared=np.uint8,  # a bit for each direction, and one for staying
    homebound=np.bool_,
)
FLEET = record(
    structures=np.int32,
    recall=np.int32,  # ships head home when they have no more turns than this to spare
    best_site=np.int32,
    builder=np.int32,  # the slot of the ship on the best site
)


class Traffic(NamedTuple):
    courses: Array
    """By player and unit. The shipyard is cleared to stay, and so to spawn, if no ship has its cell."""
    fleets: Array
    """By player."""
    bids: Array
    """By y and x: scratch space."""


def new_traffic(config: Config, games: int) -> Traffic:
    return Traffic(
        np.zeros((games, config.players, FIRST_SHIP + most_slots(config)), COURSE),
        np.zeros((games, config.players), FLEET),
        np.zeros((games, config.height, config.width), np.int32),
    )


@kernel
def directions(dx: int, dy: int, width: int, height: int) -> int:
    """A bit for each direction that shortens an offset. At half the side, both ways do."""
    north, west = (dy < 0) | (2 * dy == height), (dx < 0) | (2 * dx == width)
    return north << NORTH | (dy > 0) << SOUTH | (dx > 0) << EAST | west << WEST


@kernel
def plan(sight: State, survey: Survey, traffic: Traffic, game: int, player: int) -> None:
    """Fill in a player's fleet and courses from an up-to-date survey."""
    _find_structures(sight, traffic, game, player)
    _set_courses(sight, survey, traffic, game, player)
    _share_free_cells(sight, survey, traffic, game, player)
    _give_way(sight, survey, traffic, game, player)
    _clear_shipyard(sight, survey, traffic, game, player)


@kernel
def _find_structures(sight: State, traffic: Traffic, game: int, player: int) -> None:
    _, height, width = sight.cells.shape
    players, home = sight.players.shape[1], sight.players[game, player]
    courses, ships, units = traffic.courses[game, player], sight.ships[game, player], FIRST_SHIP + home.slots
    for unit in range(units):
        course = courses[unit]
        course.distance = course.rival_distance = _FAR_AWAY
        course.rival_dx = course.rival_dy = 0
    structures = 0
    for index in range(MAX_PLAYERS + sight.games[game].dropoffs):
        if index >= MAX_PLAYERS:
            place = sight.dropoffs[game, index - MAX_PLAYERS]
            x, y = signed(place.x), signed(place.y)
        elif index ^ player < players:  # in mirror order, so that all seats break ties alike
            yard = sight.players[game, index ^ player]
            x, y = signed(yard.x), signed(yard.y)
        else:
            continue
        is_own = sight.cells[game, y, x].owner == player
        structures += is_own
        _compare(courses[SHIPYARD], offset(home.x, x, width), offset(home.y, y, height), is_own)
        for slot in range(units - FIRST_SHIP):
            dx, dy = offset(ships[slot].x, x, width), offset(ships[slot].y, y, height)
            _compare(courses[FIRST_SHIP + slot], dx, dy, is_own)
    traffic.fleets[game, player].structures = structures


@kernel
def _compare(course: Record, dx: int, dy: int, is_own: bool) -> None:
    """Written as selections, because branches here are hard to predict."""
    distance = abs(dx) + abs(dy)
    if is_own:
        best = course.dx, course.dy, course.distance
        found = np.int8(dx), np.int8(dy), np.int8(distance)
        course.dx, course.dy, course.distance = found if distance < course.distance else best
    else:
        best = course.rival_dx, course.rival_dy, course.rival_distance
        found = np.int8(dx), np.int8(dy), np.int8(distance)
        course.rival_dx, course.rival_dy, course.rival_distance = (
            found if distance < course.rival_distance else best
        )


@kernel
def _set_courses(sight: State, survey: Survey, traffic: Traffic, game: int, player: int) -> None:
    rules, status, fleet = sight.rules[game], sight.games[game], traffic.fleets[game, player]
    spots, courses = survey.spots[game], traffic.courses[game, player, FIRST_SHIP:]
    height, width = spots.shape
    fleet.recall = 2 + sight.players[game, player].ships // (4 + 2 * fleet.structures)
    mean, reach = status.halite // (width * height), rules.turn_limit - status.turn - fleet.recall
    best_site, builder = 0, NOBODY

    for slot in range(sight.players[game, player].slots):
        fix, course, cargo = (
            survey.fixes[game, player, slot],
            courses[slot],
            sight.ships[game, player, slot].cargo,
        )
        distance, halite = signed(course.distance), signed(spots[fix.y, fix.x].halite)
        is_laden = 20 * cargo >= min(13 + distance, 18) * rules.max_cargo
        is_done = min(halite, rules.extract_ratio * (rules.max_cargo - cargo)) <= mean
        homebound = (is_laden & is_done) | ((reach <= distance) & (cargo > 0))
        course.homebound, course.homeward = homebound, directions(course.dx, course.dy, width, height)
        # Homebound ships on their way come first, heaviest first; then those that stand on the least.
        urgency = 2 + RICHEST - halite
        course.bid = (
            _MOST_URGENT - 255 + signed(fix.load) if homebound else urgency
        ) << _SLOT_BITS | _SLOTS - slot
        course.other_bid = (1 if homebound else urgency) << _SLOT_BITS | _SLOTS - slot
        course.cleared, course.site = _HERE, 0
        if distance >= SITE_DISTANCE and course.rival_distance and fix.load:
            site = _site(spots, signed(fix.x), signed(fix.y), distance)
            course.site = site
            if site > best_site:
                best_site, builder = site, slot
    fleet.best_site, fleet.builder = best_site, builder


@kernel
def _site(spots: Array, x: int, y: int, distance: int) -> int:
    """The mean halite of the nine blocks around a cell, the middle one counting four times."""
    height, width = spots.shape
    halite = 0
    for dy in range(-BLOCK, BLOCK + 1, BLOCK):
        for dx in range(-BLOCK, BLOCK + 1, BLOCK):
            halite += signed(spots[around(y + dy, height), around(x + dx, width)].block_halite) * (
                1 if dx or dy else 4
            )
    return halite * min(distance, FULL_SITE_DISTANCE) // (12 * BLOCK**2 * FULL_SITE_DISTANCE)


@kernel
def _target(board: Array, x: int, y: int, direction: int) -> tuple[int, int]:
    return around(signed(y) + DY[direction], board.shape[0]), around(
        signed(x) + DX[direction], board.shape[1]
    )


@kernel
def _share_free_cells(sight: State, survey: Survey, traffic: Traffic, game: int, player: int) -> None:
    """A ship keeps its own cell, and each other cell goes to the highest bid from beside it."""
    bids, fixes, courses = (
        traffic.bids[game],
        survey.fixes[game, player],
        traffic.courses[game, player, FIRST_SHIP:],
    )
    slots = sight.players[game, player].slots
    bids[:] = 0
    for slot in range(slots):
        fix, course = fixes[slot], courses[slot]
        if fix.load:
            x, y, homeward, is_free = fix.x, fix.y, signed(course.homeward), not fix.stuck
            bid, other_bid = course.bid * is_free, course.other_bid * is_free
            bids[y, x] = _STANDING
            for direction in range(STAY):
                target = _target(bids, x, y, direction)
                bids[target] = max(bids[target], bid if homeward >> direction & 1 else other_bid)
    for slot in range(slots):
        fix, course = fixes[slot], courses[slot]
        won = _HERE
        for direction in range(STAY):
            won |= (bids[_target(bids, fix.x, fix.y, direction)] & _SLOTS == _SLOTS - slot) << direction
        # A light ship has no business on a structure.
        keeps_off = (fix.load < _LIGHT) & (course.distance == 1) & (not course.homebound)
        course.cleared = won & ~(signed(course.homeward) * keeps_off)


@kernel
def _give_way(sight: State, survey: Survey, traffic: Traffic, game: int, player: int) -> None:
    """Let blocked homebound ships follow the ship ahead, swap with it, or at the end crash at home."""
    fixes, courses = survey.fixes[game, player], traffic.courses[game, player, FIRST_SHIP:]
    piles_up = (
        sight.rules[game].turn_limit - sight.games[game].turn <= traffic.fleets[game, player].recall + 1
    )
    changed = True
    while changed:
        changed = False
        for slot in range(sight.players[game, player].slots):
            fix, course = fixes[slot], courses[slot]
            is_blocked = course.homebound & (course.cleared & course.homeward == 0)
            if not is_blocked or fix.stuck or not fix.load:
                continue
            if piles_up and course.distance == 1:
                course.cleared |= course.homeward
                changed = True
            else:
                changed |= _make_way(survey.spots[game], courses, player, fix, course)


@kernel
def _make_way(spots: Array, courses: Array, player: int, fix: Record, course: Record) -> bool:
    yields, poorest = NOBODY, 2 * signed(spots[fix.y, fix.x].halite) + _SWAP_MARGIN
    for direction in range(STAY):
        spot = spots[_target(spots, fix.x, fix.y, direction)]
        if not course.homeward >> direction & 1 or spot.owner != player or spot.stuck:
            continue
        ahead = courses[spot.slot]
        if not ahead.cleared & _HERE:
            continue
        # A ship that is on its way, or has a way off a structure, gives up its cell.
        exits = ahead.cleared & (signed(ahead.homeward) if ahead.distance else _MOVES)
        if exits and (ahead.homebound or not ahead.distance):
            ahead.cleared &= _MOVES
            course.cleared |= 1 << direction
            return True
        if not ahead.homebound and spot.halite < poorest:
            yields, poorest = direction, signed(spot.halite)
    if yields == NOBODY:
        return False
    ahead = courses[spots[_target(spots, fix.x, fix.y, yields)].slot]
    ahead.cleared = ahead.cleared & _MOVES | 1 << (yields ^ 1)
    course.cleared = course.cleared & _MOVES | 1 << yields
    return True


@kernel
def _clear_shipyard(sight: State, survey: Survey, traffic: Traffic, game: int, player: int) -> None:
    """A ship on the shipyard that has a way off gives up the cell while the bank could pay for a new one."""
    home, spots, courses = sight.players[game, player], survey.spots[game], traffic.courses[game, player]
    is_clear, yard = True, spots[home.y, home.x]
    if yard.owner == player:
        course = courses[FIRST_SHIP + yard.slot]
        if course.cleared & _MOVES and home.bank >= sight.rules[game].ship_cost:
            course.cleared &= _MOVES
        is_clear = not course.cleared & _HERE
    for direction in range(STAY):
        spot = spots[_target(spots, home.x, home.y, direction)]
        if spot.owner == player and courses[FIRST_SHIP + spot.slot].cleared >> (direction ^ 1) & 1:
            is_clear = False
    courses[SHIPYARD].cleared = _HERE * is_clear
