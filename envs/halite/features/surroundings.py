"""What the views `grid` of both scenarios share: the halite around a unit, its way home and the clock."""

from typing import NamedTuple

import numpy as np

from envs.core import grid
from envs.core.grid import centred
from envs.core.grid.centred import AREA, BLOCK, RADIUS, SIDE
from envs.core.kernel import Array, kernel
from envs.core.kernel.indices import as_index, signed
from envs.core.stored import stored_as
from envs.halite.config import Physics
from envs.halite.features.encoding import clip_byte, new_planes, share_byte
from envs.halite.state import State

CELL_PLANES = ("halite", "far halite", "way home")
HALITE, FAR_HALITE, WAY_HOME = range(len(CELL_PLANES))
NUMBERS = ("cargo", "room", "steps home", "turns left", "turns to spare", "richness")
COMPASS = [WAY_HOME * AREA + at for at in range(AREA // 2)] + [*centred.nearest_first(HALITE)]
"""In the standard pose home lies to the north-west, and the halite nearby breaks ties."""

_ROOTS = np.sqrt(64 * np.arange(1017)).round().astype(np.uint8)
_REACH = RADIUS * BLOCK


@stored_as("halite blocks")
class Canvas(NamedTuple):
    halite: Array
    """uint8: for each game, a plane of the `root` of each cell's halite, padded by `RADIUS`."""
    blocks: Array
    """uint8: the same for the mean halite of the block around each cell, padded by `RADIUS` blocks."""


def new_canvas(config: Physics, games: int) -> Canvas:
    return Canvas(new_planes(config, games, RADIUS), new_planes(config, games, _REACH))


@kernel
def root(amount: int) -> int:
    """Return eight times the square root, up to 255. Most cells are poor, and this spreads them out."""
    return signed(_ROOTS[as_index(max(0, min(amount, len(_ROOTS) - 1)))])


@kernel
def refresh(sight: State, canvas: Canvas, game: int, new_game: bool) -> None:
    cells, halite, blocks = sight.cells[game], canvas.halite[game], canvas.blocks[game]
    height, width = cells.shape
    if new_game:
        for y in range(height):
            for x in range(width):
                halite[y + RADIUS, x + RADIUS] = root(cells[y, x].halite)
        grid.fill_margins(halite, RADIUS)
        for y in range(height):
            for x in range(width):
                blocks[y + _REACH, x + _REACH] = _block_root(halite, x, y)
        grid.fill_margins(blocks, _REACH)
        return
    touched = sight.touched[game, : sight.games[game].touched]
    for cell in touched:
        grid.paint(halite, RADIUS, cell.x, cell.y, root(cells[cell.y, cell.x].halite))
    for cell in touched:
        for dy in range(-1, 2):
            for dx in range(-1, 2):
                x, y = grid.wrap(cell.x + dx, width), grid.wrap(cell.y + dy, height)
                grid.paint(blocks, _REACH, x, y, _block_root(halite, x, y))


@kernel
def _block_root(halite: Array, x: int, y: int) -> int:
    squares = 0
    for dy in range(RADIUS - 1, RADIUS + 2):
        for dx in range(RADIUS - 1, RADIUS + 2):
            squares += signed(halite[as_index(y + dy), as_index(x + dx)]) ** 2
    return root(squares // (64 * BLOCK**2))


@kernel
def write_cells(
    sight: State, canvas: Canvas, game: int, x: int, y: int, dx: int, dy: int, out: Array
) -> None:
    """Write the `CELL_PLANES` of a unit at (x, y), whose nearest structure lies at the offset (dx, dy)."""
    _, height, width = sight.cells.shape
    grid.crop(canvas.halite[game], RADIUS, x, y, out, HALITE * AREA)
    blocks, steps = canvas.blocks[game], abs(dx) + abs(dy)
    for row in range(SIDE):
        line, down = blocks[as_index(y + BLOCK * row)], _steps(dy + RADIUS - row, height)
        for column in range(SIDE):
            at, nearer = row * SIDE + column, steps - down - _steps(dx + RADIUS - column, width)
            out[as_index(FAR_HALITE * AREA + at)] = line[as_index(x + BLOCK * column)]
            out[as_index(WAY_HOME * AREA + at)] = clip_byte(128 + 64 * nearer)


@kernel
def _steps(offset: int, size: int) -> int:
    return min(abs(offset), abs(size - abs(offset)))


@kernel
def write_numbers(sight: State, game: int, cargo: int, steps_home: int, out: Array, first: int) -> None:
    """Write the `NUMBERS` into the planes from `first` on."""
    rules, status = sight.rules[game], sight.games[game]
    turns_left = rules.turn_limit - status.turn
    numbers = (
        share_byte(cargo, rules.max_cargo),
        root(rules.max_cargo - cargo),
        clip_byte(10 * steps_home),
        share_byte(turns_left, rules.turn_limit),
        root(24 * (turns_left - steps_home + 1)),
        root(4 * status.halite // (rules.width * rules.height)),
    )
    centred.write_numbers(out, first, numbers)
