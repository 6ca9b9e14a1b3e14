"""The view `grid` of `halite`: small planes centred on the unit, for convolutional networks.

It gives no right of way, so a fleet has to learn by itself not to collide.
"""

from envs.core import grid
from envs.core.errors import InputError
from envs.core.grid import DX, DY, centred
from envs.core.grid.centred import AREA, BLOCK, RADIUS, SIDE
from envs.core.grid.layouts import turned_actions
from envs.core.kernel import Array, kernel
from envs.core.kernel.indices import as_index, signed
from envs.core.view import Layout
from envs.halite.config import Config
from envs.halite.features import surroundings
from envs.halite.features.encoding import clip_byte, load_of
from envs.halite.features.surroundings import COMPASS, HALITE, Canvas, root
from envs.halite.rules import costs, inspiration, orders
from envs.halite.state import AFLOAT, CONSTRUCT, FIRST_SHIP, SHIPYARD, SPAWN, STAY, State

_OWN_PLANES = (
    "inspired halite",
    "friends",
    "rivals",
    "friends' reach",
    "rivals' reach",
    "far friends",
    "far rivals",
)
CELL_PLANES = (*surroundings.CELL_PLANES, *_OWN_PLANES)
INSPIRED, FRIENDS, RIVALS, FRIENDS_REACH, RIVALS_REACH, FAR_FRIENDS, FAR_RIVALS, FIRST_NUMBER = range(
    len(surroundings.CELL_PLANES), len(CELL_PLANES) + 1
)
NUMBERS = (
    *surroundings.NUMBERS,
    "is shipyard",
    "bank",
    "ships",
    "rival ships",
    "halite a ship",
    "structures",
)
IS_SHIPYARD = FIRST_NUMBER + len(surroundings.NUMBERS)

BOOKED, IN_REACH = 255, 192
"""Another own ship is sure to be on the cell after this turn, or a heavier one could move there."""
SHIP_IN_BLOCK = 64
"""What each ship adds to its block, up to 255."""
_FAR = RADIUS * BLOCK + BLOCK // 2


def layout(config: Config) -> Layout:
    if min(config.width, config.height) < SIDE:
        raise InputError(f"the grid view takes sides of {SIDE} or more, not {config.width}x{config.height}")
    return centred.layout(CELL_PLANES, NUMBERS, turned_actions(SPAWN + 1), COMPASS)


new_canvas = surroundings.new_canvas
refresh = surroundings.refresh


@kernel
def observe(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    status, home = sight.games[game], sight.players[game, player]
    x, y, cargo = signed(home.x), signed(home.y), 0
    if slot != SHIPYARD:
        ship = sight.ships[game, player, slot - FIRST_SHIP]
        x, y, cargo = signed(ship.x), signed(ship.y), ship.cargo
    dx, dy, structures = _nearest_structure(sight, game, player, x, y)
    surroundings.write_cells(sight, canvas, game, x, y, dx, dy, out)
    _write_inspired(sight, game, player, x, y, out)
    _write_ships(sight, game, player, slot, cargo, x, y, out)
    surroundings.write_numbers(sight, game, cargo, abs(dx) + abs(dy), out, FIRST_NUMBER)
    numbers = (
        255 * (slot == SHIPYARD),
        root((costs.spare_bank(sight, game, player) if home.has_ordered else home.bank) // 16),
        clip_byte(4 * home.ships),
        clip_byte(4 * (status.ships - home.ships) // max(sight.players.shape[1] - 1, 1)),
        root(status.halite // (4 * (status.ships + 1))),
        clip_byte(32 * structures),
    )
    centred.write_numbers(out, IS_SHIPYARD, numbers)


@kernel
def _nearest_structure(sight: State, game: int, player: int, x: int, y: int) -> tuple[int, int, int]:
    """Return the offset to the nearest own structure, and the number of own structures."""
    (_, height, width), home = sight.cells.shape, sight.players[game, player]
    dx, dy, structures = grid.offset(x, home.x, width), grid.offset(y, home.y, height), 1
    for dropoff in sight.dropoffs[game, : sight.games[game].dropoffs]:
        if sight.cells[game, dropoff.y, dropoff.x].owner == player:
            across, down = grid.offset(x, dropoff.x, width), grid.offset(y, dropoff.y, height)
            structures += 1
            if abs(across) + abs(down) < abs(dx) + abs(dy):
                dx, dy = across, down
    return dx, dy, structures


@kernel
def _write_inspired(sight: State, game: int, player: int, x: int, y: int, out: Array) -> None:
    _, height, width = sight.cells.shape
    for row in range(SIDE):
        v = grid.wrap(y + row - RADIUS, height)
        for column in range(SIDE):
            at, u = as_index(row * SIDE + column), grid.wrap(x + column - RADIUS, width)
            out[INSPIRED * AREA + at] = out[HALITE * AREA + at] * inspiration.inspires(
                sight, game, player, u, v
            )


@kernel
def _write_ships(
    sight: State, game: int, player: int, slot: int, cargo: int, x: int, y: int, out: Array
) -> None:
    """Of two own ships with the same cargo, the one in the lower slot counts as the heavier."""
    (_, height, width), home = sight.cells.shape, sight.players[game, player]
    out[FRIENDS * AREA : FIRST_NUMBER * AREA] = 0
    for owner in range(sight.players.shape[1]):
        near, far = (FRIENDS, FAR_FRIENDS) if owner == player else (RIVALS, FAR_RIVALS)
        for index in range(sight.players[game, owner].slots):
            ship = sight.ships[game, owner, index]
            dx, dy = grid.offset(x, ship.x, width), grid.offset(y, ship.y, height)
            if ship.status != AFLOAT or max(abs(dx), abs(dy)) > _FAR:
                continue
            block = as_index(far * AREA + (dy + _FAR) // BLOCK * SIDE + (dx + _FAR) // BLOCK)
            out[block] = min(out[block] + SHIP_IN_BLOCK, 255)
            if max(abs(dx), abs(dy)) > RADIUS + 1:
                continue
            load, can_move = load_of(sight.rules[game], ship.cargo), orders.can_move(sight, game, ship)
            _mark(out, near, dx, dy, load)
            if owner != player:
                _mark(out, RIVALS_REACH, dx, dy, 256 - load)
                _mark_beside(out, RIVALS_REACH, dx, dy, (256 - load) * can_move)
            elif ship.order == CONSTRUCT or FIRST_SHIP + index == slot:
                continue
            elif not can_move:
                _mark(out, FRIENDS_REACH, dx, dy, BOOKED)
            elif ship.order != STAY:
                _mark(out, FRIENDS_REACH, dx + DX[ship.order], dy + DY[ship.order], BOOKED)
            elif ship.cargo + (FIRST_SHIP + index < slot) > cargo:
                _mark_beside(out, FRIENDS_REACH, dx, dy, IN_REACH)
    if home.spawns:
        _mark(out, FRIENDS_REACH, grid.offset(x, home.x, width), grid.offset(y, home.y, height), BOOKED)


@kernel
def _mark_beside(out: Array, plane: int, dx: int, dy: int, value: int) -> None:
    for way in range(STAY):
        _mark(out, plane, dx + DX[way], dy + DY[way], value)


@kernel
def _mark(out: Array, plane: int, dx: int, dy: int, value: int) -> None:
    """Raise the cell at an offset from the centre to a value, if the view shows that cell."""
    if max(abs(dx), abs(dy)) <= RADIUS:
        at = as_index(plane * AREA + (dy + RADIUS) * SIDE + dx + RADIUS)
        out[at] = max(signed(out[at]), value)
