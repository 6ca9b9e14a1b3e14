"""`graph`: heroes, taverns and mines as nodes, with the walking distances between them as edges.

A row holds a node's features and then its distance to each node. The heroes come first, in order of play from
the observer on. Taverns and mines, which are called sites, follow nearest first until the rows run out.
"""

from typing import NamedTuple

import numpy as np

from envs.core.grid import turned_directions
from envs.core.grid.paths import UNSEEN
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.kernel.indices import as_index, signed, unsigned
from envs.core.rng import derive
from envs.core.stored import stored_as
from envs.core.view import Layout, Symmetries
from envs.vindinium.boards import HEROES, MINE, OWNED, TAVERN
from envs.vindinium.config import Config
from envs.vindinium.features import walks
from envs.vindinium.state import STAY, State, after, xy_of
from envs.vindinium.views import encoding
from envs.vindinium.views.encoding import ACTIONS, FULL

NAMES = (
    *("hero", "tavern", "mine", "own", "next hero's", "third hero's", "last hero's"),
    *("life", "mines", "gold", "time left", "north", "south", "east", "west"),
)
IS_HERO, IS_TAVERN, IS_MINE, WHOSE, LIFE, MINES, GOLD, TIME_LEFT, WAY, EDGES = 0, 1, 2, 3, 7, 8, 9, 10, 11, 15
NO_WAY = 255

_INDEX_BITS, _TIE_BITS = 12, 40
_TAVERNS = 4  # on a generated board


@stored_as("rooms sources sites distances keys shown")
class Canvas(NamedTuple):
    walks: Array
    """Shape (games, 4, 4, cells), int16: the `walks.Walk` of each hero."""
    sources: Array
    """Shape (games, 4), uint16: the cell from which each hero's walk was searched."""
    sites: Array
    """Shape (games, sites + 1), uint16: the cells of taverns and mines, ended by 0."""
    distances: Array
    """Shape (games, sites, sites), uint8: the steps from each site to each other."""
    keys: Array
    """Shape (games, sites), int64: scratch for sorting the sites."""
    shown: Array
    """Shape (games, nodes), int64: the site in each row of the observation."""


def layout(config: Config) -> Layout:
    nodes = config.graph_nodes
    indices = np.arange(nodes * (EDGES + nodes)).reshape(nodes, -1)
    cells = np.tile(indices, (len(ACTIONS), 1, 1))
    cells[:, :, WAY:EDGES] = indices[:, WAY, None] + turned_directions()[:, None]
    compass = np.roll(indices[:, WAY:EDGES], -HEROES, axis=0).ravel()
    parts = dict(zip(NAMES, indices.T, strict=False)) | {"distances": indices[:, EDGES:]}
    symmetries = Symmetries(cells.reshape(len(ACTIONS), -1), ACTIONS, compass)
    return Layout(indices.shape, 1 / FULL, symmetries=symmetries, parts=parts)


def new_canvas(config: Config, games: int) -> Canvas:
    sites = int((config.board.tiles >= TAVERN).sum()) if config.board else config.most_mines + _TAVERNS
    return Canvas(
        walks.new_walks((config.largest_size + 2) ** 2, games, HEROES),
        np.zeros((games, HEROES), np.uint16),
        np.zeros((games, sites + 1), np.uint16),
        np.zeros((games, sites, sites), np.uint8),
        np.zeros((games, sites), np.int64),
        np.zeros((games, config.graph_nodes), np.int64),
    )


@kernel
def refresh(sight: State, canvas: Canvas, game: int, new_game: bool) -> None:
    if new_game:
        _measure_board(sight, canvas, game)


@kernel
def _steps(canvas: Canvas, game: int, hero: int, cell: int) -> int:
    steps = signed(walks.walk_in(canvas.walks[game, hero]).steps[cell])
    return min(steps, NO_WAY - 1) if steps < UNSEEN else NO_WAY


