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

_OWN_PLANES = ("inspired halite", "friends", "rivals", "booked", "far friends", "far rivals")
CELL_PLANES = (*surroundings.CELL_PLANES, *_OWN_PLANES)
INSPIRED, FRIENDS, RIVALS, BOOKED, FAR_FRIENDS, FAR_RIVALS, FIRST_NUMBER = range(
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
    _write_ships(sight, game, player, x, y, out)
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
def _write_ships(sight: State, game: int, player: int, x: int, y: int, out: Array) -> None:
    """A cell is booked if an own ship has been ordered to it, or cannot pay to leave it."""
    (_, height, width), home = sight.cells.shape, sight.players[game, player]
    out[FRIENDS * AREA : FIRST_NUMBER * AREA] = 0
    for owner in range(sight.players.shape[1]):
        near, far = (FRIENDS, FAR_FRIENDS) if owner == player else (RIVALS, FAR_RIVALS)
        for ship in sight.ships[game, owner, : sight.players[game, owner].slots]:
            dx, dy = grid.offset(x, ship.x, width), grid.offset(y, ship.y, height)
            if ship.status != AFLOAT or max(abs(dx), abs(dy)) > _FAR:
                continue
            block = as_index(far * AREA + (dy + _FAR) // BLOCK * SIDE + (dx + _FAR) // BLOCK)
            out[block] = min(out[block] + SHIP_IN_BLOCK, 255)
            _mark(out, near, dx, dy, load_of(sight.rules[game], ship.cargo))
            if owner == player and ship.order != CONSTRUCT:
                if not orders.can_move(sight, game, ship):
                    _mark(out, BOOKED, dx, dy, 255)
                elif ship.order != STAY:
                    _mark(out, BOOKED, dx + DX[ship.order], dy + DY[ship.order], 255)
    if home.spawns:
        _mark(out, BOOKED, grid.offset(x, home.x, width), grid.offset(y, home.y, height), 255)


@kernel
def _mark(out: Array, plane: int, dx: int, dy: int, value: int) -> None:
    if max(abs(dx), abs(dy)) <= RADIUS:
        out[as_index(plane * AREA + (dy + RADIUS) * SIDE + dx + RADIUS)] = value
