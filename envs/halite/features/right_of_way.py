"""Right of way: a convention that lets the ships of a fleet decide alone and still never collide.

A ship's targets are its own cell and the four beside it. Every ship is cleared for at least one of them, and
no cell is cleared for two ships of one fleet. The exception is a structure in the last turns, where a crash
loses nothing. This is only advice, which the rules do not enforce. `plan` computes it.
"""

from typing import NamedTuple

import numpy as np

from envs.core.grid import DX, DY, EAST, NORTH, SOUTH, WEST, offset
from envs.core.kernel import Array, Record, kernel, record
from envs.core.kernel.indices import around, signed
from envs.halite.config import Config
from envs.halite.features.encoding import EMPTY_LOAD, FULL_LOAD
from envs.halite.features.summaries import BLOCK, MAX_PLAYERS, RICHEST, MapSummary, most_slots
from envs.halite.state import FIRST_SHIP, NOBODY, SHIPYARD, STAY, State

SITE_DISTANCE, FULL_SITE_DISTANCE = 7, 14
"""A site for a dropoff counts from the first distance to an own structure, and fully from the second."""
NOT_CLEARED = "that cell is kept free for another own ship"
"""What the viewer says of a target that a unit is not cleared for."""

# A set of targets has one bit for each of the first five actions.
_HERE = 1 << STAY
_MOVES = _HERE - 1
# A bid for a cell is an urgency, followed by bits that make the lower slot win a tie.
_SLOT_BITS = 13
_SLOTS = (1 << _SLOT_BITS) - 1
_MOST_URGENT = 4095
_STANDING = _MOST_URGENT + 1 << _SLOT_BITS

_FAR_AWAY = 127
_LIGHT = EMPTY_LOAD + (FULL_LOAD - EMPTY_LOAD) // 4
_SWAP_MARGIN = 100  # a ship will not swap if its cell holds twice the other's halite, plus this

COURSE = record(
    bid=np.int32,  # the unit's bid for a cell that leads home
    other_bid=np.int32,  # its bid for any other cell
    site=np.uint16,  # the worth of a dropoff here: the mean halite around, less near own structures
    dx=np.int8,  # the offset to the nearest own structure
    dy=np.int8,
    distance=np.int8,  # the steps to that structure
    rival_dx=np.int8,  # the offset to the nearest structure of a rival, or (0, 0) if there is none
    rival_dy=np.int8,
    rival_distance=np.int8,  # the steps to that structure
    homeward=np.uint8,  # the set of targets that lead to the nearest own structure
    cleared=np.uint8,  # the set of targets that the unit is cleared for
    homebound=np.bool_,  # whether the ship is taken to be going home
)
FLEET = record(
    structures=np.int32,  # the number of the player's structures
    recall=np.int32,  # ships head home when they have no more turns than this to spare
    best_site=np.int32,  # the best `site` of the player's ships
    builder=np.int32,  # the index in `State.ships` of the ship on that site, or `NOBODY`
)


class Traffic(NamedTuple):
    """The right of way in a batch of games."""

    courses: Array
    """`COURSE` records of shape (games, players, units), by the unit's slot. A shipyard is cleared to stay,
    which means that it can spawn safely, if no ship is cleared for its cell."""
    fleets: Array
    """`FLEET` records of shape (games, players)."""
    bids: Array
    """int32 of shape (games, height, width): scratch for the highest bid for each cell."""


def new_traffic(config: Config, games: int) -> Traffic:
    return Traffic(
        np.zeros((games, config.players, FIRST_SHIP + most_slots(config)), COURSE),
        np.zeros((games, config.players), FLEET),
        np.zeros((games, config.height, config.width), np.int32),
    )


@kernel
def directions(dx: int, dy: int, width: int, height: int) -> int:
    """Return a bit for each direction that shortens an offset. At half the map's side, both ways do."""
    north, west = (dy < 0) | (2 * dy == height), (dx < 0) | (2 * dx == width)
    return north << NORTH | (dy > 0) << SOUTH | (dx > 0) << EAST | west << WEST


@kernel
def plan(sight: State, summary: MapSummary, traffic: Traffic, game: int, player: int) -> None:
    """Fill in one player's `fleets` and `courses`. The summary must be up to date."""
    _find_structures(sight, traffic, game, player)
    _set_courses(sight, summary, traffic, game, player)
    _share_free_cells(sight, summary, traffic, game, player)
    _give_way(sight, summary, traffic, game, player)
    _clear_shipyard(sight, summary, traffic, game, player)


