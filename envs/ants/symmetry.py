"""The symmetries that make a map fair. They are found in a fixed map, and listed for the generators."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from envs.ants.fixed_map import ANT_ON_HILL, HILL, WATER, FixedMap
from envs.core.grid import distance
from envs.core.grid.paths import BLOCKED, UNSEEN, flood, neighbours
from envs.core.kernel import Array, kernel

# The bits of an orientation, as the contest numbers them. Transposing comes first.
FLIP_ROWS, FLIP_COLUMNS, TRANSPOSE = 1, 2, 4
HALF_TURN = FLIP_ROWS | FLIP_COLUMNS

_LAND, _WATER, _OWN_HILL, _OTHER_HILL = range(4)
_NAMES = ("land", "water", "a hill", "an enemy's hill")
_PROBE = (1, 2)  # the offset of the probe cell from player 0's first hill


class Placement(NamedTuple):
    """Carries player 0's part of the map to another player's: it flips or transposes, and then shifts."""

    dy: int
    dx: int
    orientation: int


Symmetry = tuple[Placement, ...]
"""One placement for each player."""


@kernel
def oriented(y: Any, x: Any, orientation: int) -> tuple[Any, Any]:
    """Flip or transpose the coordinates of a cell about the origin."""
    if orientation & TRANSPOSE:
        y, x = x, y
    return -y if orientation & FLIP_ROWS else y, -x if orientation & FLIP_COLUMNS else x


def placement(fixed_map: FixedMap, hill_y: int, hill_x: int, orientation: int) -> Placement:
    """Return the placement with this orientation that carries player 0's first hill to a given cell."""
    y, x = oriented(*_anchor(fixed_map), orientation)
    return Placement((hill_y - y) % len(fixed_map.rows), (hill_x - x) % len(fixed_map.rows[0]), orientation)


@lru_cache(maxsize=32)
def of_map(fixed_map: FixedMap) -> tuple[Symmetry, ...]:
    """Return every symmetry that the contest's engine finds in a map. A map without one is refused."""
    _check_hill_counts(fixed_map)
    fitting = [[Placement(0, 0, 0)], *(_fitting(fixed_map, player) for player in range(1, fixed_map.players))]
    found = tuple(_consistent(fixed_map, fitting, ()))
    if not found:
        cause = "unfair map: each player's world is a copy of player 0's, but no symmetry joins them all"
        raise fixed_map.fault(_anchor(fixed_map)[0], cause)
    return found


@lru_cache(maxsize=32)
def check_connected(fixed_map: FixedMap) -> None:
    """Raise `InputError` unless an ant can walk from every hill to every other."""
    rows, columns = fixed_map.glyphs.shape
    steps = np.where(fixed_map.glyphs.ravel() == WATER, BLOCKED, UNSEEN)
    queue = np.zeros(rows * columns, np.int64)
    queue[0] = fixed_map.hills[0][0] * columns + fixed_map.hills[0][1]
    steps[queue[0]] = 0
    flood(neighbours(columns, rows, wraps=True), steps, queue, 1, UNSEEN - 1)
    for y, x, _ in fixed_map.hills:
        if steps[y * columns + x] == UNSEEN:
            raise fixed_map.fault(y, f"no path leads from the first hill to the one in column {x}")