@rare_kernel
def _measure_board(sight: State, canvas: Canvas, game: int) -> None:
    tiles, sites, count = sight.tiles[game], canvas.sites[game], 0
    canvas.sources[game] = 0
    for cell in range(len(tiles)):
        if tiles[cell] >= TAVERN and count < len(sites) - 1:
            sites[count] = cell
            count += 1
    sites[count] = 0
    for site in range(count):
        walks.explore(tiles, sight.games[game].stride, sites[site], walks.walk_in(canvas.walks[game, 0]))
        for other in range(count):
            canvas.distances[game, site, other] = _steps(canvas, game, 0, sites[other])


@kernel
def _tie_break(heroes: Array, stride: int, cell: int) -> int:
    """A hash of a cell's distances to heroes and spawn cells, which no symmetry changes."""
    (x, y), mixed = xy_of(stride, cell), 0
    for index in range(HEROES):
        for mark in (heroes[index].cell, heroes[index].spawn):
            its_x, its_y = xy_of(stride, mark)
            mixed = mixed * 127 + (its_x - x) ** 2 + (its_y - y) ** 2
    return signed(derive(unsigned(0), mixed) >> np.uint64(64 - _TIE_BITS))


@kernel
def _sort_sites(sight: State, canvas: Canvas, game: int, player: int) -> int:
    """Fill `shown`, and return how many of its rows are in use."""
    sites, keys, stride, count = canvas.sites[game], canvas.keys[game], sight.games[game].stride, 0
    while sites[count]:
        steps = _steps(canvas, game, player, sites[count])
        tie_break = _tie_break(sight.heroes[game], stride, sites[count])
        key = (steps << _TIE_BITS | tie_break) << _INDEX_BITS | count
        at = count
        while at and keys[at - 1] > key:
            keys[at] = keys[at - 1]
            at -= 1
        keys[at] = key
        count += 1
    rows = min(HEROES + count, canvas.shown.shape[1])
    for row in range(HEROES, rows):
        canvas.shown[game, row] = keys[row - HEROES] & (1 << _INDEX_BITS) - 1
    return rows


@rare_kernel
def observe(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    heroes, stride, shown = sight.heroes[game], sight.games[game].stride, canvas.shown[game]
    ways, width = walks.walk_in(canvas.walks[game, player]).ways, EDGES + canvas.shown.shape[1]
    for index in range(HEROES):
        if canvas.sources[game, index] != heroes[index].cell:
            canvas.sources[game, index] = heroes[index].cell
            walk = walks.walk_in(canvas.walks[game, index])
            walks.explore(sight.tiles[game], stride, heroes[index].cell, walk)
    rows = _sort_sites(sight, canvas, game, player)
    out[:] = 0
    for row in range(rows):
        node, hero = out[row * width :], after(player, row)
        cell = heroes[hero].cell if row < HEROES else canvas.sites[game, as_index(shown[row])]
        tile = sight.tiles[game, cell]
        if row < HEROES:
            node[IS_HERO] = node[WHOSE + row] = FULL
            node[LIFE] = encoding.life_byte(sight, game, hero)
            node[MINES] = encoding.mines_byte(sight, game, hero)
            node[GOLD] = encoding.gold_byte(sight, game, hero)
            node[TIME_LEFT] = encoding.time_byte(sight, game)
        else:
            node[IS_MINE if tile >= MINE else IS_TAVERN] = FULL
            if tile >= OWNED:
                node[WHOSE + after(as_index(tile) - OWNED, -player)] = FULL
            for other in range(HEROES, rows):
                node[EDGES + other] = canvas.distances[game, as_index(shown[row]), as_index(shown[other])]
        for other in range(HEROES):
            steps = _steps(canvas, game, after(player, other), cell)
            node[EDGES + other] = out[other * width + EDGES + row] = steps
        for direction in range(STAY):
            node[WAY + direction] = FULL * (ways[cell] >> direction & 1)
