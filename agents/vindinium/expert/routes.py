"""Tables of the shortest ways from each cell, so that a simulated move needs no search.

They depend only on the walls, mines and taverns. They are measured again whenever those change, so they are
no memory of a game.
"""

from typing import NamedTuple

import numpy as np

from envs.core.grid.paths import UNSEEN
from envs.core.kernel import Array, Record, kernel, rare_kernel, record
from envs.core.kernel.indices import as_index, signed
from envs.vindinium.boards import AIR, MINE, TAVERN
from envs.vindinium.features.walks import Walk, explore
from envs.vindinium.state import State, xy_of

TAVERNS, MINES = 4, 60
"""How many of the nearest taverns and mines each cell lists."""
REACH = 7
"""The most steps at which a hero notices another."""
FAR = 255
NOWHERE = 0  # a cell of the rim

SITE = record(
    cell=np.uint16,  # that of the tavern or the mine, or NOWHERE after the last
    steps=np.uint8,  # the moves that it takes to get there and use it, up to FAR
    ways=np.uint8,  # a bit for each direction in which a shortest way begins
)
_SIDE = 2 * REACH + 1


class Routes(NamedTuple):
    """The tables of some games, or without its first axis those of one game."""

    terrain: Array
    """Shape (games, cells), uint8: the tiles that were measured, with all mines neutral."""
    sites: Array
    """Shape (games, cells, TAVERNS + MINES), dtype `SITE`: the taverns and then the mines, nearest first."""
    nearby: Array
    """Shape (games, cells, 15 * 15), uint8: to each cell around, the steps times 16 plus the ways."""
    places: Array
    """Shape (games, cells, 2), int8: each cell's x and y."""


def new_routes(games: int, cells: int) -> Routes:
    return Routes(
        np.zeros((games, cells), np.uint8),
        np.zeros((games, cells, TAVERNS + MINES), SITE),
        np.zeros((games, cells, _SIDE**2), np.uint8),
        np.zeros((games, cells, 2), np.int8),
    )


@kernel
def routes_of(routes: Routes, sight: State, game: int, walk: Walk) -> Routes:
    """Return one game's tables, and measure them first if they are for another board."""
    own = Routes(routes.terrain[game], routes.sites[game], routes.nearby[game], routes.places[game])
    tiles, stride, differs = sight.tiles[game], signed(sight.games[game].stride), False
    for cell in range(len(tiles)):
        differs |= own.terrain[cell] != min(tiles[cell], np.uint8(MINE))
    if differs:
        _measure(own, tiles, stride, walk)
    for hero in sight.heroes[game]:
        if tiles[hero.spawn] != AIR:  # a map file can have that
            _measure_cell(own, tiles, stride, walk, signed(hero.spawn))
    return own


@kernel
def approach(routes: Routes, start: int, goal: int) -> tuple[int, int]:
    """Return the steps from one cell to another and the ways there, or more than `REACH` steps."""
    dx = signed(routes.places[goal, 0]) - signed(routes.places[start, 0])
    dy = signed(routes.places[goal, 1]) - signed(routes.places[start, 1])
    if abs(dx) + abs(dy) > REACH:
        return REACH + 1, 0
    entry = signed(routes.nearby[start, as_index((dy + REACH) * _SIDE + dx + REACH)])
    return entry >> 4, entry & 15


@rare_kernel
def _measure(routes: Routes, tiles: Array, stride: int, walk: Walk) -> None:
    for cell in range(len(tiles)):
        x, y = xy_of(stride, cell)
        routes.terrain[cell] = min(tiles[cell], MINE)
        routes.places[cell, 0], routes.places[cell, 1] = x, y
        if tiles[cell] == AIR:
            _measure_cell(routes, tiles, stride, walk, cell)


@rare_kernel
def _measure_cell(routes: Routes, tiles: Array, stride: int, walk: Walk, cell: int) -> None:
    sites, found = routes.sites[cell], explore(tiles, stride, cell, walk)
    taverns, mines = 0, TAVERNS
    for site in walk.sites[:found]:
        if tiles[site] == TAVERN and taverns < TAVERNS:
            _write(sites[taverns], walk, site)
            taverns += 1
        elif tiles[site] >= MINE and mines < len(sites):
            _write(sites[mines], walk, site)
            mines += 1
    for index in range(taverns, TAVERNS):
        _write(sites[index], walk, NOWHERE)
    if mines < len(sites):
        _write(sites[mines], walk, NOWHERE)
    for dy in range(-REACH, REACH + 1):
        for dx in range(abs(dy) - REACH, REACH - abs(dy) + 1):
            other = cell + dy * stride + dx
            steps = walk.steps[other] if 0 <= other < len(tiles) else UNSEEN
            ways = walk.ways[other] if steps <= REACH else 0
            routes.nearby[cell, (dy + REACH) * _SIDE + dx + REACH] = min(steps, REACH + 1) << 4 | ways


@kernel
def _write(site: Record, walk: Walk, cell: int) -> None:
    site.cell, site.steps, site.ways = cell, min(walk.steps[cell], FAR), walk.ways[cell]
