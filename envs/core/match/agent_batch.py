"""A batch with different agents in each game, for leagues and servers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from envs.core.agent import Agent
from envs.core.batch import Batch
from envs.core.batch.base import NO_ACTIONS
from envs.core.batch.episodes import HOLD, PLAY
from envs.core.kernel import Array
from envs.core.match.seated_agent import SeatedAgent
from envs.core.scenario import Scenario

CALLER = -1
"""In place of an agent's index: the caller chooses this seat's actions."""


class AgentBatch(Batch):
    """A batch in which any agent may have any seat. Games that end are not replaced.

    Call `decide` once after `reset` and after each step, and pass its actions to `step_unchecked`.

    Args:
        scenario: The game and its settings.
        agents: The agents that play.
        seating: Who has each seat, as an index into `agents` or `CALLER`: shape `(games, seats)`.
        threads: The most threads that a step may use.
    """

    def __init__(
        self, scenario: Scenario, agents: Sequence[Agent], seating: Any, *, threads: int | None = None
    ) -> None:
        identities = [id(agent) for agent in agents]  # an agent that is listed twice still acts once a step
        self.seating = np.array([*map(identities.index, identities), CALLER])[np.asarray(seating)]
        super().__init__(scenario, len(self.seating), threads=threads, autoreset=False, observe=False)
        self._seated: list[tuple[int, SeatedAgent, Array]] = []
        for index in np.unique(self.seating[self.seating != CALLER]):
            agent, seats = agents[index], self.seating == index
            seated = SeatedAgent(
                agent, scenario, seats, f"the agent {type(agent).__name__}", self._agent_threads
            )
            only_its_games = np.where(seats.any(axis=1), PLAY, HOLD).astype(np.uint8)
            self._seated.append((index, seated, only_its_games))
            agent.start(self.games)
            self.invite(agent)

    def decide(self) -> Array:
        """Return the agents' checked actions, with 0 in the caller's rows: int64, shape `(rows,)`."""
        deciders = self.seating[self.rows.game, self.rows.player]
        actions = np.zeros(len(deciders), np.int64)
        for index, seated, only_its_games in self._seated:
            own = np.flatnonzero(deciders == index)
            actions[own] = self._ask(seated, own, only_its_games)
        return actions

    @property
    def _agent_threads(self) -> int:
        return self.threads

    def _ask(self, seated: SeatedAgent, own: Array, only_its_games: Array) -> Array:
        """Return one agent's actions for the rows whose indices are `own`."""
        if seated.agent.options:
            rows = seated.look(self.state, self.episodes, only_its_games)
        else:  # it needs no view, so the batch's rows will do
            rows = self.rows if len(own) == len(self.rows) else self.rows[own]
        if not len(rows):
            return NO_ACTIONS
        return self.numbered(seated.act(self.sight, rows, bool(self.external_agents)), rows)
