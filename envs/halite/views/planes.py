"""The view `planes` of `halite`: nine 33x33 planes centred on the unit, for convolutional networks."""

from dataclasses import replace

from envs.core import grid
from envs.core.grid import DX, DY
from envs.core.grid.layouts import planes_layout, turned_actions
from envs.core.kernel import Array, kernel
from envs.core.view import Layout
from envs.halite.config import Config
from envs.halite.features.encoding import level, load_of
from envs.halite.rules import costs, orders
from envs.halite.state import AFLOAT, FIRST_SHIP, SHIPYARD, SPAWN, STAY, State
from envs.halite.views import solo_planes
from envs.halite.views.solo_planes import AREA, RADIUS, SIDE, Canvas, mark

HALITE, FRIENDS, RIVALS, STRUCTURES, RIVAL_STRUCTURES, BOOKED, TURNS_LEFT, BANK, IS_SHIPYARD = range(9)
_NAMES = "halite, friends, rivals, structures, rival structures, booked, turns left, bank, is shipyard"

SHIPYARD_MARK, DROPOFF_MARK = 255, 192


def layout(config: Config) -> Layout:
    compass = range(STRUCTURES * AREA, STRUCTURES * AREA + AREA // 2)  # as in `solo_planes`
    planes = planes_layout(_NAMES.split(", "), SIDE, turned_actions(SPAWN + 1), compass)
    return replace(planes, uniform=(TURNS_LEFT, BANK, IS_SHIPYARD))


new_canvas = solo_planes.new_canvas
refresh = solo_planes.refresh


@kernel
def observe(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    rules, home = sight.rules[game], sight.players[game, player]
    x, y = home.x, home.y
    if slot != SHIPYARD:
        ship = sight.ships[game, player, slot - FIRST_SHIP]
        x, y = ship.x, ship.y
    grid.crop(canvas.halite[game], RADIUS, x, y, out, HALITE * AREA)
    out[FRIENDS * AREA : TURNS_LEFT * AREA] = 0
    out[TURNS_LEFT * AREA : BANK * AREA] = min((rules.turn_limit - sight.games[game].turn) // 2, 255)
    out[BANK * AREA : IS_SHIPYARD * AREA] = level(max(costs.spare_bank(sight, game, player), 0) // 32)
    out[IS_SHIPYARD * AREA :] = 255 if slot == SHIPYARD else 0

    for owner in range(sight.players.shape[1]):
        fleet, is_own = sight.players[game, owner], owner == player
        mark(rules, out, STRUCTURES if is_own else RIVAL_STRUCTURES, fleet.x - x, fleet.y - y, SHIPYARD_MARK)
        for ship in sight.ships[game, owner, : fleet.slots]:
            if ship.status != AFLOAT:
                continue
            dx, dy = ship.x - x, ship.y - y
            mark(rules, out, FRIENDS if is_own else RIVALS, dx, dy, load_of(rules, ship.cargo))
            if is_own and ship.order > STAY:
                mark(rules, out, BOOKED, dx, dy, DROPOFF_MARK)
            elif is_own and ship.order < STAY and orders.can_move(sight, game, ship):
                mark(rules, out, BOOKED, dx + DX[ship.order], dy + DY[ship.order], 255)
    if home.spawns:
        mark(rules, out, BOOKED, home.x - x, home.y - y, 255)
    for dropoff in sight.dropoffs[game, : sight.games[game].dropoffs]:
        plane = STRUCTURES if sight.cells[game, dropoff.y, dropoff.x].owner == player else RIVAL_STRUCTURES
        mark(rules, out, plane, dropoff.x - x, dropoff.y - y, DROPOFF_MARK)
