"""Runs an agent in one seat of a game that another program steps."""

import numpy as np

from envs.core.agent import Agent
from envs.core.batch.episodes import begin_episode, new_episode_state, step_options
from envs.core.game import State
from envs.core.kernel import Array
from envs.core.kernel.arrays import read_only
from envs.core.match.seated_agent import SeatedAgent
from envs.core.rows import Rows
from envs.core.scenario import Scenario


class AgentRunner:
    """Gives an agent the same rows and dice that a batch would give it.

    Call either `decide` or `watch` once for each turn.

    Args:
        scenario: The game and its settings.
        agent: The agent.
        player: Its seat.
        seed: The game's seed, from which the dice come.
    """

    def __init__(self, scenario: Scenario, agent: Agent, player: int, seed: int = 0) -> None:
        seats = np.arange(scenario.seats)[None] == player
        self._seated = SeatedAgent(agent, scenario, seats, f"the agent {type(agent).__name__}")
        self._engine = scenario.engine
        tracked = new_episode_state(scenario, 1, 1, 0)
        tracked.episodes["seed"] = seed
        with np.errstate(over="ignore"):  # hashes wrap around on purpose
            begin_episode(tracked, step_options(scenario)[0], 0)
        self._episodes = tracked.episodes
        agent.start(1)

    def decide(self, state: State) -> tuple[Rows, Array]:
        """Return the player's rows in a state of one game, and the agent's checked actions for them."""
        rows = self._look(state)
        return rows, self._seated.act(self._sight, rows)

    def watch(self, state: State) -> None:
        """Keep up with a turn that is too late to play. The agent is asked only if it has a new unit."""
        if (rows := self._look(state)).first.any():
            self._seated.act(self._sight, rows)

    def _look(self, state: State) -> Rows:
        state = read_only(state)
        self._sight = self._engine.sight(state)
        rows = self._seated.look(state, self._episodes)
        self._episodes["steps"] += 1
        return rows
