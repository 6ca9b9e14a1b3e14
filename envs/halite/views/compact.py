"""The view `compact` of `halite`, which is the default.

A unit sees the cells near it, blocks of cells further out, its five targets (the cells that the first five
actions lead to), and numbers about itself and its fleet. docs/games/halite.md lists every byte.
"""

from typing import NamedTuple

import numpy as np

from envs.core.errors import InputError
from envs.core.grid import DX, DY, NORTH, WEST
from envs.core.grid.layouts import grid_layout, turned_actions
from envs.core.kernel import Array, Record, kernel, simd
from envs.core.kernel.arrays import copy_items
from envs.core.kernel.bits import lowest_bit
from envs.core.kernel.indices import around, as_index, signed, unsigned
from envs.core.stored import stored_as
from envs.core.view import Layout, in_a_row, starts
from envs.halite.config import Config
from envs.halite.features import right_of_way, summaries
from envs.halite.features.encoding import FULL, LEVELS, clip_byte, level, load_of
from envs.halite.features.right_of_way import Traffic, directions
from envs.halite.features.summaries import BLOCK, MAX_PLAYERS, MapSummary, own_ships, rival_ships
from envs.halite.rules import costs, inspiration, orders
from envs.halite.state import CONSTRUCT, FIRST_SHIP, SHIPYARD, SPAWN, STAY, WORD, State

RADIUS = 4
CELLS = 2 * RADIUS * (RADIUS + 1) + 1
"""The number of near cells, which are those within `RADIUS` steps."""
BLOCKS = 5
"""The blocks form a square of this side."""
TARGETS = STAY + 1
YES = 128
"""The value of a flag that is set."""

_NAMES = {
    (CELLS,): "halite, worth, friends, rivals",
    (BLOCKS, BLOCKS): "far halite, far friends, far rivals",
    (TARGETS,): "cleared, stuck, booked, vacated, inspired, threat, stake",
    (4,): "home, rival home, prospect, far prospect",
    (): "is shipyard, cargo, nearly full, homebound, distance, at home, slack, site, is builder, "
    "can pay, turns left, last turns, richness, halite a ship, bank, lead, ships, rival ships, "
    "ships a structure, best site, rival players",
}
"""The names of the observation's parts in order, by their shape."""
_PARTS = in_a_row({name: shape for shape, listed in _NAMES.items() for name in listed.split(", ")})
(
    HALITE, WORTH, FRIENDS, RIVALS,
    FAR_HALITE, FAR_FRIENDS, FAR_RIVALS,
    CLEARED, STUCK, BOOKED, VACATED, INSPIRED, THREAT, STAKE,
    HOME, RIVAL_HOME, PROSPECT, FAR_PROSPECT,
    IS_SHIPYARD, CARGO, NEARLY_FULL, HOMEBOUND, DISTANCE, AT_HOME, SLACK, SITE, IS_BUILDER,
    CAN_PAY, TURNS_LEFT, LAST_TURNS, RICHNESS, HALITE_A_SHIP, BANK, LEAD, SHIPS, RIVAL_SHIPS,
    SHIPS_A_STRUCTURE, BEST_SITE, RIVAL_PLAYERS,
) = starts(_PARTS)  # fmt: skip
NEXT, SIZE = CLEARED, RIVAL_PLAYERS + 1  # the parts about the targets begin at NEXT

_SHORTEST_SIDE = BLOCKS // 2 * BLOCK  # offsets wrap round the map once at most

_DY, _DX = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1].reshape(2, -1)
_IS_NEAR = abs(_DX) + abs(_DY) <= RADIUS
_CLOSE = np.flatnonzero((abs(_DX) + abs(_DY))[_IS_NEAR] <= 2)
"""The near cells from which a ship can reach a target."""
_CLOSE_DX, _CLOSE_DY = _DX[_IS_NEAR][_CLOSE], _DY[_IS_NEAR][_CLOSE]
_TARGET_DX, _TARGET_DY = (*DX, 0), (*DY, 0)

