"""A fleet's default view: the cells near a unit, blocks further out, its five target cells, and gauges."""

from typing import NamedTuple

import numpy as np

from envs.core import grid
from envs.core.errors import InputError
from envs.core.grid import DX, DY, NORTH, WEST
from envs.core.kernel import Array, Record, kernel, simd
from envs.core.kernel.arrays import copy_items
from envs.core.kernel.indices import around, signed, unsigned
from envs.core.stored import stored_as
from envs.core.view import Layout, Symmetries, in_a_row
from envs.halite.config import Config
from envs.halite.features import right_of_way as right_of_way
from envs.halite.features import surroundings as surveys
from envs.halite.features.right_of_way import Traffic, directions
from envs.halite.features.surroundings import BLOCK, MAX_PLAYERS, Survey, own, rivals
from envs.halite.rules import inspiration, orders, turn
from envs.halite.state import CONSTRUCT, FIRST_SHIP, SHIPYARD, SPAWN, STAY, WORD, State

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

_SHORTEST_SIDE = BLOCKS // 2 * BLOCK  # offsets wrap round the map once at most

_DY, _DX = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1].reshape(2, -1)
_IS_NEAR = abs(_DX) + abs(_DY) <= RADIUS
_TARGET_DX, _TARGET_DY = (*DX, 0), (*DY, 0)

# Amounts are logarithms, so that a network compares them by subtraction: twice as much is 32 more.
_LEVELS = np.round(32 * np.log2(1 + np.arange(3960) / 16)).astype(np.uint8)

# The canvas's planes of bytes are padded by RADIUS at both sides, and a row's lanes fit behind any cell.
_PLAIN, _INSPIRED, _LOADS, _OWN_LOADS = range(4)
_PADDING = RADIUS + simd.COUNT


def _tolls(dx: Array, dy: Array) -> Array:
    """By direction: what the way to each offset takes from its level; everything, if it lies another way."""
    toll = np.round(32 * np.log2(1 + (abs(dx) + abs(dy)) / 6))
    tolls = np.where([dx * DX[way] + dy * DY[way] > 0 for way in range(STAY)], toll, 255)
    return np.pad(tolls, [(0, 0), (0, -len(dx) % simd.COUNT)], constant_values=255).astype(np.uint8)


