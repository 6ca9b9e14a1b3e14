"""Builds the `Layout` of a view on a square-celled board, with the tables of its eight symmetries."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from envs.core.grid import turned_directions, turned_squares
from envs.core.kernel import Array
from envs.core.view import Layout, Symmetries, in_a_row


def turned_actions(actions: int) -> Array:
    """Return `Symmetries.actions` for this many actions, of which the first four are the directions."""
    return np.column_stack([turned_directions(), np.tile(np.arange(4, actions), (8, 1))])


def grid_layout(
    parts: Mapping[str, Array], actions: Array, compass: ArrayLike, shape: tuple[int, ...] = (), **fields: Any
) -> Layout:
    """Return the layout of a view whose symmetries follow from the shapes of its parts.

    A square part shows cells of the board, and turns with it. The first axis of any other list or table goes
    by action. A single number is the same under every symmetry.

    Args:
        parts: The `Layout.parts`, which must cover the whole observation.
        actions: The `Symmetries.actions`.
        compass: The `Symmetries.compass`.
        shape: The shape of an observation, if it is not flat.
        **fields: The other fields of the `Layout`.
    """
    size = 1 + max(int(indices.max()) for indices in parts.values())
    cells = np.tile(np.arange(size), (len(actions), 1))
    for indices in (part for part in parts.values() if part.ndim):
        if indices.shape == (len(indices), len(indices)):
            turned = indices.ravel()[turned_squares(len(indices))].reshape(-1, *indices.shape)
        else:
            turned = indices[actions[:, : len(indices)]]
        cells[:, indices[indices >= 0]] = turned[:, indices >= 0]
    symmetries = Symmetries(cells, actions, np.asarray(compass, np.int64))
    return Layout(shape or (size,), symmetries=symmetries, parts=parts, **fields)


def planes_layout(names: Sequence[str], side: int, actions: Array, compass: ArrayLike = ()) -> Layout:
    """Return the `grid_layout` of a view that is one square plane of bytes for each name."""
    parts = in_a_row(dict.fromkeys(names, (side, side)))
    return grid_layout(parts, actions, compass, (len(names), side, side), scale=1 / 255)
