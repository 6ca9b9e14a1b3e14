"""The default view: the cells near the ship, block means of the whole map, and a few gauges."""

from typing import NamedTuple

import numpy as np

from envs.core import grid
from envs.core.grid import EAST, NORTH, SOUTH, WEST
from envs.core.kernel import Array, kernel
from envs.core.view import Layout, Symmetries
from envs.halite.config import Physics
from envs.halite.observe.codes import FULL, TURNED_ACTIONS, halite_code, new_planes, paint_map, share
from envs.halite.state import State

RADIUS = 4
SIDE = 2 * RADIUS + 1
BLOCK = 5
BLOCKS = 7

# Where the parts begin. HOME holds the steps to the shipyard in each direction.
NEAR = 0
FAR = NEAR + SIDE * SIDE
HOME = FAR + BLOCKS * BLOCKS
CARGO, NEARLY_FULL, HERE, DISTANCE, TURNS_LEFT, LAST_TURNS, SLACK, RICHNESS, DELIVERED, AT_HOME = range(
    HOME + 4, HOME + 14
)
SIZE = AT_HOME + 1


class Canvas(NamedTuple):
    halite: Array
    blocks: Array
    """For each cell, the sum of the codes in the block around it."""


def layout(config: Physics) -> Layout:
    cells = np.hstack(
        [
            NEAR + grid.turned_squares(SIDE),
            FAR + grid.turned_squares(BLOCKS),
            HOME + grid.turned_directions(),
            np.tile(np.arange(CARGO, SIZE), (8, 1)),
        ]
    )
    compass = np.array(
        [HOME + NORTH, HOME + WEST, NEAR + (RADIUS - 1) * SIDE + RADIUS, NEAR + RADIUS * SIDE + RADIUS - 1]
    )
    return Layout((SIZE,), scale=1 / 64, symmetries=Symmetries(cells, TURNED_ACTIONS, compass))


def new_canvas(config: Physics, games: int) -> Canvas:
    return Canvas(
        new_planes(config, games, RADIUS), np.zeros((games, config.height, config.width), np.uint16)
    )


@kernel
def refresh(sight: State, canvas: Canvas, game: int, new_game: bool) -> None:
    plane, blocks = canvas.halite[game], canvas.blocks[game]
    if new_game:
        paint_map(sight, game, plane, RADIUS)
        _sum_blocks(plane, blocks)
        return
    height, width = blocks.shape
    for index in range(sight.games[game].touched):
        place = sight.touched[game, index]
        x, y = int(place.x), int(place.y)
        code = halite_code(sight.cells[game, y, x].halite)
        change = int(code) - int(plane[y + RADIUS, x + RADIUS])
        grid.paint(plane, RADIUS, x, y, code)
        for dy in range(BLOCK):
            row = blocks[grid.wrap(y + dy - BLOCK // 2, height)]
            for dx in range(BLOCK):
                column = grid.wrap(x + dx - BLOCK // 2, width)
                row[column] = int(row[column]) + change


@kernel
def _sum_blocks(plane: Array, blocks: Array) -> None:
    height, width = blocks.shape
    corner = RADIUS - BLOCK // 2
    for y in range(height):
        row = blocks[y]
        for x in range(width):
            total = 0
            for dy in range(BLOCK):
                for dx in range(BLOCK):
                    total += int(plane[y + corner + dy, x + corner + dx])
            row[x] = total


@kernel
def observe(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    rules, ship, home = sight.rules[game], sight.ships[game, player, slot], sight.players[game, player]
    x, y, width, height = int(ship.x), int(ship.y), int(rules.width), int(rules.height)
    grid.crop(canvas.halite[game], RADIUS, x, y, out, NEAR)

    for column in range(BLOCKS):
        centre = grid.wrap(x + (column - BLOCKS // 2) * BLOCK, width)
        for row in range(BLOCKS):
            total = canvas.blocks[game, grid.wrap(y + (row - BLOCKS // 2) * BLOCK, height), centre]
            out[FAR + row * BLOCKS + column] = total // (BLOCK * BLOCK)

    dx, dy = grid.offset(x, home.x, width), grid.offset(y, home.y, height)
    distance = abs(dx) + abs(dy)
    turns_left = rules.turn_limit - sight.games[game].turn
    out[HOME + NORTH] = _steps(-dy)
    out[HOME + SOUTH] = _steps(dy)
    out[HOME + EAST] = _steps(dx)
    out[HOME + WEST] = _steps(-dx)
    cargo = share(ship.cargo, rules.max_cargo)
    out[CARGO] = cargo
    out[NEARLY_FULL] = max(0, cargo - 200) * 5
    out[HERE] = min(sight.cells[game, y, x].halite, 255)
    out[DISTANCE] = min(distance * 10, 255)
    out[TURNS_LEFT] = share(turns_left, rules.turn_limit)
    out[LAST_TURNS] = max(0, 50 - turns_left) * 5
    out[SLACK] = min(max(0, 10 - (turns_left - distance)) * 20, 255)
    out[RICHNESS] = halite_code(sight.games[game].halite // (width * height))
    out[DELIVERED] = share(home.deposited, 16 * rules.max_cargo)
    out[AT_HOME] = FULL // 2 if distance == 0 else 0


@kernel
def _steps(count: int) -> int:
    return min(48 + 16 * count, 255) if count > 0 else 0
