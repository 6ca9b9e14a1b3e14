"""An agent in one seat of a game that another program runs."""

import numpy as np

from envs.core.agent import Agent
from envs.core.batch.actions import Actions
from envs.core.batch.episodes import begin_episode, new_ledger, new_terms
from envs.core.game import State
from envs.core.kernel import Array
from envs.core.kernel.arrays import read_only
from envs.core.observer import Observer
from envs.core.rows import Rows
from envs.core.scenario import Scenario


class AgentRunner:
    """Gives the agent the rows and the dice that a batch would give it in the game of this seed."""

    def __init__(self, scenario: Scenario, agent: Agent, player: int, seed: int = 0) -> None:
        self._scenario, self._agent = scenario.seen_by(agent.options), agent
        self._observer = Observer(self._scenario, observe=bool(agent.options))
        self._actions = Actions(scenario.game)
        self._wanted = np.arange(scenario.seats)[None] == player
        ledger = new_ledger(self._scenario, 1, 1, 0)
        ledger.episodes["seed"] = seed
        with np.errstate(over="ignore"):  # hashes wrap around on purpose
            begin_episode(ledger, new_terms(self._scenario, autoreset=False)[0], 0)
        self._episodes = ledger.episodes
        agent.start(1)

    def decide(self, state: State) -> tuple[Rows, Array]:
        """The player's rows and their actions. Call this or `watch` once for each turn."""
        rows = self._look(state)
        return rows, self._act(rows)

    def watch(self, state: State) -> None:
        """Keep up with a turn that is too late to play. The agent is asked only if it has a new unit."""
        if (rows := self._look(state)).first.any():
            self._act(rows)

    def _look(self, state: State) -> Rows:
        state = read_only(state)
        self._sight = self._scenario.engine.sight(state)
        self._observer.watch(state, self._episodes, self._wanted)
        rows = self._observer.look()
        self._episodes["steps"] += 1
        return rows

    def _act(self, rows: Rows) -> Array:
        return self._actions.checked(self._agent.act(self._sight, rows) if len(rows) else [], len(rows))
