"""Right of way: a public convention under which the ships of a fleet, each deciding alone, never collide.

Every ship is cleared for at least one of its five target cells, and no cell goes to two ships of a fleet,
except for a structure in the final recall, where a crash loses nothing. It is advice: the rules ignore it.
"""

from typing import NamedTuple

import numpy as np

from envs.core.grid import DX, DY, EAST, NORTH, SOUTH, WEST, offset
from envs.core.kernel import Array, Record, kernel, record
from envs.halite.config import Config
from envs.halite.observe.survey import BLOCK, Survey, around, most_slots, signed
from envs.halite.state import AFLOAT, NOBODY, STAY, State

SITE_DISTANCE, FULL_SITE_DISTANCE = 7, 14
"""A site counts from the first distance to the nearest own structure, and in full from the second."""

_HERE = 1 << STAY
_SLOT_BITS = 13
_SLOTS = (1 << _SLOT_BITS) - 1
_MOST_URGENT = 4095
_STANDING = _MOST_URGENT + 1 << _SLOT_BITS

COURSE = record(
    site=np.uint16,  # the mean halite around the cell, scaled down near own structures
    dx=np.int8,  # to the nearest own structure
    dy=np.int8,
    homeward=np.uint8,  # a bit for each direction that leads there
    cleared=np.uint8,  # a bit for each direction, and one for staying
    homebound=np.bool_,
)
FLEET = record(
    structures=np.int32,
    recall=np.int32,  # ships head home when they have no more turns than this to spare
    best_site=np.int32,
    builder=np.int32,  # the slot of the ship on the best site
    may_spawn=np.bool_,  # no ship is cleared for the shipyard
)


class Traffic(NamedTuple):
    courses: Array
    """By player and slot."""
    fleets: Array
    """By player."""
    bids: Array
    """By y and x: scratch space that is all 0 between calls."""


def new_traffic(config: Config, games: int) -> Traffic:
    return Traffic(
        np.zeros((games, config.players, most_slots(config)), COURSE),
        np.zeros((games, config.players), FLEET),
        np.zeros((games, config.height, config.width), np.int32),
    )


@kernel
def nearest_structure(sight: State, game: int, player: int, x: int, y: int, own: bool) -> tuple[int, int]:
    """The offset to the player's nearest structure, or without `own` to its rivals'; (0, 0) for none."""
    _, height, width = sight.cells.shape
    players = sight.players.shape[1]
    best, best_dx, best_dy = width + height, 0, 0
    for index in range(players + sight.games[game].dropoffs):
        if index < players:
            owner, u, v = index, sight.players[game, index].x, sight.players[game, index].y
        else:
            place = sight.dropoffs[game, index - players]
            owner, u, v = sight.cells[game, place.y, place.x].owner, place.x, place.y
        if (owner == player) == own:
            dx, dy = offset(x, u, width), offset(y, v, height)
            if abs(dx) + abs(dy) < best:
                best, best_dx, best_dy = abs(dx) + abs(dy), dx, dy
    return best_dx, best_dy


@kernel
def directions(dx: int, dy: int, width: int, height: int) -> int:
    """A bit for each direction that shortens an offset. At half the side, both ways do."""
    north, west = (dy < 0) | (2 * dy == height), (dx < 0) | (2 * dx == width)
    return north << NORTH | (dy > 0) << SOUTH | (dx > 0) << EAST | west << WEST


@kernel
def plan(sight: State, survey: Survey, traffic: Traffic, game: int, player: int) -> None:
    """Fill in a player's fleet and courses from an up-to-date survey."""
    _set_courses(sight, survey, traffic, game, player)
    _share_free_cells(sight, survey, traffic, game, player)
    _give_way(sight, survey, traffic, game, player)


@kernel
def _set_courses(sight: State, survey: Survey, traffic: Traffic, game: int, player: int) -> None:
    rules, status, fleet = sight.rules[game], sight.games[game], traffic.fleets[game, player]
    _, height, width = sight.cells.shape
    fleet.structures, fleet.best_site, fleet.builder = 1, 0, NOBODY
    for index in range(status.dropoffs):
        place = sight.dropoffs[game, index]
        fleet.structures += sight.cells[game, place.y, place.x].owner == player
    fleet.recall = 2 + sight.players[game, player].ships // (6 * fleet.structures)
    mean = status.halite // (width * height)

    for slot in range(sight.players[game, player].slots):
        ship, course = sight.ships[game, player, slot], traffic.courses[game, player, slot]
        dx, dy = nearest_structure(sight, game, player, ship.x, ship.y, True)
        distance, cell = abs(dx) + abs(dy), sight.cells[game, ship.y, ship.x]
        course.dx, course.dy, course.homeward = dx, dy, directions(dx, dy, width, height)
        is_laden = 20 * ship.cargo >= min(13 + distance, 18) * rules.max_cargo
        is_done = min(cell.halite, rules.extract_ratio * (rules.max_cargo - ship.cargo)) <= mean
        is_recalled = (rules.turn_limit - status.turn - distance <= fleet.recall) & (ship.cargo > 0)
        course.homebound = (is_laden & is_done) | is_recalled
        course.cleared, course.site = _HERE, 0
        if distance >= SITE_DISTANCE and cell.owner == NOBODY and ship.status == AFLOAT:
            halite = 0
            for v in range(-BLOCK, BLOCK + 1, BLOCK):
                row = survey.spots[game, around(ship.y + v, height)]
                for u in range(-BLOCK, BLOCK + 1, BLOCK):
                    halite += signed(row[around(ship.x + u, width)].block_halite) * (1 if u or v else 4)
            course.site = halite * min(distance, FULL_SITE_DISTANCE) // (12 * BLOCK**2 * FULL_SITE_DISTANCE)
            if course.site > fleet.best_site:
                fleet.best_site, fleet.builder = course.site, slot