# The planes of the canvas. Their rows are padded by RADIUS cells that wrap around on both sides, and by
# enough further bytes to load a whole SIMD vector at any cell.
_PLAIN, _INSPIRED, _LOADS, _OWN_LOADS = range(4)
_PADDING = RADIUS + simd.COUNT


def _penalties(dx: Array, dy: Array) -> Array:
    """Return, for each direction, what the distance to each offset takes from the level there.

    An offset that does not lie in that direction loses everything. Rows are padded to whole SIMD vectors.
    """
    penalty = np.round(32 * np.log2(1 + (abs(dx) + abs(dy)) / 6))
    penalties = np.where([dx * DX[way] + dy * DY[way] > 0 for way in range(STAY)], penalty, 255)
    return np.pad(penalties, [(0, 0), (0, -len(dx) % simd.COUNT)], constant_values=255).astype(np.uint8)


_NEAR_PENALTIES = _penalties(_DX[_IS_NEAR], _DY[_IS_NEAR])
_FAR_PENALTIES = _penalties(*BLOCK * (np.indices((BLOCKS, BLOCKS)).reshape(2, -1)[::-1] - BLOCKS // 2))


@stored_as("spots threats fixes slots courses fleets bids planes blanks")
class Canvas(NamedTuple):
    """The arrays of a `MapSummary`, then those of a `Traffic`, then two of this view's own."""

    cells: Array
    threats: Array
    ships: Array
    slots: Array
    courses: Array
    fleets: Array
    bids: Array
    planes: Array
    """uint8 of shape (games, 3 + players, height, padded width). The planes hold the level of each cell, its
    level for an inspired ship, the loads of all ships, and the loads of each player's ships."""
    shared: Array
    """uint8 of shape (games, players, SIZE): an observation with only the numbers that all units share."""


def layout(config: Config) -> Layout:
    sides = config.width, config.height
    if min(sides) < _SHORTEST_SIDE or max(sides) > WORD or config.players > MAX_PLAYERS:
        raise InputError(
            f"the compact view takes sides of {_SHORTEST_SIDE} to {WORD} and up to {MAX_PLAYERS} players, "
            f"not {config.width}x{config.height} with {config.players}"
        )
    diamond = np.where(_IS_NEAR, np.cumsum(_IS_NEAR) - 1, -1).reshape(2 * RADIUS + 1, -1)
    parts = {name: np.append(at, -1)[diamond] if at.shape == (CELLS,) else at for name, at in _PARTS.items()}
    compass = [at + way for at in (HOME, FAR_PROSPECT, PROSPECT) for way in (NORTH, WEST)]
    advice = {target: CLEARED + target for target in range(TARGETS)} | {SPAWN: CLEARED + STAY}
    actions, note = turned_actions(SPAWN + 1), right_of_way.NOT_CLEARED
    return grid_layout(parts, actions, compass, scale=1 / 128, advice=advice, advice_note=note)


def new_canvas(config: Config, games: int) -> Canvas:
    return Canvas(
        *summaries.new_summary(config, games),
        *right_of_way.new_traffic(config, games),
        np.zeros((games, _OWN_LOADS + config.players, config.height, config.width + _PADDING), np.uint8),
        np.zeros((games, config.players, SIZE), np.uint8),
    )


@kernel
def refresh(sight: State, canvas: Canvas, game: int, new_game: bool) -> None:
    refresh_for(sight, canvas, game, new_game, range(sight.players.shape[1]))


@kernel
def refresh_for(sight: State, canvas: Canvas, game: int, new_game: bool, players: range) -> None:
    summary = MapSummary(canvas.cells, canvas.threats, canvas.ships, canvas.slots)
    traffic, planes = Traffic(canvas.courses, canvas.fleets, canvas.bids), canvas.planes[game]
    _, height, width = sight.cells.shape
    bonus = int(16 + 16 * sight.rules[game].inspired_bonus)
    if new_game:
        summaries.rebuild(sight, summary, game)
    else:
        summaries.update(sight, summary, game)
    for index in range(width * height if new_game else sight.games[game].touched):
        if new_game:
            y, x = divmod(index, width)
        else:
            y, x = signed(sight.touched[game, index].y), signed(sight.touched[game, index].x)
        halite = signed(canvas.cells[game, unsigned(y), unsigned(x)].halite)
        _paint(planes, _PLAIN, x, y, level(halite))
        _paint(planes, _INSPIRED, x, y, level(halite * bonus >> 4))
    planes[_LOADS:] = 0
    for player in range(sight.players.shape[1]):
        for slot in range(canvas.slots[game, player]):
            ship = canvas.ships[game, player, slot]
            if ship.load:
                _paint(planes, _LOADS, signed(ship.x), signed(ship.y), signed(ship.load))
                _paint(planes, _OWN_LOADS + player, signed(ship.x), signed(ship.y), signed(ship.load))
    for player in players:
        right_of_way.plan(sight, summary, traffic, game, player)
        _write_shared(sight, canvas.fleets[game, player], game, player, canvas.shared[game, player])


@kernel
def _paint(planes: Array, plane: int, x: int, y: int, value: int) -> None:
    """Set a cell of a plane, and its copy in the padding if it has one."""
    row, width = planes[unsigned(plane), unsigned(y)], planes.shape[2] - _PADDING
    copy = x + (width if x < RADIUS else 0) - (width if x >= width - RADIUS else 0)
    row[unsigned(RADIUS + x)] = row[unsigned(RADIUS + copy)] = value


@kernel
def _write_shared(sight: State, fleet: Record, game: int, player: int, out: Array) -> None:
    """Write the numbers that are the same for all units of a player."""
    rules, status, home = sight.rules[game], sight.games[game], sight.players[game, player]
    others, turns_left = sight.players.shape[1] - 1, rules.turn_limit - status.turn
    best_rival = 0 if others else home.bank
    for other in range(others + 1):
        best_rival = best_rival if other == player else max(best_rival, sight.players[game, other].bank)
    out[TURNS_LEFT] = clip_byte(turns_left // 2)
    out[LAST_TURNS] = clip_byte((50 - turns_left) * 5)
    out[RICHNESS] = level(status.halite // (rules.width * rules.height))
    out[HALITE_A_SHIP] = level(status.halite // (16 * (status.ships + 1)))
    out[BANK] = level(home.bank // 32)
    out[LEAD] = clip_byte(128 + (home.bank - best_rival) // 128)
    out[SHIPS] = clip_byte(3 * home.ships)
    out[RIVAL_SHIPS] = clip_byte(3 * (status.ships - home.ships) // max(others, 1))
    out[SHIPS_A_STRUCTURE] = clip_byte(8 * home.ships // fleet.structures)
    out[BEST_SITE] = clip_byte(fleet.best_site)
    out[RIVAL_PLAYERS] = 64 * others


@kernel
def observe(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    x, y, cargo = _unit(sight, game, player, slot)
    # A SIMD store may write past the end of its part, so the parts have to be written in order.
    _write_near(sight, canvas.planes[game], game, player, x, y, out)
    _write_far(canvas.cells[game], player, x, y, out)
    copy_items(out, NEXT, canvas.shared[game, player], NEXT, SIZE - NEXT)
    _write_targets(sight, canvas, game, player, slot, x, y, cargo, out)
    _write_course(sight, canvas, game, player, slot, cargo, out)
    _write_prospects(out, WORTH, _NEAR_PENALTIES, PROSPECT)
    _write_prospects(out, FAR_HALITE, _FAR_PENALTIES, FAR_PROSPECT)
    show_orders(sight, canvas, game, player, slot, out)


@kernel
def show_orders(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    home = sight.players[game, player]
    bank, price = home.bank, signed(sight.rules[game].ship_cost)
    if slot != SHIPYARD:
        price = costs.dropoff_price(sight, game, sight.ships[game, player, as_index(slot - FIRST_SHIP)])
    if home.has_ordered:
        bank = costs.spare_bank(sight, game, player)
        out[BANK] = level(bank // 32)
        _write_orders(sight, canvas.cells[game], game, player, slot, out)
    out[CAN_PAY] = YES * (bank >= price)


@kernel
def _unit(sight: State, game: int, player: int, slot: int) -> tuple[int, int, int]:
    """Return the x, the y and the cargo of a ship or a shipyard."""
    if slot == SHIPYARD:
        home = sight.players[game, player]
        return signed(home.x), signed(home.y), 0
    ship = sight.ships[game, player, as_index(slot - FIRST_SHIP)]
    return signed(ship.x), signed(ship.y), signed(ship.cargo)


@kernel
def _write_near(sight: State, planes: Array, game: int, player: int, x: int, y: int, out: Array) -> None:
    """Write the four parts about the near cells, one row of cells to a SIMD vector."""
    _, height, stride = planes.shape
    width, area = stride - _PADDING, height * stride
    own_loads = (_OWN_LOADS + player) * area
    for dy in range(-RADIUS, RADIUS + 1):
        at, source = _near_row(x, y, dy, height, stride)
        simd.store(out, HALITE + at, simd.load(planes, source))
    for dy in range(-RADIUS, RADIUS + 1):
        at, source = _near_row(x, y, dy, height, stride)
        bits = inspiration.inspiring_bits(sight, game, player, signed(around(y + dy, height)), 0)
        first = around(x + abs(dy) - RADIUS, width)
        bits = bits >> first | bits << unsigned(1) << unsigned(width - 1 - signed(first))
        worth = simd.choose(bits, simd.load(planes, _INSPIRED * area + source), simd.load(planes, source))
        # Four times any load is 255, so this leaves 0 under a ship.
        loads = simd.load(planes, _LOADS * area + source)
        simd.store(out, WORTH + at, simd.subtract(worth, _four_times(loads)))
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
    """Return the index at which a row of the near cells begins in its part, and in a plane."""
    at = (RADIUS + dy) ** 2 if dy <= 0 else CELLS - (RADIUS + 1 - dy) ** 2
    return at, signed(around(y + dy, height)) * stride + x + abs(dy)


@kernel
def _four_times(values: simd.Vector) -> simd.Vector:
    """Multiply by four, stopping at 255."""
    twice = simd.add(values, values)
    return simd.add(twice, twice)


@kernel
def _write_far(cells: Array, player: int, x: int, y: int, out: Array) -> None:
    """Write the three parts about the blocks."""
    height, width = cells.shape
    for row in range(BLOCKS):
        line = cells[around(y + BLOCK * (row - BLOCKS // 2), height)]
        for column in range(BLOCKS):
            cell, at = line[around(x + BLOCK * (column - BLOCKS // 2), width)], row * BLOCKS + column
            halite, ships = np.uint32(cell.block_halite), 8 * signed(cell.block_ships)
            out[FAR_HALITE + at] = LEVELS[halite // np.uint32(BLOCK**2)]
            out[FAR_FRIENDS + at], out[FAR_RIVALS + at] = own_ships(ships, player), rival_ships(ships, player)
    for at in range(FAR_FRIENDS, NEXT, simd.COUNT):
        simd.store(out, at, _four_times(simd.load(out, at)))


@kernel
def _write_prospects(out: Array, levels: int, penalties: Array, at: int) -> None:
    """Write the best level that lies in each direction, less the penalty for its distance."""
    for way in range(STAY):
        best = simd.zeros()
        for first in range(0, penalties.shape[1], simd.COUNT):
            penalty = simd.load(penalties, way * penalties.shape[1] + first)
            best = simd.maximum(best, simd.subtract(simd.load(out, levels + first), penalty))
        out[at + way] = simd.largest(best)


@kernel
def _write_targets(
    sight: State, canvas: Canvas, game: int, player: int, slot: int, x: int, y: int, cargo: int, out: Array
) -> None:
    _, height, width = sight.cells.shape
    load, cleared = load_of(sight.rules[game], cargo), signed(canvas.courses[game, player, slot].cleared)
    for target in range(TARGETS):
        u, v = around(x + _TARGET_DX[target], width), around(y + _TARGET_DY[target], height)
        threat = signed(canvas.threats[game, player, v, u])
        out[CLEARED + target] = YES * (cleared >> target & 1)
        out[STUCK + target] = YES * canvas.cells[game, v, u].stuck
        out[INSPIRED + target] = YES * inspiration.inspires(sight, game, player, signed(u), signed(v))
        out[THREAT + target], out[STAKE + target] = YES * (threat > 0), clip_byte(2 * (load + threat - 255))


@kernel
def _write_course(
    sight: State, canvas: Canvas, game: int, player: int, slot: int, cargo: int, out: Array
) -> None:
    """Write the ways to the nearest structures, and the numbers about the unit itself."""
    rules, fleet, course = sight.rules[game], canvas.fleets[game, player], canvas.courses[game, player, slot]
    distance, share = signed(course.distance), int(cargo * FULL / rules.max_cargo)
    _write_way(sight, signed(course.dx), signed(course.dy), out, HOME)
    _write_way(sight, signed(course.rival_dx), signed(course.rival_dy), out, RIVAL_HOME)
    out[IS_SHIPYARD], out[CARGO], out[NEARLY_FULL] = YES * (slot == SHIPYARD), share, max(0, share - 200) * 5
    out[HOMEBOUND] = YES * course.homebound
    out[DISTANCE], out[AT_HOME] = clip_byte(10 * distance), YES * (distance == 0)
    out[SLACK] = clip_byte(16 * (12 + fleet.recall + distance + sight.games[game].turn - rules.turn_limit))
    out[SITE] = clip_byte(signed(course.site))
    out[IS_BUILDER] = YES * ((slot != SHIPYARD) & (fleet.builder == slot - FIRST_SHIP))


@kernel
def _write_way(sight: State, dx: int, dy: int, out: Array, at: int) -> None:
    ways = directions(dx, dy, sight.cells.shape[2], sight.cells.shape[1])
    for way in range(STAY):
        out[at + way] = min(64 + 12 * abs(dx if DX[way] else dy), 255) * (ways >> way & 1)


@kernel
def _write_orders(sight: State, cells: Array, game: int, player: int, slot: int, out: Array) -> None:
    """Mark the targets that other own ships have been ordered to enter or to leave."""
    (height, width), (x, y, _) = cells.shape, _unit(sight, game, player, slot)
    home = sight.players[game, player]
    for target in range(TARGETS):
        u, v = around(x + _TARGET_DX[target], width), around(y + _TARGET_DY[target], height)
        out[BOOKED + target] = YES * (home.spawns and u == home.x and v == home.y)
    friends = 0
    for index in range(len(_CLOSE)):
        friends |= (out[FRIENDS + _CLOSE[index]] > 0) << index
    friends &= ~(signed(slot != SHIPYARD) << len(_CLOSE) // 2)  # a ship is no friend of its own
    while friends:
        index, friends = as_index(lowest_bit(friends)), friends & friends - 1
        dx, dy = _CLOSE_DX[index], _CLOSE_DY[index]
        ship = sight.ships[game, player, cells[around(y + dy, height), around(x + dx, width)].slot]
        if ship.order == STAY or (ship.order != CONSTRUCT and not orders.can_move(sight, game, ship)):
            continue
        for target in range(TARGETS):
            step = _TARGET_DX[target] - dx, _TARGET_DY[target] - dy
            if step == (0, 0):
                out[VACATED + target] = YES
            elif ship.order < STAY and step == (DX[ship.order], DY[ship.order]):
                out[BOOKED + target] = YES