@kernel
def _find_structures(sight: State, traffic: Traffic, game: int, player: int) -> None:
    """Find the nearest own and rival structure for each unit."""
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
            position = sight.dropoffs[game, index - MAX_PLAYERS]
            x, y = signed(position.x), signed(position.y)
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
    """Keep a structure if it is the nearest so far. This selects, since a branch is hard to predict."""
    distance = abs(dx) + abs(dy)
    new = np.int8(dx), np.int8(dy), np.int8(distance)
    if is_own:
        old = course.dx, course.dy, course.distance
        course.dx, course.dy, course.distance = new if distance < course.distance else old
    else:
        old = course.rival_dx, course.rival_dy, course.rival_distance
        is_nearer = distance < course.rival_distance
        course.rival_dx, course.rival_dy, course.rival_distance = new if is_nearer else old


@kernel
def _set_courses(sight: State, summary: MapSummary, traffic: Traffic, game: int, player: int) -> None:
    """Decide which ships are homebound, what they bid, and which has the best site for a dropoff."""
    rules, status, fleet = sight.rules[game], sight.games[game], traffic.fleets[game, player]
    cells, courses = summary.cells[game], traffic.courses[game, player, FIRST_SHIP:]
    height, width = cells.shape
    fleet.recall = 2 + sight.players[game, player].ships // (4 + 2 * fleet.structures)
    mean, reach = status.halite // (width * height), rules.turn_limit - status.turn - fleet.recall
    best_site, builder = 0, NOBODY

    for slot in range(sight.players[game, player].slots):
        ship, course = summary.ships[game, player, slot], courses[slot]
        cargo = sight.ships[game, player, slot].cargo
        distance, halite = signed(course.distance), signed(cells[ship.y, ship.x].halite)
        is_laden = 20 * cargo >= min(13 + distance, 18) * rules.max_cargo
        is_done = min(halite, rules.extract_ratio * (rules.max_cargo - cargo)) <= mean
        homebound = (is_laden & is_done) | ((reach <= distance) & (cargo > 0))
        course.homebound, course.homeward = homebound, directions(course.dx, course.dy, width, height)
        # Homebound ships bid highest, the heaviest first. Then come the ships that stand on the least halite.
        urgency = 2 + RICHEST - halite
        homeward_urgency = _MOST_URGENT - 255 + signed(ship.load) if homebound else urgency
        course.bid = homeward_urgency << _SLOT_BITS | _SLOTS - slot
        course.other_bid = (1 if homebound else urgency) << _SLOT_BITS | _SLOTS - slot
        course.cleared, course.site = _HERE, 0
        if distance >= SITE_DISTANCE and course.rival_distance and ship.load:
            site = _site(cells, signed(ship.x), signed(ship.y), distance)
            course.site = site
            if site > best_site:
                best_site, builder = site, slot
    fleet.best_site, fleet.builder = best_site, builder


@kernel
def _site(cells: Array, x: int, y: int, distance: int) -> int:
    """Rate a site by the mean halite of the nine blocks around it. The middle one counts four times."""
    height, width = cells.shape
    halite = 0
    for dy in range(-BLOCK, BLOCK + 1, BLOCK):
        for dx in range(-BLOCK, BLOCK + 1, BLOCK):
            weight = 1 if dx or dy else 4
            halite += weight * signed(cells[around(y + dy, height), around(x + dx, width)].block_halite)
    return halite * min(distance, FULL_SITE_DISTANCE) // (12 * BLOCK**2 * FULL_SITE_DISTANCE)


@kernel
def _target(board: Array, x: int, y: int, direction: int) -> tuple[int, int]:
    """Return the row and column beside a cell."""
    height, width = board.shape
    return around(signed(y) + DY[direction], height), around(signed(x) + DX[direction], width)


