"""A fleet's default view: the cells near a unit, blocks further out, its five target cells, and gauges."""

from typing import NamedTuple

import numpy as np

from envs.core import grid
from envs.core.grid import DX, DY, EAST, NORTH, SOUTH, WEST
from envs.core.kernel import Array, Record, kernel
from envs.core.view import Layout, Symmetries
from envs.halite import orders, rules
from envs.halite.config import Config
from envs.halite.observe import survey as surveys
from envs.halite.observe import traffic as right_of_way
from envs.halite.observe.survey import BLOCK, Survey, around, inspires, own, rivals, signed, unsigned
from envs.halite.observe.traffic import Traffic, directions, nearest_structure
from envs.halite.orders import FIRST_SHIP, SHIPYARD, SPAWN
from envs.halite.state import CONSTRUCT, STAY, State

RADIUS = 4
CELLS = 2 * RADIUS * (RADIUS + 1) + 1
"""Within the radius, in reading order."""
BLOCKS = 5
TARGETS = STAY + 1
YES = 128

HALITE, WORTH, FRIENDS, RIVALS = range(0, 4 * CELLS, CELLS)
FAR = RIVALS + CELLS
FAR_HALITE, FAR_FRIENDS, FAR_RIVALS = range(FAR, FAR + 3 * BLOCKS**2, BLOCKS**2)
NEXT = FAR_RIVALS + BLOCKS**2
CLEARED, STUCK, BOOKED, VACATED, INSPIRED, THREAT, STAKE = range(NEXT, NEXT + 7 * TARGETS, TARGETS)
WAYS = STAKE + TARGETS
HOME, RIVAL_HOME, PROSPECT, FAR_PROSPECT = range(WAYS, WAYS + 4 * 4, 4)
GAUGES = FAR_PROSPECT + 4
(
    IS_SHIPYARD,
    CARGO,
    NEARLY_FULL,
    HOMEBOUND,
    DISTANCE,
    AT_HOME,
    SLACK,
    SITE,
    IS_BUILDER,
    CAN_PAY,
    TURNS_LEFT,
    LAST_TURNS,
    RICHNESS,
    HALITE_A_SHIP,
    BANK,
    LEAD,
    SHIPS,
    RIVAL_SHIPS,
    SHIPS_A_STRUCTURE,
    BEST_SITE,
    RIVAL_PLAYERS,
    SIZE,
) = range(GAUGES, GAUGES + 22)

TURNED_ACTIONS = np.column_stack([grid.turned_directions(), np.tile([STAY, CONSTRUCT, SPAWN], (8, 1))])

_DY, _DX = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1].reshape(2, -1)
_IS_NEAR = abs(_DX) + abs(_DY) <= RADIUS
_TARGET_DX, _TARGET_DY = (*DX, 0), (*DY, 0)