def for_generators(rows: int, columns: int, players: int) -> tuple[list[Symmetry], list[Symmetry]]:
    """Return the symmetries that a generated map can have: those that only shift, and all others."""

    def about_middle(orientation: int, dy: int = 0, dx: int = 0) -> Placement:
        flips_rows, flips_columns = bool(orientation & FLIP_ROWS), bool(orientation & FLIP_COLUMNS)
        return Placement((dy - flips_rows) % rows, (dx - flips_columns) % columns, orientation)

    others: list[Symmetry] = []
    if players % 2 == 0:
        for shifts in _widest_shifts(rows, columns, players // 2):
            others.append(shifts + tuple(about_middle(HALF_TURN, dy, dx) for dy, dx, _ in shifts))
    point_groups = [(0, FLIP_COLUMNS if columns >= rows else FLIP_ROWS), (0, 1, 2, 3)]
    if rows == columns:
        point_groups += [(0, TRANSPOSE | FLIP_ROWS, HALF_TURN, TRANSPOSE | FLIP_COLUMNS), tuple(range(8))]
    others += [tuple(map(about_middle, group)) for group in point_groups if len(group) == players]
    return _widest_shifts(rows, columns, players), others


def _widest_shifts(rows: int, columns: int, count: int) -> list[Symmetry]:
    """Return the cyclic groups of shifts that keep the images of a cell furthest apart."""

    def gap(group: Symmetry) -> int:
        return min((distance(0, 0, dx, dy, columns, rows) for dy, dx, _ in group[1:]), default=0)

    groups = [
        tuple(Placement(k * rows // count, k * slant % count * columns // count, 0) for k in range(count))
        for slant in range(count)
    ]
    return [group for group in groups if gap(group) == max(map(gap, groups))]


def _anchor(fixed_map: FixedMap) -> tuple[int, int]:
    return next((y, x) for y, x, owner in fixed_map.hills if owner == 0)


def _image(fixed_map: FixedMap, placed: Placement, y: Any, x: Any) -> tuple[Any, Any]:
    y, x = oriented(y, x, placed.orientation)
    return (y + placed.dy) % len(fixed_map.rows), (x + placed.dx) % len(fixed_map.rows[0])


def _check_hill_counts(fixed_map: FixedMap) -> None:
    owners = [owner for *_, owner in fixed_map.hills]
    counts = [owners.count(player) for player in range(fixed_map.players)]
    if not owners:
        raise fixed_map.fault(0, "the map has no hill")
    if min(counts) != max(counts):
        most, fewest = counts.index(max(counts)), counts.index(min(counts))
        row = [y for y, _, owner in fixed_map.hills if owner == most][counts[fewest]]
        cause = f"player {most} has {counts[most]} of the hills and player {fewest} has {counts[fewest]}"
        raise fixed_map.fault(row, f"unfair map: {cause}")


def _world(fixed_map: FixedMap, player: int) -> Array:
    owners = fixed_map.owners(HILL, ANT_ON_HILL)
    kinds = [fixed_map.glyphs == WATER, owners == player, owners >= 0]
    return np.select(kinds, [_WATER, _OWN_HILL, _OTHER_HILL], _LAND)


def _fitting(fixed_map: FixedMap, player: int) -> list[Placement]:
    """Return the placements under which this player's map equals player 0's, or name the first misfit."""
    first, own = _world(fixed_map, 0), _world(fixed_map, player)
    y, x = np.ix_(*map(range, first.shape))
    y, x = y + _anchor(fixed_map)[0], x + _anchor(fixed_map)[1]
    source = first[_image(fixed_map, Placement(0, 0, 0), y, x)]
    hills = [hill[:2] for hill in fixed_map.hills if hill[2] == player]
    tried = [placement(fixed_map, *hill, orientation) for hill in hills for orientation in range(8)]
    misfits = [np.count_nonzero(own[_image(fixed_map, placed, y, x)] != source) for placed in tried]
    if min(misfits):
        nearest = tried[misfits.index(min(misfits))]
        at_y, at_x = np.argwhere(own[_image(fixed_map, nearest, y, x)] != source)[0]
        misfit = y[at_y, 0], x[0, at_x]
        ours, theirs = _image(fixed_map, Placement(0, 0, 0), *misfit), _image(fixed_map, nearest, *misfit)
        line = f"line {fixed_map.lines[theirs[0]]}" if fixed_map.lines else f"row {theirs[0]}"
        raise fixed_map.fault(
            ours[0],
            f"unfair map: player 0 has {_NAMES[first[ours]]} in column {ours[1]}, "
            f"where player {player} has {_NAMES[own[theirs]]} ({line}, column {theirs[1]})",
        )
    return [placed for placed, count in zip(tried, misfits, strict=True) if not count]


def _consistent(fixed_map: FixedMap, fitting: list[list[Placement]], chosen: Symmetry) -> Iterator[Symmetry]:
    """Yield each way to complete `chosen` in which every placement permutes the images of a probe cell."""
    y, x = _anchor(fixed_map)
    marks = {_image(fixed_map, placed, y + _PROBE[0], x + _PROBE[1]) for placed in chosen}
    images = [{_image(fixed_map, placed, *mark) for mark in marks} for placed in chosen]
    if len(chosen) == fixed_map.players:
        if all(image == marks for image in images):
            yield chosen
    elif len(marks.union(*images)) <= fixed_map.players:
        for placed in fitting[len(chosen)]:
            yield from _consistent(fixed_map, fitting, (*chosen, placed))
