"""What a recurrent network remembers: one vector for each unit, from its first row to its last."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from envs.core.kernel import Array
from envs.core.rows import Rows

WIDTH = 64
"""The length of a unit's memory."""


@dataclass
class Recall:
    """The memories with which a recurrent network reads a table of rows. Reading replaces them."""

    memories: Tensor
    """Shape `(units, WIDTH)`: each unit's memory before its first row, and afterwards after its last."""
    counts: Tensor | None = None
    """If units have several rows: how many have a first row, a second, and so on, as int64 on the CPU. The
    table then holds all first rows, then all second rows, and units with more rows come first in each."""


def new_memories(games: int, seats: int, dtype: type) -> Array:
    """Return a table by game, player and slot. `remembered` makes room for more slots."""
    return np.zeros((games, seats, 1, WIDTH), dtype)


def recalled(table: Array, rows: Rows) -> Array:
    """Return a copy of each row's memory. That of a new unit is 0, whoever had its slot before."""
    is_known = ~rows.first & (rows.slot < table.shape[2])
    return table[rows.game, rows.player, rows.slot * is_known] * is_known[:, None]


def remembered(table: Array, rows: Rows, memories: Array) -> Array:
    """Write each row's memory into the table, or into a larger copy, and return that."""
    if (slots := int(rows.slot.max(initial=0)) + 1) > table.shape[2]:
        table = np.pad(table, ((0, 0), (0, 0), (0, slots), (0, 0)))
    table[rows.game, rows.player, rows.slot] = memories
    return table