_NEAR_TOLLS = _tolls(_DX[_IS_NEAR], _DY[_IS_NEAR])
_FAR_TOLLS = _tolls(*BLOCK * (np.indices((BLOCKS, BLOCKS)).reshape(2, -1)[::-1] - BLOCKS // 2))


@stored_as("spots threats fixes slots courses fleets bids planes blanks")
class Canvas(NamedTuple):
    """A `Survey`, a `Traffic`, and this view's own arrays."""

    spots: Array
    threats: Array
    fixes: Array
    slots: Array
    courses: Array
    fleets: Array
    bids: Array
    planes: Array
    """By plane, y and x: each cell's level, the same when inspired, ships' loads, and each player's."""
    blanks: Array
    """By player: an observation with only the gauges that all its units share."""


def layout(config: Config) -> Layout:
    sides = config.width, config.height
    if min(sides) < _SHORTEST_SIDE or max(sides) > WORD or config.players > MAX_PLAYERS:
        raise InputError(
            f"the compact view takes sides of {_SHORTEST_SIDE} to {WORD} and up to {MAX_PLAYERS} players, "
            f"not {config.width}x{config.height} with {config.players}"
        )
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
    advice = {target: CLEARED + target for target in range(TARGETS)} | {SPAWN: CLEARED + STAY}
    symmetries = Symmetries(cells, TURNED_ACTIONS, compass)
    return Layout((SIZE,), 1 / 128, symmetries=symmetries, advice=advice, parts=_parts())


def _parts() -> dict[str, Array]:
    names = {
        (CELLS,): "halite, worth, friends, rivals",
        (BLOCKS, BLOCKS): "far halite, far friends, far rivals",
        (TARGETS,): "cleared, stuck, booked, vacated, inspired, threat, stake",
        (4,): "home, rival home, prospect, far prospect",
        (): "is shipyard, cargo, nearly full, homebound, distance, at home, slack, site, is builder, "
        "can pay, turns left, last turns, richness, halite a ship, bank, lead, ships, rival ships, "
        "ships a structure, best site, rival players",
    }
    parts = in_a_row({name: shape for shape, listed in names.items() for name in listed.split(", ")})
    diamond = np.where(_IS_NEAR, np.cumsum(_IS_NEAR) - 1, -1).reshape(2 * RADIUS + 1, -1)
    return {name: np.append(at, -1)[diamond] if at.shape == (CELLS,) else at for name, at in parts.items()}


def new_canvas(config: Config, games: int) -> Canvas:
    return Canvas(
        *surveys.new_survey(config, games),
        *right_of_way.new_traffic(config, games),
        np.zeros((games, _OWN_LOADS + config.players, config.height, config.width + _PADDING), np.uint8),
        np.zeros((games, config.players, SIZE), np.uint8),
    )


@kernel
def level(amount: int) -> int:
    return signed(_LEVELS[unsigned(min(amount, len(_LEVELS) - 1))])


@kernel
def _byte(value: int) -> int:
    return max(0, min(value, 255))


@kernel
def refresh(sight: State, canvas: Canvas, game: int, new_game: bool) -> None:
    survey = Survey(canvas.spots, canvas.threats, canvas.fixes, canvas.slots)
    traffic, planes = Traffic(canvas.courses, canvas.fleets, canvas.bids), canvas.planes[game]
    _, height, width = sight.cells.shape
    bonus = int(16 + 16 * sight.rules[game].inspired_bonus)
    if new_game:
        surveys.begin(sight, survey, game)
    else:
        surveys.follow(sight, survey, game)
    for index in range(width * height if new_game else sight.games[game].touched):
        if new_game:
            y, x = divmod(index, width)
        else:
            y, x = signed(sight.touched[game, index].y), signed(sight.touched[game, index].x)
        halite = signed(canvas.spots[game, unsigned(y), unsigned(x)].halite)
        _paint(planes, _PLAIN, x, y, level(halite))
        _paint(planes, _INSPIRED, x, y, level(halite * bonus >> 4))
    planes[_LOADS:] = 0
    for player in range(sight.players.shape[1]):
        for slot in range(canvas.slots[game, player]):
            fix = canvas.fixes[game, player, slot]
            if fix.load:
                _paint(planes, _LOADS, signed(fix.x), signed(fix.y), signed(fix.load))
                _paint(planes, _OWN_LOADS + player, signed(fix.x), signed(fix.y), signed(fix.load))
        right_of_way.plan(sight, survey, traffic, game, player)
        _gauge_fleet(sight, canvas.fleets[game, player], game, player, canvas.blanks[game, player])


@kernel
def _paint(planes: Array, plane: int, x: int, y: int, code: int) -> None:
    row, width = planes[unsigned(plane), unsigned(y)], planes.shape[2] - _PADDING
    copy = x + (width if x < RADIUS else 0) - (width if x >= width - RADIUS else 0)
    row[unsigned(RADIUS + x)] = row[unsigned(RADIUS + copy)] = code


@kernel
def _gauge_fleet(sight: State, fleet: Record, game: int, player: int, gauges: Array) -> None:
    limits, status, me = sight.rules[game], sight.games[game], sight.players[game, player]
    others, turns_left = sight.players.shape[1] - 1, limits.turn_limit - status.turn
    best_rival = 0 if others else me.bank
    for other in range(others + 1):
        best_rival = best_rival if other == player else max(best_rival, sight.players[game, other].bank)
    gauges[TURNS_LEFT] = _byte(turns_left // 2)
    gauges[LAST_TURNS] = _byte((50 - turns_left) * 5)
    gauges[RICHNESS] = level(status.halite // (limits.width * limits.height))
    gauges[HALITE_A_SHIP] = level(status.halite // (16 * (status.ships + 1)))
    gauges[BANK] = level(me.bank // 32)
    gauges[LEAD] = _byte(128 + (me.bank - best_rival) // 128)
    gauges[SHIPS] = _byte(3 * me.ships)
    gauges[RIVAL_SHIPS] = _byte(3 * (status.ships - me.ships) // max(others, 1))
    gauges[SHIPS_A_STRUCTURE] = _byte(8 * me.ships // fleet.structures)
    gauges[BEST_SITE] = _byte(fleet.best_site)
    gauges[RIVAL_PLAYERS] = 64 * others


@kernel
def observe(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    home = sight.players[game, player]
    x, y, cargo, price = signed(home.x), signed(home.y), 0, signed(sight.rules[game].ship_cost)
    if slot != SHIPYARD:
        ship = sight.ships[game, player, slot - FIRST_SHIP]
        x, y, cargo, price = (
            signed(ship.x),
            signed(ship.y),
            ship.cargo,
            turn.dropoff_price(sight, game, ship),
        )
    # Vector overshoot, so the parts are written in their order.
    _write_near(sight, canvas.planes[game], game, player, x, y, out)
    _write_far(canvas.spots[game], player, x, y, out)
    copy_items(out, NEXT, canvas.blanks[game, player], NEXT, SIZE - NEXT)
    _write_targets(sight, canvas, game, player, slot, x, y, cargo, out)
    _write_course(sight, canvas, game, player, slot, cargo, out)
    _write_prospects(out, WORTH, _NEAR_TOLLS, PROSPECT)
    _write_prospects(out, FAR_HALITE, _FAR_TOLLS, FAR_PROSPECT)
    bank = home.bank
    if home.has_ordered:
        bank = orders.spare_bank(sight, game, player)
        out[BANK] = level(bank // 32)
        _write_orders(sight, canvas.spots[game], game, player, slot, x, y, out)
    out[CAN_PAY] = YES * (bank >= price)


@kernel
def _write_near(sight: State, planes: Array, game: int, player: int, x: int, y: int, out: Array) -> None:
    """A cell's worth counts inspiration, and is 0 under another ship."""
    _, height, stride = planes.shape
    width, area = stride - _PADDING, height * stride
    own_loads = (_OWN_LOADS + player) * area
    for dy in range(-RADIUS, RADIUS + 1):
        at, source = _near_row(x, y, dy, height, stride)
        simd.store(out, HALITE + at, simd.load(planes, source))
    for dy in range(-RADIUS, RADIUS + 1):
        at, source = _near_row(x, y, dy, height, stride)
        bits = inspiration.inspiring(sight, game, player, signed(around(y + dy, height)), 0)
        first = around(x + abs(dy) - RADIUS, width)
        bits = bits >> first | bits << unsigned(1) << unsigned(width - 1 - signed(first))
        worth = simd.choose(bits, simd.load(planes, _INSPIRED * area + source), simd.load(planes, source))
        simd.store(
            out, WORTH + at, simd.subtract(worth, _four_times(simd.load(planes, _LOADS * area + source)))
        )
    for dy in range(-RADIUS, RADIUS + 1):
        at, source = _near_row(x, y, dy, height, stride)
        simd.store(out, FRIENDS + at, simd.load(planes, own_loads + source))
    for dy in range(-RADIUS, RADIUS + 1):
        at, source = _near_row(x, y, dy, height, stride)
        loads = simd.load(planes, _LOADS * area + source)
        simd.store(out, RIVALS + at, simd.subtract(loads, simd.load(planes, own_loads + source)))
    plane = _INSPIRED if inspiration.inspires(sight, game, player, x, y) else _PLAIN
    out[WORTH + CELLS // 2] = planes[plane, unsigned(y), unsigned(RADIUS + x)]


@kernel
def _near_row(x: int, y: int, dy: int, height: int, stride: int) -> tuple[int, int]:
    """Where a row of the near cells begins among them, and in a plane."""
    at = (RADIUS + dy) ** 2 if dy <= 0 else CELLS - (RADIUS + 1 - dy) ** 2
    return at, signed(around(y + dy, height)) * stride + x + abs(dy)


@kernel
def _four_times(values: simd.Vector) -> simd.Vector:
    twice = simd.add(values, values)
    return simd.add(twice, twice)


@kernel
def _write_far(spots: Array, player: int, x: int, y: int, out: Array) -> None:
    height, width = spots.shape
    for row in range(BLOCKS):
        line = spots[around(y + BLOCK * (row - BLOCKS // 2), height)]
        for column in range(BLOCKS):
            spot, at = line[around(x + BLOCK * (column - BLOCKS // 2), width)], row * BLOCKS + column
            halite, ships = np.uint32(spot.block_halite), 8 * signed(spot.block_ships)
            out[FAR_HALITE + at] = _LEVELS[halite // np.uint32(BLOCK**2)]
            out[FAR_FRIENDS + at], out[FAR_RIVALS + at] = own(ships, player), rivals(ships, player)
    for at in range(FAR_FRIENDS, NEXT, simd.COUNT):
        simd.store(out, at, _four_times(simd.load(out, at)))


@kernel
def _write_prospects(out: Array, levels: int, tolls: Array, at: int) -> None:
    """A prospect is the best level that lies one way, less the toll for its distance."""
    for way in range(STAY):
        best = simd.zeros()
        for first in range(0, tolls.shape[1], simd.COUNT):
            net = simd.subtract(
                simd.load(out, levels + first), simd.load(tolls, way * tolls.shape[1] + first)
            )
            best = simd.maximum(best, net)
        out[at + way] = simd.largest(best)


@kernel
def _write_targets(
    sight: State, canvas: Canvas, game: int, player: int, slot: int, x: int, y: int, cargo: int, out: Array
) -> None:
    _, height, width = sight.cells.shape
    load, cleared = surveys.load(sight.rules[game], cargo), signed(canvas.courses[game, player, slot].cleared)
    for target in range(TARGETS):
        u, v = around(x + _TARGET_DX[target], width), around(y + _TARGET_DY[target], height)
        threat = signed(canvas.threats[game, player, v, u])
        out[CLEARED + target] = YES * (cleared >> target & 1)
        out[STUCK + target] = YES * canvas.spots[game, v, u].stuck
        out[INSPIRED + target] = YES * inspiration.inspires(sight, game, player, signed(u), signed(v))
        out[THREAT + target], out[STAKE + target] = YES * (threat > 0), _byte(2 * (load + threat - 255))


@kernel
def _write_course(
    sight: State, canvas: Canvas, game: int, player: int, slot: int, cargo: int, out: Array
) -> None:
    limits, fleet, course = sight.rules[game], canvas.fleets[game, player], canvas.courses[game, player, slot]
    distance, share = signed(course.distance), int(cargo * 250 / limits.max_cargo)
    _write_way(sight, signed(course.dx), signed(course.dy), out, HOME)
    _write_way(sight, signed(course.rival_dx), signed(course.rival_dy), out, RIVAL_HOME)
    out[IS_SHIPYARD], out[CARGO], out[NEARLY_FULL] = YES * (slot == SHIPYARD), share, max(0, share - 200) * 5
    out[HOMEBOUND], out[DISTANCE], out[AT_HOME] = (
        YES * course.homebound,
        _byte(10 * distance),
        YES * (distance == 0),
    )
    out[SLACK] = _byte(16 * (12 + fleet.recall + distance + sight.games[game].turn - limits.turn_limit))
    out[SITE] = _byte(signed(course.site))
    out[IS_BUILDER] = YES * ((slot != SHIPYARD) & (fleet.builder == slot - FIRST_SHIP))


@kernel
def _write_way(sight: State, dx: int, dy: int, out: Array, at: int) -> None:
    ways = directions(dx, dy, sight.cells.shape[2], sight.cells.shape[1])
    for way in range(STAY):
        out[at + way] = min(64 + 12 * abs(dx if DX[way] else dy), 255) * (ways >> way & 1)


@kernel
def _write_orders(
    sight: State, spots: Array, game: int, player: int, slot: int, x: int, y: int, out: Array
) -> None:
    """Mark the target cells that friends have been ordered to enter or to leave."""
    height, width = spots.shape
    home = sight.players[game, player]
    for target in range(TARGETS):
        u, v = around(x + _TARGET_DX[target], width), around(y + _TARGET_DY[target], height)
        out[BOOKED + target] = YES * (home.spawns and u == home.x and v == home.y)
    for dy in range(-2, 3):
        for dx in range(abs(dy) - 2, 3 - abs(dy)):
            spot = spots[around(y + dy, height), around(x + dx, width)]
            if spot.owner != player or spot.slot == slot - FIRST_SHIP:
                continue
            ship = sight.ships[game, player, spot.slot]
            if ship.order == STAY or (ship.order != CONSTRUCT and not orders.can_move(sight, game, ship)):
                continue
            for target in range(TARGETS):
                step = _TARGET_DX[target] - dx, _TARGET_DY[target] - dy
                if step == (0, 0):
                    out[VACATED + target] = YES
                elif ship.order < STAY and step == (DX[ship.order], DY[ship.order]):
                    out[BOOKED + target] = YES
