"""Frame stacking that follows units."""

import numpy as np

from envs.core.kernel import Array, kernel
from envs.core.kernel.arrays import copy_items
from envs.core.scenario import Scenario


def new_frames(scenario: Scenario, games: int, slots: int, frame_size: int) -> Array:
    """By game, player and slot: room for the stacked observations of a unit's last row."""
    size = frame_size * scenario.options.frames if scenario.options.frames > 1 else 0
    return np.zeros((games, scenario.seats, slots, size), scenario.layout.dtype)


@kernel
def stack_frames(history: Array, stack: Array, size: int, had_row: bool) -> None:
    """Put the older frames before the newest, which ends `stack`. A new unit repeats its only frame."""
    older = len(stack) - size
    if had_row:
        copy_items(stack, 0, history, size, older)
    else:
        for at in range(0, older, size):
            copy_items(stack, at, stack, older, size)
    copy_items(history, 0, stack, 0, len(stack))