@kernel
def _bid(survey: Survey, game: int, fix: Record, course: Record, slot: int, direction: int) -> int:
    """Homebound ships on their way come first, the heaviest of them first; then those on the poorest cell."""
    spot = survey.spots[game, np.uint8(fix.y), np.uint8(fix.x)]
    urgency = 2 + max(0, 2047 - signed(spot.halite))
    if course.homebound:
        urgency = _MOST_URGENT - 255 + signed(spot.load) if course.homeward >> direction & 1 else 1
    return urgency << _SLOT_BITS | _SLOTS - slot


@kernel
def _target(bids: Array, fix: Record, direction: int) -> tuple[int, int]:
    return around(fix.y + DY[direction], bids.shape[0]), around(fix.x + DX[direction], bids.shape[1])


@kernel
def _share_free_cells(sight: State, survey: Survey, traffic: Traffic, game: int, player: int) -> None:
    """A ship keeps its own cell, and each other cell goes to the highest bid from beside it."""
    bids, fixes, courses = traffic.bids[game], survey.fixes[game, player], traffic.courses[game, player]
    slots = sight.players[game, player].slots
    for slot in range(slots):
        fix = fixes[slot]
        if fix.afloat:
            bids[np.uint8(fix.y), np.uint8(fix.x)] = _STANDING
            if not fix.stuck:
                for direction in range(STAY):
                    target = _target(bids, fix, direction)
                    bids[target] = max(bids[target], _bid(survey, game, fix, courses[slot], slot, direction))
    for slot in range(slots):
        fix, course = fixes[slot], courses[slot]
        if fix.afloat:
            won = _HERE
            for direction in range(STAY):
                bid = bids[_target(bids, fix, direction)]
                won |= (bid > 0 and bid & _SLOTS == _SLOTS - slot) << direction
            # A light ship has no business on a structure.
            is_light = 4 * sight.ships[game, player, slot].cargo < sight.rules[game].max_cargo
            if is_light and not course.homebound and abs(course.dx) + abs(course.dy) == 1:
                won &= ~signed(course.homeward)
            course.cleared = won
    for slot in range(slots):
        fix = fixes[slot]
        bids[np.uint8(fix.y), np.uint8(fix.x)] = 0
        for direction in range(STAY):
            bids[_target(bids, fix, direction)] = 0


@kernel
def _give_way(sight: State, survey: Survey, traffic: Traffic, game: int, player: int) -> None:
    """Let blocked homebound ships follow or swap with the ship ahead, and see if the shipyard is clear."""
    fleet, home = traffic.fleets[game, player], sight.players[game, player]
    fixes, courses = survey.fixes[game, player], traffic.courses[game, player]
    piles_up = sight.rules[game].turn_limit - sight.games[game].turn <= fleet.recall + 1
    changed = True
    while changed:
        changed = False
        for slot in range(home.slots):
            fix, course = fixes[slot], courses[slot]
            if not course.homebound or course.cleared & course.homeward or fix.stuck or not fix.afloat:
                continue
            if piles_up and abs(course.dx) + abs(course.dy) == 1:
                course.cleared |= course.homeward
                changed = True
            else:
                changed |= _make_way(survey, traffic, game, player, slot)

    fleet.may_spawn = True
    spots = survey.spots[game]
    yard = spots[home.y, home.x]
    if yard.owner == player:
        course = courses[yard.slot]
        if course.cleared & ~_HERE and home.bank >= sight.rules[game].ship_cost:
            course.cleared &= ~_HERE
        fleet.may_spawn = not course.cleared & _HERE
    for direction in range(STAY):
        spot = spots[
            around(home.y - DY[direction], len(spots)), around(home.x - DX[direction], len(spots[0]))
        ]
        if spot.owner == player and courses[spot.slot].cleared >> direction & 1:
            fleet.may_spawn = False


@kernel
def _make_way(survey: Survey, traffic: Traffic, game: int, player: int, slot: int) -> bool:
    spots, fixes, courses = survey.spots[game], survey.fixes[game, player], traffic.courses[game, player]
    fix, course = fixes[slot], courses[slot]
    yields, poorest = NOBODY, 2 * signed(spots[fix.y, fix.x].halite) + 100
    for direction in range(STAY):
        spot = spots[_target(spots, fix, direction)]
        if not course.homeward >> direction & 1 or spot.owner != player or fixes[spot.slot].stuck:
            continue
        ahead = courses[spot.slot]
        if not ahead.cleared & _HERE:
            continue
        # A ship that is on its way, or has a way off a structure, gives up its cell.
        exits = ahead.cleared & (ahead.homeward if ahead.homeward else _HERE - 1)
        if exits and (ahead.homebound or not ahead.homeward):
            ahead.cleared &= ~_HERE
            course.cleared |= 1 << direction
            return True
        if not ahead.homebound and spot.halite < poorest:
            yields, poorest = direction, signed(spot.halite)
    if yields == NOBODY:
        return False
    ahead = courses[spots[_target(spots, fix, yields)].slot]
    ahead.cleared = ahead.cleared & ~_HERE | 1 << (yields ^ 1)
    course.cleared = course.cleared & ~_HERE | 1 << yields
    return True
