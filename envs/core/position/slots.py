"""Moves games between states of one scenario that have different numbers of slots."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from envs.core.errors import InputError
from envs.core.game import Sight, State
from envs.core.kernel import Array
from envs.core.kernel.arrays import copy_into
from envs.core.scenario import Scenario


class Shapes:
    """The shapes that a scenario's states and sights can have. Only the axes that follow the slots vary."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario

    def new(self, games: int, slots: int) -> State:
        return self.scenario.engine.new_state(self.scenario.config, games, slots)

    @cached_property
    def blanks(self) -> tuple[State, State]:
        """New states of one game, with one slot and with two."""
        return self.new(1, 1), self.new(1, 2)

    @cached_property
    def blank_sights(self) -> tuple[Sight, ...]:
        return tuple(map(self.scenario.engine.sight, self.blanks))

    def slots_of_state(self, state: State) -> int:
        """Return the slots that it takes to hold a state's games. Another scenario's state is refused."""
        return self._slots("state", state, *self.blanks)

    def slots_of_sight(self, sight: Sight) -> int:
        """Like `slots_of_state`, for a sight."""
        return self._slots("sight", sight, *self.blank_sights)

    def has_settings_of(self, other: Scenario) -> bool:
        """Whether the engine gets the same settings from both scenarios. They are all in a new state."""
        if other.config is self.scenario.config:
            return True
        return all(map(np.array_equal, self.blanks[0], Shapes(other).new(1, 1)))

    def put(self, target: State, into: Any, state: State, slots: int) -> None:
        """Copy the one game of `state` into some games of `target`, which has `slots` slots and no fewer."""
        if not same_shapes(target, state):
            state = copy_into(self.new(1, slots), state)
        for to, of in zip(target, state, strict=True):
            to[into] = of

    def _slots(self, kind: str, arrays: Any, small: Any, large: Any) -> int:
        if type(arrays) is not type(small):
            raise InputError(f"expected a {kind} of {self.scenario.name}, got {type(arrays).__name__}")
        slots = 1
        for name, array, one, two in zip(small._fields, arrays, small, large, strict=True):
            fits = array.dtype == one.dtype and array.ndim == one.ndim and len(array) == len(arrays[0])
            for length, least, longer in zip(array.shape[1:], one.shape[1:], two.shape[1:], strict=False):
                if longer > least:
                    slots = max(slots, 1 - (least - length) // (longer - least))
                else:
                    fits &= length == least
            if not fits:
                raise InputError(f"the {kind}'s {name} do not fit the settings of this {self.scenario.name}")
        return slots


def same_shapes(one: Sequence[Array], other: Sequence[Array]) -> bool:
    """Whether two states, or two sights, differ in their numbers of games at most."""
    return all(ours.shape[1:] == theirs.shape[1:] for ours, theirs in zip(one, other, strict=True))
