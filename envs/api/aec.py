"""`envs.aec_env`: one game in PettingZoo's AEC API, on top of the Parallel one."""

from collections import deque
from typing import Any

from pettingzoo import AECEnv

from envs.api.adapter import ResetNeeded
from envs.api.parallel import ParallelGame, PettingZooGame
from envs.api.places import Places
from envs.api.roster import Step
from envs.core.errors import InputError


class _InTurn(ParallelGame):
    _plays_rounds = False


class AECGame(PettingZooGame, AECEnv[str, Any, Any]):
    """One game in PettingZoo's AEC API. The arguments and the agents are those of `ParallelGame`.

    The agents that must decide are selected, and the turn is played when the last of them has. Unless the
    game is played in turn, empty places are selected too, so that fixed agents always act in the same cycle.
    PettingZoo's own conversion from the Parallel API would also ask the agents that wait, and it needs
    `possible_agents`.
    """

    agent_selection: str
    _queue: deque[str]
    _has_rewards: bool

    def __init__(self, scenario: str, render_mode: str | None = None, **settings: Any) -> None:
        self._game = _InTurn(scenario, render_mode, **settings)
        self.adapter, self.batch, self.roster = self._game.adapter, self._game.batch, self._game.roster
        self.mask_in_observation = self._game.mask_in_observation
        self.metadata, self.render_mode = self._game.metadata, render_mode
        self.agents: list[str] = []
        self.rewards: dict[str, float] = {}
        game = self.batch.scenario.game
        self.metadata["is_parallelizable"] = not game.in_rounds
        self._selects_all = isinstance(self.roster, Places) and not game.in_rounds

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        observations, infos = self._game.reset(seed, options)
        self._cumulative_rewards: dict[str, float] = {}
        is_over = not self._game.agents  # the shortest games can end before the learner's first move
        columns = (dict.fromkeys(observations, value) for value in (0.0, is_over, False))
        self._begin_turn((observations, *columns, infos))  # type: ignore[arg-type]

    def observe(self, agent: str) -> Any:
        if agent not in self.rewards:
            raise InputError(f"{agent!r} is no living agent")
        if self.mask_in_observation:
            return {key: array.copy() for key, array in self._observations[agent].items()}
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
        self._queue = deque(ended + (self._game.agents if self._selects_all else self._game.deciding))
        self._actions: dict[str, Any] = {}
        if self._queue:
            self.agent_selection = self._queue[0]
