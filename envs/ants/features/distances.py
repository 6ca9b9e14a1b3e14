"""Breadth-first searches over what one player knows, for the `fields` view and the bots.

Unexplored cells count as land. Ants are taken in reading order, so nothing depends on their slots.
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

# The planes, by cell number. GROUND is UNSEEN or BLOCKED, and the next five are walking distances:
# to own hills, enemy hills, enemies, the unexplored, and the ants of the last `spread`.
GROUND, HOME, RAID, FRONT, FRONTIER, REACH = range(6)
# Of the last `spread`: the cell of the nearest ant, and a bit for each of its first steps this way.
NEAREST, WAYS = range(6, 8)
# The enemies that are in battle range, and those that a move can bring there.
CONTACT, THREAT = range(8, 10)
# On an ant's cell: the cell, distance and first steps of its food. On food: whether an ant has it.
OWN_FOOD, FOOD_STEPS, FOOD_WAYS, CLAIMED = range(10, 14)
PLANES = 14

# The lists of cell numbers.
QUEUE, ANTS, FOOD = range(3)

NO_FOOD = -1
FAR = UNSEEN - 1
STALE = 40
"""The age at which a cell is as worth a look as a cell that has been seen can be."""

COUNTS = record(ants=np.int64, food=np.int64)
APPROACH = record(dx=np.int64, dy=np.int64, moves=np.int64)

_NO_ANT = 1 << 30  # a bit above every cell's number
_FALLOFF = (100 / np.maximum(np.arange(256), 1) ** 2).astype(np.float32)


class DistanceMaps(NamedTuple):
    """Scratch space. The last four have a first axis, with a place for each survey that is kept at once."""

    neighbours: Array
    approaches: Array
    """The offsets that up to two moves can bring into battle range, with the moves that it takes."""
    counts: Array
    planes: Array
    lists: Array
    pulls: Array
    """By ant's cell and direction: how much there is to see that way, among the cells nearest to this ant."""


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
    """List the ants and the food, and fill GROUND, HOME, RAID, CONTACT and THREAT."""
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
        for index in range(colony.hills):
            hill = sight.known_hills[game, player, index]
            if hill.standing and (hill.owner == 0) == (plane == HOME):
                queue[sources] = hill.y * size.cols + hill.x
                sources += 1
        measure(maps, entry, plane, sources, FAR, False)
    planes[CONTACT] = planes[THREAT] = 0
    for index in range(colony.enemies):
        enemy = sight.sightings[game, player, index]
        for near in range(len(maps.approaches)):
            approach = maps.approaches[near]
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
    """The number of a cell that may be off the board."""
    return as_index(wrap(signed(y), rows) * columns + wrap(signed(x), columns))


@rare_kernel
def measure(maps: DistanceMaps, entry: int, plane: int, sources: int, limit: int, is_wary: bool) -> int:
    """Fill a plane with the steps from the first cells of the queue. A wary search keeps out of battle range.

    Returns how many cells the queue then holds, nearest first.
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
    enemies, queue = sight.layers[game, player, state.ENEMIES], maps.lists[entry, QUEUE]
    measure(maps, entry, FRONT, bits.list_cells(enemies, sight.rules[game].cols, queue), FAR, False)


@kernel
def find_frontier(maps: DistanceMaps, entry: int, ages: Array) -> None:
    """Fill FRONTIER from the unexplored cells that a path leads to, or else from those that are stale."""
    planes, queue = maps.planes[entry], maps.lists[entry, QUEUE]
    is_homeless = maps.counts[entry].ants == 0 or planes[HOME, maps.lists[entry, ANTS, 0]] >= UNSEEN
    steps, sources, least = planes[GROUND if is_homeless else HOME], 0, UNKNOWN
    while not sources and least:
        for cell in range(planes.shape[1]):
            queue[as_index(sources)] = cell  # kept only if it counts, which spares a branch
            sources += (ages[cell] >= least) & (steps[cell] < UNSEEN + is_homeless)
        least = least // 4
    measure(maps, entry, FRONTIER, sources, FAR, False)


@rare_kernel
def assign_cells(
    maps: DistanceMaps, entry: int, ages: Array, food_range: int, novelty: float, watch: float, is_wary: bool
) -> None:
    """Send each food its nearest ant, then divide the map among the ants that are left.

    Those take the food that is left, or else are pulled by what they alone are nearest to. So no two ants
    have one goal, and a step towards a goal only makes it more that ant's own.
    An unexplored cell pulls `novelty` times as much as a stale one, and one near home `watch` times more.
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
        for index in range(counts.food):
            food = lists[FOOD, index]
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
    """Fill REACH, NEAREST and WAYS from the ants that have no meal."""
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
    steps = maps.planes[entry, plane]
    return steps[maps.neighbours[cell, way]] < min(steps[cell], UNSEEN)
