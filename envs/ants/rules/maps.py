"""The generators of the contest's three kinds of map.

Each one starts from a map of water and digs land out of it. Whatever it digs, it also digs in every other
player's image, so the map is symmetric. A map whose hills are not connected is thrown away.
"""

import math

import numpy as np

from envs.ants.fixed_map import HILL, LAND, WATER
from envs.ants.rules.draws import draw, image, xy_of
from envs.ants.state import MAZE, MIXED, RANDOM_WALK, State
from envs.core.grid import DX, DY, distance, offset, wrap
from envs.core.grid.paths import BLOCKED, UNSEEN, flood
from envs.core.kernel import Array, Record, allocating_kernel, kernel, rare_kernel
from envs.core.kernel.arrays import copy_items
from envs.core.kernel.indices import as_index, signed

HILL_GAP = 20
"""Hills are at least this many steps apart where the map has room."""

_HILL_TRIES, _WALKERS = 64, 32
_MAZE_PITCH, _ROOM_CELLS = 7, 130
_SITE_BITS = 32  # those that `as_index` keeps


@allocating_kernel
def generate(state: State, game: int) -> None:
    """Draw a symmetry, and write the glyphs of a new map into the game's cells."""
    status, settings, neighbours = state.games[game], state.settings[game], state.neighbours[game]
    rows, columns = state.rules[game].rows, state.rules[game].cols
    kind = draw(status, MIXED) if settings.generator == MIXED else settings.generator
    status.symmetry = draw(status, settings.shifts if kind == RANDOM_WALK else state.symmetries.shape[1])
    group = state.symmetries[game, status.symmetry]
    ground, steps = np.empty((rows, columns), np.int32), np.empty(rows * columns, np.int32)
    sites, queue = np.empty(rows * columns, np.int32), np.empty(rows * columns, np.int32)
    hills, is_connected = settings.hills * len(group), False
    while not is_connected:
        ground[:] = BLOCKED
        placed = 0
        for _ in range(settings.hills):
            placed = _add_site(status, group, ground, sites, placed, HILL_GAP, 1)
        if kind == RANDOM_WALK:
            _walk(status, group, ground, neighbours, sites[0], queue)
        elif kind == MAZE:
            _dig_maze(status, group, ground, queue)
        else:
            _dig_rooms(status, group, ground, sites, placed)
        for hill in range(placed):
            _dig(group, ground, sites[hill] % columns - 2, sites[hill] // columns - 2, 5, 5)
        copy_items(steps, 0, ground, 0, len(steps))
        queue[0], steps[sites[0]] = sites[0], 0
        reached = flood(neighbours, steps, queue, 1, UNSEEN - 1)
        is_connected = placed == hills and 2 * reached > rows * columns
        for hill in range(placed):
            is_connected &= steps[sites[hill]] < UNSEEN

    for y in range(rows):
        for x in range(columns):
            state.cells[game, y, x].glyph = LAND if steps[as_index(y * columns + x)] < UNSEEN else WATER
    for hill in range(hills):
        state.cells[game, sites[hill] // columns, sites[hill] % columns].glyph = HILL + hill % len(group)


@rare_kernel
def _dig(group: Array, ground: Array, left: int, top: int, width: int, height: int) -> None:
    """Turn a rectangle and its images into land."""
    rows, columns = ground.shape
    for y in range(top, top + height):
        for x in range(left, left + width):
            _dig_cell(group, ground, wrap(y, rows) * columns + wrap(x, columns))


@kernel
def _dig_cell(group: Array, ground: Array, cell: int) -> int:
    """Turn a cell and its images into land, and return the number of cells that changed."""
    (rows, columns), cells, dug = ground.shape, ground.flat, 0
    for player in range(len(group) if cells[as_index(cell)] == BLOCKED else 0):
        other = image(group[player], cell, rows, columns)
        dug += cells[other] == BLOCKED
        cells[other] = UNSEEN
    return dug


@rare_kernel
def _add_site(
    status: Record, group: Array, ground: Array, sites: Array, count: int, gap: int, least: int
) -> int:
    """Append a random cell and its images to `sites`, and return the new count.

    It looks for a cell that is `gap` steps from its images and from all earlier sites. If a few tries find
    none, it takes the best of them, provided that this is at least `least` steps away.
    """
    rows, columns = ground.shape
    best = widest = 0
    for _ in range(_HILL_TRIES):
        cell, nearest = draw(status, rows * columns), gap
        for index in range(1, count + len(group)):
            site = index - len(group)
            other = image(group[index], cell, rows, columns) if site < 0 else sites[site]
            nearest = min(nearest, _steps_between(cell, other, rows, columns))
        if nearest > widest:
            best, widest = cell, nearest
        if widest == gap:
            break
    if widest < least:
        return count
    for player in range(len(group)):
        sites[count + player] = image(group[player], best, rows, columns)
    return count + len(group)


@rare_kernel
def _walk(status: Record, group: Array, ground: Array, neighbours: Array, hill: int, walkers: Array) -> None:
    """Dig the cells that random walkers visit, which gives open ground with ragged lakes."""
    rows, columns = ground.shape
    undug = rows * columns * (65 + draw(status, 28)) // 100
    for walker in range(_WALKERS):
        walkers[walker] = hill if walker < 2 else draw(status, rows * columns)
    while undug > 0:
        walker = draw(status, _WALKERS)
        cell = walkers[walker] = neighbours[as_index(walkers[walker]), draw(status, 4)]
        undug -= _dig_cell(group, ground, cell)
    for cell in range(rows * columns):
        shores = 0
        for way in range(4):
            shores += ground.flat[as_index(neighbours[cell, way])] != BLOCKED
        if shores == 4:
            _dig_cell(group, ground, cell)


@rare_kernel
def _dig_maze(status: Record, group: Array, ground: Array, stack: Array) -> None:
    """Dig square-cornered corridors: a depth-first maze on a lattice, with extra openings and rough walls."""
    rows, columns = ground.shape
    players = len(group)
    # The symmetry must carry the lattice to itself, so each side's nodes are a multiple of the players.
    down = players * max(1, (rows + players * _MAZE_PITCH // 2) // (players * _MAZE_PITCH))
    across = players * max(1, (columns + players * _MAZE_PITCH // 2) // (players * _MAZE_PITCH))
    wall = min(2 + draw(status, 2), (min(rows // down, columns // across) - 1) // 2)
    stack[0], depth, openings = draw(status, down * across), 1, down * across * (25 + draw(status, 25)) // 100
    while depth or openings > 0:
        node = stack[depth - 1] if depth else draw(status, down * across)
        y, x, first, turning = node // across, node % across, draw(status, 4), 1 + 2 * draw(status, 2)
        way = -1 if depth else first
        for turn in range(4 if depth else 0):
            other = (first + turn * turning) % 4
            middle_y = (2 * wrap(y + DY[other], down) + 1) * rows // (2 * down)
            middle_x = (2 * wrap(x + DX[other], across) + 1) * columns // (2 * across)
            if ground[middle_y, middle_x] == BLOCKED:
                way = other
        if way < 0:
            depth -= 1
            continue
        top, left = min(y, y + DY[way]) * rows // down, min(x, x + DX[way]) * columns // across
        bottom = (max(y, y + DY[way]) + 1) * rows // down
        right = (max(x, x + DX[way]) + 1) * columns // across
        _dig(group, ground, left + wall // 2, top + wall // 2, right - left - wall, bottom - top - wall)
        if depth:
            stack[depth] = wrap(y + DY[way], down) * across + wrap(x + DX[way], across)
            depth += 1
        else:
            openings -= players
    for _ in range(rows * columns // (12 * players)):
        _dig(group, ground, draw(status, columns), draw(status, rows), 1, 1)


@allocating_kernel
def _dig_rooms(status: Record, group: Array, ground: Array, sites: Array, count: int) -> None:
    """Dig irregular rooms with thin walls. A room is the cells nearest to a site, and some walls are open."""
    rows, columns = ground.shape
    players = len(group)
    for _ in range(rows * columns // (_ROOM_CELLS * players)):
        count = _add_site(status, group, ground, sites, count, 11, 6)
    open_share, salt = 40 + draw(status, 30), draw(status, 2**20)
    across, down = np.empty((columns, count), np.int32), np.empty((rows, count), np.int32)
    for site in range(count):
        site_x, site_y = xy_of(sites[site], columns)
        for x in range(columns):
            across[x, site] = offset(x, site_x, columns) ** 2
        for y in range(rows):
            down[y, site] = offset(y, site_y, rows) ** 2
    for y in range(rows):
        for x in range(columns):
            if ground[y, x] != BLOCKED:
                continue
            # Each is a squared distance, followed by the bits of its site.
            nearest = runner_up = 2 * (rows * rows + columns * columns) << _SITE_BITS
            for site in range(count):
                found = signed(across[x, site] + down[y, site]) << _SITE_BITS | site
                nearest, runner_up = min(nearest, found), min(runner_up, max(nearest, found))
            is_open = math.sqrt(runner_up >> _SITE_BITS) - math.sqrt(nearest >> _SITE_BITS) > 1.9
            if not is_open:  # a wall is open by a hash of its two sites that is the same in every image
                first, second = as_index(nearest), as_index(runner_up)
                name = _steps_between(sites[first], sites[second], rows, columns)
                name += 997 * (first // players + 1) * (second // players + 1)
                is_open = (name + salt) * (name + salt + 7919) // 13 % 100 < open_share
            if is_open:
                _dig_cell(group, ground, y * columns + x)


@kernel
def _steps_between(one: int, other: int, rows: int, columns: int) -> int:
    (x, y), (other_x, other_y) = xy_of(one, columns), xy_of(other, columns)
    return distance(x, y, other_x, other_y, columns, rows)
