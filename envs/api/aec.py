"""`envs.aec_env`: one game in PettingZoo's AEC API, on top of the Parallel one."""

from collections import deque
from typing import Any

from pettingzoo import AECEnv

from envs.api.adapter import ResetNeeded
from envs.api.agent_ids import Step
from envs.api.parallel import ParallelGame, PettingZooGame
from envs.core.errors import InputError
from envs.core.kernel import Array


class _InTurn(ParallelGame):
    _plays_rounds = False


class AECGame(PettingZooGame, AECEnv[str, Array, Any]):
    """One game in PettingZoo's AEC API, in which each unit is an agent.

    Only the agents that must decide are selected, and the turn is played when the last of them has.
    PettingZoo's own conversion from the Parallel API would also ask the agents that wait, and it needs
    `possible_agents`. The arguments are those of `ParallelGame`.
    """

    agent_selection: str
    _queue: deque[str]
    _has_rewards: bool

    def __init__(self, scenario: str, render_mode: str | None = None, **settings: Any) -> None:
        self._game = _InTurn(scenario, render_mode, **settings)
        self.adapter, self.batch = self._game.adapter, self._game.batch
        self.metadata, self.render_mode = self._game.metadata, render_mode
        self.agents: list[str] = []
        self.rewards: dict[str, float] = {}
        game = self.batch.scenario.game
        self.metadata["is_parallelizable"] = not game.in_rounds
        if game.one_unit_each:
            self.possible_agents = self._game.possible_agents

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        observations, infos = self._game.reset(seed, options)
        self._cumulative_rewards: dict[str, float] = {}
        flags = dict.fromkeys(observations, False)
        self._begin_turn((observations, dict.fromkeys(observations, 0.0), flags, flags.copy(), infos))

    def observe(self, agent: str) -> Array:
        if agent not in self.rewards:
            raise InputError(f"{agent!r} is no living agent")
        return self._observations[agent].copy()

    def step(self, action: Any) -> None:
        if not self.agents:
            raise ResetNeeded("no game is under way: call reset() before step()")
        name = self.agent_selection
        if self.terminations[name] or self.truncations[name]:
            if action is not None:
                raise InputError(f"{name!r} has ended, so its action must be None, got {action!r}")
            self.agents.remove(name)
            del self.rewards[name], self._cumulative_rewards[name], self.infos[name]
            del self.terminations[name], self.truncations[name]
        else:
            self._actions[name] = self.adapter.action(action)
            self._cumulative_rewards[name] = 0.0
        self._queue.popleft()
        if self._queue:
            self.agent_selection = self._queue[0]
            if self._has_rewards:
                self.rewards, self._has_rewards = dict.fromkeys(self.rewards, 0.0), False
        elif self.agents:
            self._begin_turn(self._game.step(self._actions))

    def _begin_turn(self, step: Step) -> None:
        self._observations, self.rewards, self.terminations, self.truncations, self.infos = step
        # In the order of their turns, which PettingZoo's `aec_to_parallel` relies on.
        self.agents, self._has_rewards = list(self.rewards), True
        ended = [name for name in self.agents if self.terminations[name] or self.truncations[name]]
        earlier = self._cumulative_rewards
        self._cumulative_rewards = {name: earlier.get(name, 0.0) + self.rewards[name] for name in self.agents}
        self._queue = deque(ended + self._game.deciding)
        self._actions: dict[str, Any] = {}
        self.agent_selection = self._queue[0]
