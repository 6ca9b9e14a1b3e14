"""`idle`: the agent that does nothing, in a game that has the action `stay`."""

from dataclasses import dataclass

import numpy as np

from agents.scripted import ScriptedBot
from envs.core.agent import Explanation
from envs.core.game import Sight
from envs.core.kernel import Array
from envs.core.rows import Rows


class IdleAgent(ScriptedBot):
    """Lets every unit stay where it is. A learner that scores no more has learnt nothing."""

    @dataclass(frozen=True)
    class Parameters:
        pass

    def act(self, sight: Sight, rows: Rows) -> Array:
        return np.full(len(rows), self.scenario.game.actions.index("stay"), np.int64)

    def explain(self, sight: Sight, rows: Rows, actions: Array) -> list[Explanation]:
        return [Explanation("Stay, as it always does.")] * len(rows)
