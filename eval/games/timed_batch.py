"""A batch that measures the CPU time that each seat's agent takes."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from agents.external.agent import ContestBot
from envs.core.agent import Agent, ExternalAgent
from envs.core.kernel import Array
from envs.core.match.agent_batch import AgentBatch
from envs.core.match.seated_agent import SeatedAgent
from envs.core.process import pool
from envs.core.scenario import Scenario


class TimedBatch(AgentBatch):
    """An `AgentBatch` that times its agents, with the making of their observations.

    An agent's first turn is left out, since it loads or compiles code. The time of a call is shared equally
    between the seats that it decides for. A contest bot's time is that of its own processes.
    """

    def __init__(self, scenario: Scenario, agents: Sequence[Agent], seating: Any, **options: Any) -> None:
        super().__init__(scenario, agents, seating, **options)
        self._agents, self._has_acted = agents, set[SeatedAgent]()
        self._seconds, self._turns = np.zeros(self.seating.shape), np.zeros(self.seating.shape, np.int64)

    def cpu_times(self, games: Array) -> tuple[Array, Array]:
        """Return the seconds and the timed turns of games that have ended, each with shape (games, seats)."""
        for game in games.tolist():
            for seat, index in enumerate(self.seating[game]):
                if isinstance(bot := self._agents[index], ContestBot):
                    self._seconds[game, seat], self._turns[game, seat] = bot.cpu_times.get(
                        (game, seat), (0, 0)
                    )
        return self._seconds[games], self._turns[games]

    @property
    def _agent_threads(self) -> int:
        """Threads spend some CPU time in waiting for each other, which is not the agent's."""
        return 1

    def _ask(self, seated: SeatedAgent, own: Array, only_its_games: Array) -> Array:
        pool.stop_polling()
        began = time.process_time()
        actions = super()._ask(seated, own, only_its_games)
        seconds = time.process_time() - began
        if len(own) and seated in self._has_acted:
            asked = np.zeros(self.seating.shape, np.bool_)
            asked[self.rows.game[own], self.rows.player[own]] = True
            self._seconds += asked * (seconds / np.count_nonzero(asked))
            self._turns += asked
        elif len(own) and not isinstance(seated.agent, ExternalAgent):
            self._has_acted.add(seated)
        return actions
