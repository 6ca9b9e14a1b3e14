"""Breadth-first searches over what one player knows, for the views and for the bots.

Call `prepare` first, and then `find_enemies`, `find_frontier` or `assign_cells` as needed. Each fills planes
of one entry of a `DistanceMaps`.

Unexplored cells count as land. Ants are taken in reading order, so no result depends on their slots.
"""

import math
from typing import NamedTuple

import numpy as np

from envs.ants import bits, state
from envs.ants.features.ages import UNKNOWN
from envs.ants.state import STAY, Sight
from envs.core.grid import paths, wrap
from envs.core.grid.paths import BLOCKED, UNSEEN, flood
from envs.core.kernel import Array, kernel, rare_kernel, record
from envs.core.kernel.indices import as_index, signed

# The planes, by cell number. GROUND is BLOCKED on water and UNSEEN elsewhere. The next five are walking
# distances: to own hills, to enemy hills, to enemies, to unexplored cells, and from the last search's start.
GROUND, HOME, RAID, FRONT, FRONTIER, REACH = range(6)
# After `_spread`: the cell of the nearest ant, and a bit for each first step of its shortest paths here.
NEAREST, WAYS = range(6, 8)
# The number of enemies in battle range of a cell, and of those that are at most one move from that.
CONTACT, THREAT = range(8, 10)
# On an ant's cell, the first three are the cell of its food, the distance to that, and a bit for each first
# step towards it. On a food's cell, CLAIMED says whether an ant has been given it.
OWN_FOOD, FOOD_STEPS, FOOD_WAYS, CLAIMED = range(10, 14)
PLANES = 14

# The lists of cell numbers.
QUEUE, ANTS, FOOD = range(3)

NO_FOOD = -1
FAR = UNSEEN - 1
STALE = 40
"""The age from which a cell that has been seen pulls an ant with its full strength."""

COUNTS = record(ants=np.int64, food=np.int64)
APPROACH = record(dx=np.int64, dy=np.int64, moves=np.int64)

_NO_ANT = 1 << 30  # a bit above every cell's number
_FALLOFF = (100 / np.maximum(np.arange(256), 1) ** 2).astype(np.float32)


class DistanceMaps(NamedTuple):
    """The results of the searches, and their scratch space.

    The last four arrays have a first axis of entries. A view keeps an entry for each game, and a bot has just
    one.
    """

    neighbours: Array
    """The next cell, by cell number and direction."""
    approaches: Array
    """The offsets from which at most two moves reach battle range, sorted by the moves that it takes."""
    counts: Array
    """The lengths of the lists `ANTS` and `FOOD`."""
    planes: Array
    """The planes that are named above, by cell number."""
    lists: Array
    """The lists `QUEUE`, `ANTS` and `FOOD`, which hold cell numbers."""
    pulls: Array
    """By an ant's cell and direction, how much there is to explore among the cells nearest to that ant."""


def new_distance_maps(rows: int, columns: int, attackradius2: int, entries: int) -> DistanceMaps:
    span = range(-math.isqrt(attackradius2) - 2, math.isqrt(attackradius2) + 3)
    in_range = [(x, y) for y in span for x in span if x * x + y * y <= attackradius2]
    offsets = [(x, y, min(abs(x - a) + abs(y - b) for a, b in in_range)) for y in span for x in span]
    return DistanceMaps(
        paths.neighbours(columns, rows, wraps=True),
        np.array([offset for moves in range(3) for offset in offsets if offset[2] == moves], APPROACH),
        np.zeros(entries, COUNTS),
        np.zeros((entries, PLANES, rows * columns), np.int32),
        np.zeros((entries, 3, rows * columns), np.int32),
        np.zeros((entries, rows * columns, STAY), np.float32),
    )


