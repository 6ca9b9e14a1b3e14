"""The view `planes` of `halite-solo`, as in the paper: halite, cargo and the shipyard around the ship."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from envs.core import grid
from envs.core.grid.layouts import planes_layout, turned_actions
from envs.core.kernel import Array, Record, kernel
from envs.core.stored import stored_as
from envs.core.view import Layout
from envs.halite.config import Physics
from envs.halite.features.encoding import FULL, halite_byte, new_planes, paint_map, share_byte
from envs.halite.state import STAY, State

HIDES_TIME = True

RADIUS = 16
SIDE = 2 * RADIUS + 1
AREA = SIDE * SIDE
HALITE, CARGO, SHIPYARD = range(3)


@stored_as("halite")
class Canvas(NamedTuple):
    halite: Array
    """uint8 of shape (games, height + 2 * RADIUS, width + 2 * RADIUS): each cell's `halite_byte`."""


def layout(config: Physics) -> Layout:
    compass = SHIPYARD * AREA + np.arange(AREA // 2)  # the shipyard comes as early as it can in reading order
    planes = planes_layout(("halite", "cargo", "shipyard"), SIDE, turned_actions(STAY + 1), compass)
    return replace(planes, ranges=(255, FULL, 1))


def new_canvas(config: Physics, games: int) -> Canvas:
    return Canvas(new_planes(config, games, RADIUS))


@kernel
def refresh(sight: State, canvas: Canvas, game: int, new_game: bool) -> None:
    if new_game:
        paint_map(sight, game, canvas.halite[game], RADIUS)
        return
    for index in range(sight.games[game].touched):
        position = sight.touched[game, index]
        value = halite_byte(sight.cells[game, position.y, position.x].halite)
        grid.paint(canvas.halite[game], RADIUS, position.x, position.y, value)


@kernel
def observe(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    rules, ship, home = sight.rules[game], sight.ships[game, player, slot], sight.players[game, player]
    grid.crop(canvas.halite[game], RADIUS, ship.x, ship.y, out, HALITE * AREA)
    for index in range(CARGO * AREA, 3 * AREA):
        out[index] = 0
    out[CARGO * AREA + AREA // 2] = share_byte(ship.cargo, rules.max_cargo)
    mark(rules, out, SHIPYARD, home.x - ship.x, home.y - ship.y, 1)


@kernel
def mark(rules: Record, out: Array, plane: int, dx: int, dy: int, value: int) -> None:
    """Set the cell at an offset from the centre. On a map smaller than the view, it shows more than once."""
    row = grid.wrap(dy + RADIUS, rules.height)
    while row < SIDE:
        column = grid.wrap(dx + RADIUS, rules.width)
        while column < SIDE:
            out[plane * AREA + row * SIDE + column] = value
            column += rules.width
        row += rules.height