@kernel
def _share_free_cells(sight: State, summary: MapSummary, traffic: Traffic, game: int, player: int) -> None:
    """A ship keeps its own cell, and each other cell goes to the highest bid from beside it."""
    ships, courses = summary.ships[game, player], traffic.courses[game, player, FIRST_SHIP:]
    bids, slots = traffic.bids[game], sight.players[game, player].slots
    bids[:] = 0
    for slot in range(slots):
        ship, course = ships[slot], courses[slot]
        if ship.load:
            x, y, homeward, is_free = ship.x, ship.y, signed(course.homeward), not ship.stuck
            bid, other_bid = course.bid * is_free, course.other_bid * is_free
            bids[y, x] = _STANDING
            for direction in range(STAY):
                target = _target(bids, x, y, direction)
                bids[target] = max(bids[target], bid if homeward >> direction & 1 else other_bid)
    for slot in range(slots):
        ship, course = ships[slot], courses[slot]
        won = _HERE
        for direction in range(STAY):
            won |= (bids[_target(bids, ship.x, ship.y, direction)] & _SLOTS == _SLOTS - slot) << direction
        # A nearly empty ship stays off its own structures, so as not to block them.
        keeps_off = (ship.load < _LIGHT) & (course.distance == 1) & (not course.homebound)
        course.cleared = won & ~(signed(course.homeward) * keeps_off)


@kernel
def _give_way(sight: State, summary: MapSummary, traffic: Traffic, game: int, player: int) -> None:
    """Let each blocked homebound ship follow the ship ahead, swap with it, or crash at home at the end."""
    ships, courses = summary.ships[game, player], traffic.courses[game, player, FIRST_SHIP:]
    turns_left = sight.rules[game].turn_limit - sight.games[game].turn
    piles_up = turns_left <= traffic.fleets[game, player].recall + 1
    changed = True
    while changed:
        changed = False
        for slot in range(sight.players[game, player].slots):
            ship, course = ships[slot], courses[slot]
            is_blocked = course.homebound & (course.cleared & course.homeward == 0)
            if not is_blocked or ship.stuck or not ship.load:
                continue
            if piles_up and course.distance == 1:
                course.cleared |= course.homeward
                changed = True
            else:
                changed |= _make_way(summary.cells[game], courses, player, ship, course)


@kernel
def _make_way(cells: Array, courses: Array, player: int, ship: Record, course: Record) -> bool:
    """Clear a blocked ship for the cell of an own ship ahead, and return whether that succeeded."""
    yields, poorest = NOBODY, 2 * signed(cells[ship.y, ship.x].halite) + _SWAP_MARGIN
    for direction in range(STAY):
        cell = cells[_target(cells, ship.x, ship.y, direction)]
        if not course.homeward >> direction & 1 or cell.owner != player or cell.stuck:
            continue
        ahead = courses[cell.slot]
        if not ahead.cleared & _HERE:
            continue
        # A ship that is on its way, or has a way off a structure, gives up its cell.
        exits = ahead.cleared & (signed(ahead.homeward) if ahead.distance else _MOVES)
        if exits and (ahead.homebound or not ahead.distance):
            ahead.cleared &= _MOVES
            course.cleared |= 1 << direction
            return True
        if not ahead.homebound and cell.halite < poorest:
            yields, poorest = direction, signed(cell.halite)
    if yields == NOBODY:
        return False
    ahead = courses[cells[_target(cells, ship.x, ship.y, yields)].slot]
    ahead.cleared = ahead.cleared & _MOVES | 1 << (yields ^ 1)
    course.cleared = course.cleared & _MOVES | 1 << yields
    return True


@kernel
def _clear_shipyard(sight: State, summary: MapSummary, traffic: Traffic, game: int, player: int) -> None:
    """Clear the shipyard if no ship needs its cell. A ship there leaves if the bank could buy another."""
    home, cells, courses = sight.players[game, player], summary.cells[game], traffic.courses[game, player]
    is_clear, yard = True, cells[home.y, home.x]
    if yard.owner == player:
        course = courses[FIRST_SHIP + yard.slot]
        if course.cleared & _MOVES and home.bank >= sight.rules[game].ship_cost:
            course.cleared &= _MOVES
        is_clear = not course.cleared & _HERE
    for direction in range(STAY):
        cell = cells[_target(cells, home.x, home.y, direction)]
        if cell.owner == player and courses[FIRST_SHIP + cell.slot].cleared >> (direction ^ 1) & 1:
            is_clear = False
    courses[SHIPYARD].cleared = _HERE * is_clear