@rare_kernel
def prepare(sight: Sight, maps: DistanceMaps, entry: int, game: int, player: int) -> None:
    """List a player's ants and the known food, and fill `GROUND`, `HOME`, `RAID`, `CONTACT` and `THREAT`."""
    size, colony, layers = sight.rules[game], sight.colonies[game, player], sight.layers[game, player]
    planes, lists, counts = maps.planes[entry], maps.lists[entry], maps.counts[entry]
    queue = lists[QUEUE]
    planes[GROUND] = UNSEEN
    for index in range(bits.list_cells(layers[state.WATER], size.cols, queue)):
        planes[GROUND, queue[index]] = BLOCKED
    counts.ants = bits.list_cells(layers[state.FRIENDS], size.cols, lists[ANTS])
    counts.food = bits.list_cells(layers[state.FOOD], size.cols, lists[FOOD])
    for plane in range(HOME, RAID + 1):
        sources = 0
        for hill in sight.known_hills[game, player, : colony.hills]:
            if hill.standing and (hill.owner == 0) == (plane == HOME):
                queue[sources] = hill.y * size.cols + hill.x
                sources += 1
        measure(maps, entry, plane, sources, FAR, False)
    planes[CONTACT] = planes[THREAT] = 0
    for enemy in sight.sightings[game, player, : colony.enemies]:
        for approach in maps.approaches:
            if approach.moves > 1:
                break
            cell = cell_at(size.rows, size.cols, enemy.x + approach.dx, enemy.y + approach.dy)
            planes[THREAT, cell] += 1
            planes[CONTACT, cell] += approach.moves == 0


@kernel
def strongest(pulls: Array) -> float:
    """Return the largest of an ant's four pulls."""
    return max(max(pulls[0], pulls[1]), max(pulls[2], pulls[3]))


@kernel
def cell_at(rows: int, columns: int, x: int, y: int) -> int:
    """Return the number of the cell (x, y), which is first wrapped onto the map."""
    return as_index(wrap(signed(y), rows) * columns + wrap(signed(x), columns))


@rare_kernel
def measure(maps: DistanceMaps, entry: int, plane: int, sources: int, limit: int, is_wary: bool) -> int:
    """Fill a plane with the walking distance from the first `sources` cells of the queue, up to `limit`.

    A wary search keeps out of the enemies' battle range. Returns the number of cells reached, which the queue
    then holds with the nearest first.
    """
    steps, queue = maps.planes[entry, plane], maps.lists[entry, QUEUE]
    ground, contact = maps.planes[entry, GROUND], maps.planes[entry, CONTACT]
    for cell in range(len(steps)):
        steps[cell] = BLOCKED if is_wary & (contact[cell] > 0) else ground[cell]
    for index in range(sources):
        steps[queue[index]] = 0
    return flood(maps.neighbours, steps, queue, sources, limit)


@kernel
def find_enemies(sight: Sight, maps: DistanceMaps, entry: int, game: int, player: int) -> None:
    """Fill `FRONT` with the walking distance to the nearest visible enemy."""
    enemies, queue = sight.layers[game, player, state.ENEMIES], maps.lists[entry, QUEUE]
    measure(maps, entry, FRONT, bits.list_cells(enemies, sight.rules[game].cols, queue), FAR, False)


@kernel
def find_frontier(maps: DistanceMaps, entry: int, ages: Array) -> None:
    """Fill `FRONTIER` with the distance to the reachable unexplored cells, or if none is left to old ones."""
    planes, queue = maps.planes[entry], maps.lists[entry, QUEUE]
    is_homeless = maps.counts[entry].ants == 0 or planes[HOME, maps.lists[entry, ANTS, 0]] >= UNSEEN
    steps, sources, least = planes[GROUND if is_homeless else HOME], 0, UNKNOWN
    while not sources and least:
        for cell in range(planes.shape[1]):
            queue[as_index(sources)] = cell  # overwritten unless it counts, which avoids a branch
            sources += (ages[cell] >= least) & (steps[cell] < UNSEEN + is_homeless)
        least = least // 4
    measure(maps, entry, FRONTIER, sources, FAR, False)


