"""The checks on actions, which the kernels rely on."""

import operator
from typing import Any

import numpy as np

from envs.core.batch.episodes import STEER
from envs.core.errors import InputError
from envs.core.game import GameRules
from envs.core.kernel import Array, Compiled
from envs.core.settings import flat_array
from envs.core.wire import NO_ANSWER


@Compiled
def _first_out_of_range(actions: Array, count: int) -> int:
    signs = 0
    for row in range(len(actions)):  # with no early exit, this loop compiles to SIMD instructions
        signs |= actions[row] | (count - 1 - actions[row])
    for row in range(len(actions) if signs < 0 else 0):
        if not 0 <= actions[row] < count:
            return row
    return -1


def numbers_of(checked: Array) -> Array:
    """Return a number for each checked action. That of a continuous one is `STEER`."""
    return checked if checked.ndim == 1 else np.where(checked[:, 0] == NO_ANSWER, NO_ANSWER, STEER)


class Actions:
    """Checks a game's actions: numbers below `count`, or vectors of `controls` numbers from -1 to 1."""

    def __init__(self, rules: GameRules) -> None:
        self.count, self.controls = len(rules.actions), len(rules.controls)

    def checked(self, actions: Any, rows: int, allow_no_answer: bool = False) -> Array:
        """Return a checked copy of one action for each row.

        Args:
            actions: Anything that NumPy can turn into an array.
            rows: How many actions there must be.
            allow_no_answer: Whether a row may hold `NO_ANSWER`, as that of a contest bot may.

        Returns:
            Numbered actions as int64 of shape `(rows,)`, or continuous ones as float64 of shape
            `(rows, controls)`. The latter are clipped, as learners expect of a Box.
        """
        given = actions if type(actions) is np.ndarray else flat_array("actions", actions)
        if allow_no_answer and (silent := given == NO_ANSWER).any():
            copy = self.checked(np.where(silent, 0, given), rows)
            copy[silent.reshape(rows, -1).all(axis=1)] = NO_ANSWER
            return copy
        if given.shape != (rows,):
            if self.controls and given.shape == (rows, self.controls):
                return self._clipped(given)
            shapes = f"({rows},) or ({rows}, {self.controls})" if self.controls else f"({rows},)"
            raise InputError(f"expected actions of shape {shapes}, got shape {given.shape}")
        if given.dtype.kind not in "iu" and given.size:
            raise InputError(f"actions must be integers, got {given.dtype}")
        copy = given.astype(np.int64)  # nobody else has the copy, so it cannot change after the check
        if (row := _first_out_of_range.bound(copy, self.count)) >= 0:
            raise InputError(f"action {given[row]} in row {row} is not from 0 to {self.count - 1}")
        return copy

    def number(self, action: Any) -> int:
        """Check one numbered action."""
        try:
            index = operator.index(action)
        except TypeError:
            raise InputError(f"the action must be one integer, got {action!r}") from None
        if not 0 <= index < self.count:
            raise InputError(f"action {index} is not from 0 to {self.count - 1}")
        return index

    def control(self, action: Any) -> Array:
        """Check one continuous action."""
        given = flat_array("the action", action)
        if given.shape != (self.controls,):
            raise InputError(f"the action must be {self.controls} numbers, got shape {given.shape}")
        return self._clipped(given[None])[0]

    @staticmethod
    def _clipped(controls: Array) -> Array:
        if controls.dtype.kind not in "iuf":
            raise InputError(f"continuous actions must be numbers, got {controls.dtype}")
        if not (finite := np.isfinite(controls)).all():
            raise InputError(f"the action {controls[~finite.all(axis=1)][0].tolist()} is not finite")
        return controls.astype(np.float64).clip(-1, 1)
