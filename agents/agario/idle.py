"""`idle`: the agent that gives no command."""

from dataclasses import dataclass

import numpy as np

from agents.scripted import ScriptedBot
from envs.agario.orders import COAST_FLAG, CONTROLS
from envs.agario.state import Sight
from envs.core.agent import Explanation
from envs.core.kernel import Array
from envs.core.rows import Rows


class IdleBot(ScriptedBot):
    """Always coasts, so it stays where it starts. No numbered action does that."""

    @dataclass(frozen=True)
    class Parameters:
        pass

    def act(self, sight: Sight, rows: Rows) -> Array:
        controls = np.zeros((len(rows), len(CONTROLS)))
        controls[:, COAST_FLAG] = 1
        return controls

    def explain(self, sight: Sight, rows: Rows, actions: Array) -> list[Explanation]:
        return [Explanation("coast, as it always does")] * len(rows)