@rare_kernel
def assign_cells(
    maps: DistanceMaps, entry: int, ages: Array, food_range: int, novelty: float, watch: float, is_wary: bool
) -> None:
    """Give each food to its nearest ant, and then divide the map among the ants that have no food.

    The first round reaches `food_range` steps. In the second, the other ants take the food that is left, and
    each is pulled towards the unseen cells that it is the nearest to. So no two ants have the same goal, and
    a step towards a goal never hands it to another ant.

    An unexplored cell pulls `novelty` times as much as a stale one. A cell near an own hill pulls `1 + watch`
    times as much as another.
    """
    planes, lists, counts = maps.planes[entry], maps.lists[entry], maps.counts[entry]
    ants = lists[ANTS, : counts.ants]
    for ant in ants:
        planes[OWN_FOOD, ant], planes[FOOD_STEPS, ant] = NO_FOOD, food_range + 1
        maps.pulls[entry, ant] = 0
    for index in range(counts.food):
        planes[CLAIMED, lists[FOOD, index]] = False
    reached = 0
    for is_last in range(0 if counts.food else 1, 2):
        reached = _spread(maps, entry, FAR if is_last else food_range, is_wary)
        for food in lists[FOOD, : counts.food]:
            ant, steps = planes[NEAREST, food], planes[REACH, food]
            if steps < UNSEEN and not planes[CLAIMED, food] and steps < planes[FOOD_STEPS, ant]:
                planes[OWN_FOOD, ant], planes[FOOD_STEPS, ant] = food, steps
                planes[FOOD_WAYS, ant] = planes[WAYS, food] if steps > 1 else 1 << STAY
        for ant in ants:
            if planes[OWN_FOOD, ant] != NO_FOOD:
                planes[CLAIMED, planes[OWN_FOOD, ant]] = True

    for index in range(reached):
        cell = as_index(lists[QUEUE, index])
        if ages[cell]:
            worth = novelty if ages[cell] == UNKNOWN else min(ages[cell], STALE) / STALE
            near_home = 1 + watch * (planes[HOME, cell] < 16)
            worth *= _FALLOFF[min(as_index(planes[REACH, cell]), 255)] * near_home
            pulls, ways = maps.pulls[entry, as_index(planes[NEAREST, cell])], planes[WAYS, cell]
            for way in range(STAY):
                pulls[way] += np.float32(worth) * np.float32(ways >> way & 1)


@kernel
def _spread(maps: DistanceMaps, entry: int, limit: int, is_wary: bool) -> int:
    """Fill `REACH`, `NEAREST` and `WAYS` from the ants that have no food of their own."""
    planes, queue = maps.planes[entry], maps.lists[entry, QUEUE]
    steps, nearest, ways = planes[REACH], planes[NEAREST], planes[WAYS]
    sources = 0
    for ant in maps.lists[entry, ANTS, : maps.counts[entry].ants]:
        if planes[OWN_FOOD, ant] == NO_FOOD:
            queue[sources], nearest[ant], ways[ant] = ant, ant, 0
            sources += 1
    reached = measure(maps, entry, REACH, sources, limit, is_wary)
    for index in range(as_index(sources), reached):
        cell, ant, first_steps = as_index(queue[index]), _NO_ANT, 0
        back = steps[cell] - 1
        for way in range(STAY):
            before = as_index(maps.neighbours[cell, way])
            offered = as_index(nearest[before]) | _NO_ANT * (steps[before] != back)
            ant = offered if ant >= _NO_ANT else ant
            # Directions come in opposite pairs. An ant's own cell has no ways.
            first_steps |= (ways[before] | (back == 0) << (way ^ 1)) * ((offered == ant) & (ant < _NO_ANT))
        nearest[cell], ways[cell] = ant, first_steps
    return reached


@kernel
def is_downhill(maps: DistanceMaps, entry: int, plane: int, cell: int, way: int) -> bool:
    """Return whether a step from `cell` in the direction `way` lowers the distance in a plane."""
    steps = maps.planes[entry, plane]
    return steps[maps.neighbours[cell, way]] < min(steps[cell], UNSEEN)