# Amounts are logarithms, so that a network compares them by subtraction: twice as much is 32 more.
_LEVELS = np.round(32 * np.log2(1 + np.arange(3960) / 16)).astype(np.uint8)
_TOLLS = np.round(32 * np.log2(1 + np.arange(2 * BLOCK * (BLOCKS // 2) + 1) / 6)).astype(np.uint8)


class Canvas(NamedTuple):
    spots: Array
    fixes: Array
    slots: Array
    courses: Array
    fleets: Array
    bids: Array
    gauges: Array
    """By player: the gauges that all its units share."""


def layout(config: Config) -> Layout:
    near = (np.cumsum(_IS_NEAR) - 1)[grid.turned_squares(2 * RADIUS + 1)[:, _IS_NEAR]]
    cells = np.hstack(
        [
            *(at + near for at in range(HALITE, FAR, CELLS)),
            *(at + grid.turned_squares(BLOCKS) for at in range(FAR, NEXT, BLOCKS**2)),
            *(at + TURNED_ACTIONS[:, :TARGETS] for at in range(NEXT, WAYS, TARGETS)),
            *(at + grid.turned_directions() for at in range(WAYS, GAUGES, 4)),
            np.tile(np.arange(GAUGES, SIZE), (8, 1)),
        ]
    )
    compass = np.array([at + way for at in (HOME, FAR_PROSPECT, PROSPECT) for way in (NORTH, WEST)])
    return Layout((SIZE,), scale=1 / 128, symmetries=Symmetries(cells, TURNED_ACTIONS, compass))


def new_canvas(config: Config, games: int) -> Canvas:
    gauges = np.zeros((games, config.players, SIZE - TURNS_LEFT), np.uint8)
    return Canvas(*surveys.new_survey(config, games), *right_of_way.new_traffic(config, games), gauges)


@kernel
def level(amount: int) -> int:
    return signed(_LEVELS[unsigned(min(amount, len(_LEVELS) - 1))])


@kernel
def _byte(value: int) -> int:
    return max(0, min(value, 255))


@kernel
def _survey(canvas: Canvas) -> Survey:
    return Survey(canvas.spots, canvas.fixes, canvas.slots)


@kernel
def refresh(sight: State, canvas: Canvas, game: int, new_game: bool) -> None:
    survey, traffic = _survey(canvas), Traffic(canvas.courses, canvas.fleets, canvas.bids)
    if new_game:
        surveys.begin(sight, survey, game)
    else:
        surveys.follow(sight, survey, game)
    for player in range(sight.players.shape[1]):
        right_of_way.plan(sight, survey, traffic, game, player)
        _gauge_fleet(sight, canvas.fleets[game, player], game, player, canvas.gauges[game, player])


@kernel
def _gauge_fleet(sight: State, fleet: Record, game: int, player: int, gauges: Array) -> None:
    limits, status, me = sight.rules[game], sight.games[game], sight.players[game, player]
    others, turns_left = sight.players.shape[1] - 1, limits.turn_limit - status.turn
    best_rival = 0 if others else me.bank
    for other in range(others + 1):
        best_rival = best_rival if other == player else max(best_rival, sight.players[game, other].bank)
    gauges[TURNS_LEFT - TURNS_LEFT] = _byte(turns_left // 2)
    gauges[LAST_TURNS - TURNS_LEFT] = _byte((50 - turns_left) * 5)
    gauges[RICHNESS - TURNS_LEFT] = level(status.halite // (limits.width * limits.height))
    gauges[HALITE_A_SHIP - TURNS_LEFT] = level(status.halite // (16 * (status.ships + 1)))
    gauges[LEAD - TURNS_LEFT] = _byte(128 + (me.bank - best_rival) // 128)
    gauges[SHIPS - TURNS_LEFT] = _byte(3 * me.ships)
    gauges[RIVAL_SHIPS - TURNS_LEFT] = _byte(3 * (status.ships - me.ships) // max(others, 1))
    gauges[SHIPS_A_STRUCTURE - TURNS_LEFT] = _byte(8 * me.ships // fleet.structures)
    gauges[BEST_SITE - TURNS_LEFT] = _byte(fleet.best_site)
    gauges[RIVAL_PLAYERS - TURNS_LEFT] = 64 * others


@kernel
def observe(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    limits, home, fleet = sight.rules[game], sight.players[game, player], canvas.fleets[game, player]
    for index in range(NEXT, TURNS_LEFT):
        out[index] = 0
    for index in range(SIZE - TURNS_LEFT):
        out[TURNS_LEFT + index] = canvas.gauges[game, player, index]
    bank = orders.spare_bank(sight, game, player)
    out[BANK] = level(max(bank, 0) // 32)

    if slot == SHIPYARD:
        x, y, cargo, distance, cleared = home.x, home.y, 0, 0, fleet.may_spawn << STAY
        out[IS_SHIPYARD], out[CAN_PAY] = YES, YES * (bank >= limits.ship_cost)
    else:
        ship, course = (
            sight.ships[game, player, slot - FIRST_SHIP],
            canvas.courses[game, player, slot - FIRST_SHIP],
        )
        x, y, cargo, cleared = ship.x, ship.y, ship.cargo, signed(course.cleared)
        distance = abs(course.dx) + abs(course.dy)
        _write_way(limits, course.dx, course.dy, out, HOME)
        out[HOMEBOUND], out[SITE] = YES * course.homebound, _byte(signed(course.site))
        out[IS_BUILDER] = YES * (fleet.builder == slot - FIRST_SHIP)
        out[CAN_PAY] = YES * (bank >= rules.dropoff_price(sight, game, ship))
    share = int(np.float32(cargo) * 250 / np.float32(limits.max_cargo))
    out[CARGO], out[NEARLY_FULL] = share, max(0, share - 200) * 5
    out[DISTANCE], out[AT_HOME] = _byte(10 * distance), YES * (distance == 0)
    out[SLACK] = _byte(16 * (12 + fleet.recall + distance + sight.games[game].turn - limits.turn_limit))
    dx, dy = nearest_structure(sight, game, player, x, y, False)
    _write_way(limits, dx, dy, out, RIVAL_HOME)

    _write_near(limits, canvas.spots[game], player, x, y, out)
    _write_far(canvas.spots[game], player, x, y, out)
    _write_targets(sight, canvas, game, player, slot, x, y, cargo, out)
    for target in range(TARGETS):
        out[CLEARED + target] = YES * (cleared >> target & 1)


@kernel
def _write_way(limits: Record, dx: int, dy: int, out: Array, at: int) -> None:
    ways = directions(dx, dy, limits.width, limits.height)
    for way in range(STAY):
        out[at + way] = min(64 + 12 * abs(dx if DX[way] else dy), 255) * (ways >> way & 1)


@kernel
def _write_near(limits: Record, spots: Array, player: int, x: int, y: int, out: Array) -> None:
    """A cell's worth counts inspiration, and is 0 under another ship. A prospect is the best one way."""
    height, width = spots.shape
    bonus = int(16 + 16 * limits.inspired_bonus)
    index = north = south = east = west = 0
    for dy in range(-RADIUS, RADIUS + 1):
        row = spots[around(y + dy, height)]
        for dx in range(abs(dy) - RADIUS, RADIUS - abs(dy) + 1):
            spot = row[around(x + dx, width)]
            halite, load = signed(spot.halite), signed(spot.load)
            worth = level(halite * bonus >> 4 if inspires(limits, spot, player) else halite)
            worth = 0 if load and (dx or dy) else worth
            friend = load if spot.owner == player else 0
            out[HALITE + index], out[WORTH + index] = level(halite), worth
            out[FRIENDS + index], out[RIVALS + index] = friend, load - friend
            worth -= signed(_TOLLS[abs(dx) + abs(dy)])
            north, south = max(north, worth if dy < 0 else 0), max(south, worth if dy > 0 else 0)
            east, west = max(east, worth if dx > 0 else 0), max(west, worth if dx < 0 else 0)
            index += 1
    out[PROSPECT + NORTH], out[PROSPECT + SOUTH] = north, south
    out[PROSPECT + EAST], out[PROSPECT + WEST] = east, west


@kernel
def _write_far(spots: Array, player: int, x: int, y: int, out: Array) -> None:
    height, width = spots.shape
    index = north = south = east = west = 0
    for dy in range(-BLOCK * (BLOCKS // 2), BLOCK * (BLOCKS // 2) + 1, BLOCK):
        row = spots[around(y + dy, height)]
        for dx in range(-BLOCK * (BLOCKS // 2), BLOCK * (BLOCKS // 2) + 1, BLOCK):
            spot = row[around(x + dx, width)]
            worth = level(signed(np.uint32(spot.block_halite) // np.uint32(BLOCK**2)))
            out[FAR_HALITE + index] = worth
            out[FAR_FRIENDS + index] = min(32 * own(spot.block_ships, player), 255)
            out[FAR_RIVALS + index] = min(32 * rivals(spot.block_ships, player), 255)
            worth -= signed(_TOLLS[abs(dx) + abs(dy)])
            north, south = max(north, worth if dy < 0 else 0), max(south, worth if dy > 0 else 0)
            east, west = max(east, worth if dx > 0 else 0), max(west, worth if dx < 0 else 0)
            index += 1
    out[FAR_PROSPECT + NORTH], out[FAR_PROSPECT + SOUTH] = north, south
    out[FAR_PROSPECT + EAST], out[FAR_PROSPECT + WEST] = east, west


@kernel
def _write_targets(
    sight: State, canvas: Canvas, game: int, player: int, slot: int, x: int, y: int, cargo: int, out: Array
) -> None:
    limits, spots, home = sight.rules[game], canvas.spots[game], sight.players[game, player]
    height, width = spots.shape
    load, company = surveys.load(limits, cargo), spots[y, x].block_ships
    for target in range(TARGETS):
        u, v = around(x + _TARGET_DX[target], width), around(y + _TARGET_DY[target], height)
        spot = spots[v, u]
        out[INSPIRED + target] = YES * inspires(limits, spot, player)
        if spot.load:
            out[STUCK + target] = YES * canvas.fixes[game, spot.owner, spot.slot].stuck
        if home.spawns and u == home.x and v == home.y:
            out[BOOKED + target] = YES
        if rivals(company, player):
            threat = surveys.lightest_threat(_survey(canvas), game, player, signed(u), signed(v))
            if threat:
                out[THREAT + target], out[STAKE + target] = YES, _byte(2 * (load - threat))
    if own(company, player) > (slot != SHIPYARD):
        _write_orders(sight, spots, game, player, slot, x, y, out)


@kernel
def _write_orders(
    sight: State, spots: Array, game: int, player: int, slot: int, x: int, y: int, out: Array
) -> None:
    """Mark the target cells that friends have been ordered to enter or to leave."""
    height, width = spots.shape
    for dy in range(-2, 3):
        for dx in range(abs(dy) - 2, 3 - abs(dy)):
            spot = spots[around(y + dy, height), around(x + dx, width)]
            if spot.owner != player or spot.slot == slot - FIRST_SHIP:
                continue
            ship = sight.ships[game, player, spot.slot]
            if ship.order == STAY or (ship.order != CONSTRUCT and not orders.can_move(sight, game, ship)):
                continue
            for target in range(TARGETS):
                u, v = _TARGET_DX[target] - dx, _TARGET_DY[target] - dy
                if u == 0 and v == 0:
                    out[VACATED + target] = YES
                elif ship.order < STAY and u == DX[ship.order] and v == DY[ship.order]:
                    out[BOOKED + target] = YES
