"""Rotating and mirroring observations, masks and actions by a view's symmetries.

The standard pose of an observation is one chosen form among all its symmetric forms. On a square board, a
network that only ever sees standard poses has an eighth as much to learn.
"""

import numpy as np

from envs.core.errors import InputError
from envs.core.kernel import Array, Compiled
from envs.core.rows import Rows
from envs.core.view import Layout, Symmetries


def symmetries_of(layout: Layout) -> Symmetries:
    if layout.symmetries is None:
        raise InputError("this view has no symmetries")
    return layout.symmetries


class Posed:
    """A table of rows as a network sees it, which is in the standard pose if `standard_pose` is set."""

    observations: Array
    """Shape `(rows, layout.size)`, in the view's dtype."""
    masks: Array
    """Shape `(rows, actions)`, bool."""

    def __init__(self, layout: Layout, rows: Rows, standard_pose: bool) -> None:
        self.observations, self.masks = rows.observation.reshape(len(rows), layout.size), rows.mask
        self._symmetries = symmetries = symmetries_of(layout) if standard_pose else None
        if symmetries:
            self._chosen = np.zeros(len(rows), np.int64)
            _choose_standard(self.observations, symmetries.cells, symmetries.compass, self._chosen)
            self.observations, self.masks = transform(symmetries, self._chosen, self.observations, self.masks)

    def real_actions(self, actions: Array, span: slice = slice(None)) -> Array:
        """Translate some rows' actions from the pose that the network sees into the game's directions."""
        return self._symmetries.actions[self._chosen[span], actions] if self._symmetries else actions

    def posed_actions(self, actions: Array) -> Array:
        """The inverse of `real_actions`."""
        return transform_actions(self._symmetries, self._chosen, actions) if self._symmetries else actions


def transform(
    symmetries: Symmetries, chosen: Array, observations: Array, masks: Array
) -> tuple[Array, Array]:
    """Return new flat observations and masks, with the symmetry number `chosen[i]` applied to row `i`."""
    new_observations, new_masks = np.empty_like(observations), np.empty_like(masks)
    _permute(observations, symmetries.cells, chosen, new_observations)
    _permute(masks, symmetries.actions, chosen, new_masks)
    return new_observations, new_masks


def transform_actions(symmetries: Symmetries, chosen: Array, actions: Array) -> Array:
    """Return the actions that mean the same after `transform`."""
    return symmetries.actions.argsort()[chosen, actions]


@Compiled
def _choose_standard(observations: Array, cells: Array, compass: Array, chosen: Array) -> None:
    """For each row, find the first symmetry under which the values at `compass` are largest."""
    for row in range(len(observations)):
        for candidate in range(1, len(cells)):
            for index in compass:
                value = observations[row, cells[candidate, index]]
                best = observations[row, cells[chosen[row], index]]
                if value != best:
                    if value > best:
                        chosen[row] = candidate
                    break


@Compiled
def _permute(source: Array, orders: Array, chosen: Array, target: Array) -> None:
    for row in range(len(source)):
        values, order, out = source[row], orders[chosen[row]], target[row]
        for index in range(len(order)):
            out[index] = values[np.uint64(order[index])]
