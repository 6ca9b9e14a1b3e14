"""`random`: a uniform choice among the legal actions, in any game."""

from dataclasses import dataclass

import numpy as np

from agents.scripted import ScriptedBot
from envs.core.agent import Explanation
from envs.core.game import Sight
from envs.core.kernel import Array, Compiled
from envs.core.rng import legal_choice
from envs.core.rows import Rows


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
