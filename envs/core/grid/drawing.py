"""How a game draws a whole board as planes, for `Batch.boards`, `Batch.states` and `Game.overview`.

A game's kernel gives each value in its own units, together with the `top` of that plane. Planes of floats get
the value as it is. Planes of bytes get 255 for `top` and for anything larger.

A batch keeps its planes from step to step, because writing them all takes many times as long as a step. What
`mark` and `add` write is erased before the next drawing. What `put` and `fill` write stays.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from envs.core.kernel import Array, Compiled, Record, kernel, record
from envs.core.kernel.arrays import read_only
from envs.core.kernel.indices import as_index
from envs.core.view import Layout, in_a_row

FULL = 255

DRAWN = record(
    seed=np.int64,  # the seed of the game that the planes show
    number=np.int64,  # its episode's number, or a negative one if they show no game
    steps=np.int64,  # the steps that it had played
    marks=np.int64,  # how many values were marked, which may be more than `Drawing.marks` holds
)


class Drawing(NamedTuple):
    """The planes of one game, as one player sees it."""

    values: Array
    """The planes as one flat array, uint8 or float32."""
    height: int
    width: int
    marks: Array
    """The flat indices of the values to erase: uint32."""
    drawn: Record
    """A `DRAWN` record."""


def named_planes(names: Sequence[str], height: int, width: int, filled: tuple[str, ...] = ()) -> Layout:
    """Return the layout of one plane of bytes for each name.

    The planes whose names end with one of `filled` are those that `fill` writes.
    """
    uniform = tuple(plane for plane, name in enumerate(names) if name.endswith(filled))
    parts = in_a_row(dict.fromkeys(names, (height, width)))
    return Layout((len(names), height, width), 1 / FULL, parts=parts, uniform=uniform)


def owners(players: int) -> list[str]:
    """Return the words that begin the names of each player's planes: "own", "rival 1" and so on."""
    return ["own", *(f"rival {number}" for number in range(1, players))]


@kernel
def seats_after(player: int, owner: int, players: int) -> int:
    """Return where an owner's planes come for a player: 0 for itself, 1 for the next seat and so on."""
    return as_index(owner - player + (players if owner < player else 0))


@kernel
def encoded(out: Drawing, value: float, top: float) -> float:
    """Return the number to store for a value. Storing it as a byte drops its fraction."""
    return min(value * (FULL / top) + 0.5, FULL) if out.values.itemsize == 1 else value


@kernel
def put(out: Drawing, plane: int, y: int, x: int, value: float, top: float = 1.0) -> None:
    """Write a value that stays until it is overwritten."""
    out.values[_index(out, plane, y, x)] = encoded(out, value, top)


@kernel
def put_row(out: Drawing, plane: int, y: int, cells: Array, kind: int) -> None:
    """Like `put` for a whole row: 1 where the first `out.width` of `cells` equal `kind`, and 0 elsewhere."""
    row, number = out.values[_index(out, plane, y, 0) :], out.values.dtype.type
    one, zero, wanted = number(encoded(out, 1.0, 1.0)), number(0), cells.dtype.type(kind)
    for x in range(out.width):
        row[x] = one if cells[x] == wanted else zero


@kernel
def fill(out: Drawing, plane: int, value: float, top: float = 1.0) -> None:
    """Write one value all over a plane, unless it is there already."""
    _fill(out, _index(out, plane, 0, 0), out.height * out.width, encoded(out, value, top))


@kernel
def fill_row(out: Drawing, plane: int, y: int, value: float, top: float = 1.0) -> None:
    """Like `fill`, for one row of a plane."""
    _fill(out, _index(out, plane, y, 0), out.width, encoded(out, value, top))


@kernel
def _fill(out: Drawing, start: int, count: int, number: float) -> None:
    stored = out.values.dtype.type(number)
    if out.values[start] != stored:
        part = out.values[start : start + count]
        for at in range(len(part)):
            part[at] = stored


@kernel
def mark(out: Drawing, plane: int, y: int, x: int, value: float, top: float = 1.0) -> None:
    """Write a value that the next drawing begins by erasing."""
    at = _index(out, plane, y, x)
    out.values[at] = encoded(out, value, top)
    _remember(out, at)


@kernel
def add(out: Drawing, plane: int, y: int, x: int, value: float, top: float = 1.0) -> None:
    """Like `mark`, but add to what the cell has."""
    values, at = out.values, _index(out, plane, y, x)
    if out.values.itemsize == 1:
        values[at] = min(int(values[at]) + int(encoded(out, value, top)), FULL)
    else:
        values[at] += value
    _remember(out, at)


@kernel
def _index(out: Drawing, plane: int, y: int, x: int) -> int:
    return as_index((plane * out.height + y) * out.width + x)


@kernel
def _remember(out: Drawing, at: int) -> None:
    count = out.drawn.marks
    if count < len(out.marks):
        out.marks[as_index(count)] = at
    out.drawn.marks = count + 1


def as_floats(draw: Callable[..., None], state: Any, game: int, shape: tuple[int, ...]) -> Array:
    """Return what a game's `draw_state` draws for player 0, as a new float32 array of this shape."""
    planes, game = np.zeros(shape, np.float32), range(len(state[0]))[game]
    _float_drawer(draw)(
        read_only(state), game, planes.ravel(), *shape[1:], np.zeros(0, np.uint32), np.zeros(1, DRAWN)
    )
    return planes


@cache
def _float_drawer(draw: Callable[..., None]) -> Compiled:
    def draw_floats(
        state: Any, game: int, values: Array, height: int, width: int, marks: Array, drawn: Array
    ) -> None:
        draw(state, game, 0, Drawing(values, height, width, marks, drawn[0]), False)

    return Compiled(draw_floats, variant=draw.__module__)
