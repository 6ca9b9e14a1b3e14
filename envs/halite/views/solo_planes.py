"""The paper's view: 33x33 planes of halite, cargo and the shipyard, centred on the ship."""

from typing import NamedTuple

import numpy as np

from envs.core import grid
from envs.core.kernel import Array, kernel
from envs.core.stored import stored_as
from envs.core.view import Layout, Symmetries, in_a_row
from envs.halite.config import Physics
from envs.halite.features.halite_plane import TURNED_ACTIONS, halite_code, new_planes, paint_map, share
from envs.halite.state import State

HIDES_TIME = True

RADIUS = 16
SIDE = 2 * RADIUS + 1
AREA = SIDE * SIDE
HALITE, CARGO, SHIPYARD = range(3)


@stored_as("halite")
class Canvas(NamedTuple):
    halite: Array


def layout(config: Physics) -> Layout:
    cells = np.hstack([grid.turned_squares(SIDE) + plane * AREA for plane in (HALITE, CARGO, SHIPYARD)])
    # The shipyard is in its standard pose when it comes as early as it can in reading order.
    symmetries = Symmetries(cells, TURNED_ACTIONS, compass=SHIPYARD * AREA + np.arange(AREA // 2))
    parts = in_a_row(dict.fromkeys(("halite", "cargo", "shipyard"), (SIDE, SIDE)))
    return Layout((3, SIDE, SIDE), scale=1 / 255, symmetries=symmetries, parts=parts)


def new_canvas(config: Physics, games: int) -> Canvas:
    return Canvas(new_planes(config, games, RADIUS))


@kernel
def refresh(sight: State, canvas: Canvas, game: int, new_game: bool) -> None:
    if new_game:
        paint_map(sight, game, canvas.halite[game], RADIUS)
        return
    for index in range(sight.games[game].touched):
        place = sight.touched[game, index]
        code = halite_code(sight.cells[game, place.y, place.x].halite)
        grid.paint(canvas.halite[game], RADIUS, place.x, place.y, code)


@kernel
def observe(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    rules, ship, home = sight.rules[game], sight.ships[game, player, slot], sight.players[game, player]
    grid.crop(canvas.halite[game], RADIUS, ship.x, ship.y, out, HALITE * AREA)
    for index in range(CARGO * AREA, 3 * AREA):
        out[index] = 0
    out[CARGO * AREA + AREA // 2] = share(ship.cargo, rules.max_cargo)
    row = grid.wrap(home.y - ship.y + RADIUS, rules.height)
    while row < SIDE:
        column = grid.wrap(home.x - ship.x + RADIUS, rules.width)
        while column < SIDE:
            out[SHIPYARD * AREA + row * SIDE + column] = 1
            column += rules.width
        row += rules.height
