"""`random`: a uniform choice among the legal actions, in any game."""

from dataclasses import dataclass

import numpy as np

from agents.scripted import ScriptedBot
from envs.core.agent import Explanation
from envs.core.game import Sight
from envs.core.kernel import Array, Compiled, kernel
from envs.core.rng import Key, below
from envs.core.rows import Rows


@kernel
def legal_choice(mask: Array, dice: Key) -> int:
    """Return one of the actions that `mask` allows, drawn uniformly by a row's `dice`."""
    skip = below(dice, mask.sum())
    for action in range(len(mask)):
        if mask[action]:
            if skip == 0:
                return action
            skip -= 1
    return 0


@Compiled
def _choose(info: Array, masks: Array, actions: Array) -> None:
    for row in range(len(actions)):
        actions[row] = legal_choice(masks[row], info[row].dice)


class RandomAgent(ScriptedBot):
    """Gives each unit a random legal action. The draw depends only on the row's dice."""

    @dataclass(frozen=True)
    class Parameters:
        pass

    def act(self, sight: Sight, rows: Rows) -> Array:
        actions = np.empty(len(rows), np.int64)
        _choose(rows.info, rows.mask, actions)
        return actions

    def explain(self, sight: Sight, rows: Rows, actions: Array) -> list[Explanation]:
        return [Explanation("A legal action, drawn at random.")] * len(rows)
