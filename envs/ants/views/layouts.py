"""Builds a view's layout from its parts: squares around the ant, lists by action, and single numbers."""

from collections.abc import Mapping, Sequence

import numpy as np

from envs.ants.state import STAY
from envs.core.grid import EAST, NORTH, turned_directions, turned_squares
from envs.core.view import Layout, Symmetries, in_a_row

FLAG = 255

Shapes = Mapping[str, tuple[int, ...]]


def starts(shapes: Shapes) -> list[int]:
    """Return the index at which each part begins in an observation."""
    return [int(indices.flat[0]) for indices in in_a_row(shapes).values()]


def layout(shapes: Shapes, compass: Sequence[str], shape: tuple[int, ...] = ()) -> Layout:
    """Build a view's layout, with the tables of its eight symmetries.

    Args:
        shapes: The shape of each part, in order.
        compass: The names of the parts, each a list by direction, that decide the standard pose.
        shape: The shape of an observation, if it is not flat.
    """
    parts = in_a_row(shapes)
    actions = np.column_stack([turned_directions(), np.full(8, STAY)])

    def transformed(indices: np.ndarray) -> np.ndarray:
        if indices.ndim == 2:
            return indices.ravel()[turned_squares(len(indices))]
        return indices[actions[:, : len(indices)]] if indices.ndim else np.full((8, 1), indices)

    cells = np.hstack([transformed(indices) for indices in parts.values()])
    pose_indices = np.array([parts[name][way] for name in compass for way in (NORTH, EAST)], np.int64)
    advice = dict(enumerate(parts["cleared"].tolist())) if "cleared" in parts else {}
    symmetries = Symmetries(cells, actions, pose_indices)
    return Layout(shape or (cells.shape[1],), 1 / FLAG, symmetries=symmetries, advice=advice, parts=parts)
