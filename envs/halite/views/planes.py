"""A fleet's full view: 33x33 planes centred on the unit, for convolutional networks."""

import numpy as np

from envs.core import grid
from envs.core.grid import DX, DY
from envs.core.kernel import Array, Record, kernel
from envs.core.view import Layout, Symmetries, in_a_row
from envs.halite.config import Config
from envs.halite.features.surroundings import load
from envs.halite.rules import orders
from envs.halite.state import AFLOAT, FIRST_SHIP, SHIPYARD, STAY, State
from envs.halite.views import solo_planes
from envs.halite.views.compact import TURNED_ACTIONS, level
from envs.halite.views.solo_planes import AREA, RADIUS, SIDE, Canvas

HALITE, FRIENDS, RIVALS, STRUCTURES, RIVAL_STRUCTURES, BOOKED, TURNS_LEFT, BANK, IS_SHIPYARD, PLANES = range(
    10
)
_NAMES = "halite, friends, rivals, structures, rival structures, booked, turns left, bank, is shipyard"

SHIPYARD_CODE, DROPOFF_CODE = 255, 192


def layout(config: Config) -> Layout:
    cells = np.hstack([grid.turned_squares(SIDE) + plane * AREA for plane in range(PLANES)])
    symmetries = Symmetries(cells, TURNED_ACTIONS, compass=STRUCTURES * AREA + np.arange(AREA // 2))
    parts = in_a_row(dict.fromkeys(_NAMES.split(", "), (SIDE, SIDE)))
    return Layout((PLANES, SIDE, SIDE), scale=1 / 255, symmetries=symmetries, parts=parts)


new_canvas = solo_planes.new_canvas
refresh = solo_planes.refresh


@kernel
def observe(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    rules, home = sight.rules[game], sight.players[game, player]
    x, y = home.x, home.y
    if slot != SHIPYARD:
        x, y = sight.ships[game, player, slot - FIRST_SHIP].x, sight.ships[game, player, slot - FIRST_SHIP].y
    grid.crop(canvas.halite[game], RADIUS, x, y, out, HALITE * AREA)
    out[FRIENDS * AREA : TURNS_LEFT * AREA] = 0
    out[TURNS_LEFT * AREA : BANK * AREA] = min((rules.turn_limit - sight.games[game].turn) // 2, 255)
    out[BANK * AREA : IS_SHIPYARD * AREA] = level(max(orders.spare_bank(sight, game, player), 0) // 32)
    out[IS_SHIPYARD * AREA :] = 255 if slot == SHIPYARD else 0

    for owner in range(sight.players.shape[1]):
        fleet, is_own = sight.players[game, owner], owner == player
        _mark(rules, out, STRUCTURES if is_own else RIVAL_STRUCTURES, fleet.x - x, fleet.y - y, SHIPYARD_CODE)
        for index in range(fleet.slots):
            ship = sight.ships[game, owner, index]
            if ship.status != AFLOAT:
                continue
            _mark(rules, out, FRIENDS if is_own else RIVALS, ship.x - x, ship.y - y, load(rules, ship.cargo))
            if is_own and ship.order != STAY:
                if ship.order > STAY:
                    _mark(rules, out, BOOKED, ship.x - x, ship.y - y, DROPOFF_CODE)
                elif orders.can_move(sight, game, ship):
                    _mark(rules, out, BOOKED, ship.x + DX[ship.order] - x, ship.y + DY[ship.order] - y, 255)
    if home.spawns:
        _mark(rules, out, BOOKED, home.x - x, home.y - y, 255)
    for index in range(sight.games[game].dropoffs):
        place = sight.dropoffs[game, index]
        plane = STRUCTURES if sight.cells[game, place.y, place.x].owner == player else RIVAL_STRUCTURES
        _mark(rules, out, plane, place.x - x, place.y - y, DROPOFF_CODE)


@kernel
def _mark(rules: Record, out: Array, plane: int, dx: int, dy: int, code: int) -> None:
    """On a map that is smaller than the view, a cell shows more than once."""
    for row in range(grid.wrap(dy + RADIUS, rules.height), SIDE, rules.height):
        for column in range(grid.wrap(dx + RADIUS, rules.width), SIDE, rules.width):
            out[plane * AREA + row * SIDE + column] = code
