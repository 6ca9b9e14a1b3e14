"""Turning observations by a view's symmetries.

A network that always sees the world in its standard pose has an eighth as much to learn.
"""

import numpy as np

from envs.core.errors import InputError
from envs.core.kernel import Array, Compiled
from envs.core.view import Layout, Symmetries


def symmetries_of(layout: Layout) -> Symmetries:
    if layout.symmetries is None:
        raise InputError("this view has no symmetries")
    return layout.symmetries


def standard(symmetries: Symmetries, codes: Array, masks: Array) -> tuple[Array, Array, Array]:
    """For each flat row, the symmetry that puts it in its standard pose, then its codes and mask in that."""
    turns = np.zeros(len(codes), np.int64)
    _find_turns(codes, symmetries.cells, symmetries.compass, turns)
    return turns, *turn(symmetries, turns, codes, masks)


def turn(symmetries: Symmetries, turns: Array, codes: Array, masks: Array) -> tuple[Array, Array]:
    """Return rows of codes and masks as they would be in worlds turned by `turns`."""
    turned_codes, turned_masks = np.empty_like(codes), np.empty_like(masks)
    _permute(codes, symmetries.cells, turns, turned_codes)
    _permute(masks, symmetries.actions, turns, turned_masks)
    return turned_codes, turned_masks


def real_actions(symmetries: Symmetries, turns: Array, actions: Array) -> Array:
    """Translate actions that were chosen in turned worlds."""
    return symmetries.actions[turns, actions]


def turned_actions(symmetries: Symmetries, turns: Array, actions: Array) -> Array:
    """The inverse of `real_actions`."""
    return symmetries.actions.argsort()[turns, actions]


@Compiled
def _find_turns(codes: Array, cells: Array, compass: Array, turns: Array) -> None:
    for row in range(len(codes)):
        for candidate in range(1, len(cells)):
            for index in compass:
                theirs, ours = codes[row, cells[candidate, index]], codes[row, cells[turns[row], index]]
                if theirs != ours:
                    if theirs > ours:
                        turns[row] = candidate
                    break


@Compiled
def _permute(source: Array, orders: Array, turns: Array, target: Array) -> None:
    for row in range(len(source)):
        values, order, out = source[row], orders[turns[row]], target[row]
        for index in range(len(order)):
            out[index] = values[np.uint64(order[index])]
