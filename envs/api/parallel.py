"""`envs.parallel_env`: one game in PettingZoo's Parallel API. An agent is a unit, or a place for one."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

import envs.registry
from envs.api.adapter import RENDER_FPS, Adapter, ResetNeeded
from envs.api.places import Places
from envs.api.roster import Infos, Roster, Step
from envs.api.unit_agents import UnitAgents
from envs.core.batch import Batch
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.kernel.lazy import lazy_attribute
from envs.core.match import new_batch
from envs.core.settings import check


class PettingZooGame:
    """The members that PettingZoo's two APIs have in common."""

    adapter: Adapter
    batch: Batch
    roster: Roster
    render_mode: str | None
    mask_in_observation: bool

    @lazy_attribute
    def possible_agents(self) -> list[str]:
        """The agents of every game. A game whose units come and go has them only with `max_units`."""
        if not isinstance(self.roster, Places):
            raise AttributeError(
                f"{self.batch.scenario.name} has no possible_agents, as its units come and go: pass max_units"
            )
        return self.roster.names.copy()

    @lazy_attribute
    def observation_spaces(self) -> dict[str, spaces.Space[Any]]:
        """The observation space of each of `possible_agents`."""
        return {name: self.observation_space(name) for name in self.possible_agents}

    @lazy_attribute
    def action_spaces(self) -> dict[str, spaces.Space[Any]]:
        """The action space of each of `possible_agents`."""
        return {name: self.action_space(name) for name in self.possible_agents}

    @lazy_attribute
    def state_space(self) -> spaces.Box:
        """The space of `state()`."""
        return spaces.Box(0, np.finfo(np.float32).max, self._overview().shape, np.float32)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self._masked_space if self.mask_in_observation else self.adapter.observation_space

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.adapter.action_space

    def state(self) -> Array:
        """Return the whole game for a centralised critic: float32, in the shape of `state_space`."""
        self.adapter.require_reset("state")
        return self._overview()

    def render(self) -> Any:
        return self.adapter.render(0, self.render_mode)

    def close(self) -> None:
        self.adapter.close()

    @lazy_attribute
    def _masked_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (self.batch.actions.count,), np.int8)
        return spaces.Dict({"observation": self.adapter.observation_space, "action_mask": mask})

    def _overview(self) -> Array:
        return self.batch.scenario.game.overview(self.batch.state, 0)


class ParallelGame(PettingZooGame, ParallelEnv[str, Any, Any]):
    """One game in PettingZoo's Parallel API.

    By default a unit joins `agents` with its first decision, under the id "player_P_unit_ID", and leaves when
    it ends. With `max_units`, and in a game where each player has one unit, the agents are the same from
    reset to end. In a turn-based game, a step plays a full round. If `opponents` or `seat` is given, only the
    learner has agents.

    Args:
        scenario: A scenario's name, which may carry settings.
        render_mode: "rgb_array", "ansi", "human" or `None`.
        opponents: An agent or its name for all other seats, or a list with one for each seat after the
            learner's.
        seat: The learner's seat. By default each game's seed draws it.
        max_units: How many places each player has. A place is an agent that holds one unit at a time. A unit
            without a place gets no order until one is free.
        mask_in_observation: Whether the mask moves from `info` into the observation, which is then a dict
            with the keys "observation" and "action_mask".
        **settings: The scenario's settings, such as `view` or the fields of the game's config.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array", "ansi", "human"], "render_fps": RENDER_FPS}  # noqa: RUF012
    _plays_rounds = True

    def __init__(
        self,
        scenario: str,
        render_mode: str | None = None,
        opponents: Any = None,
        seat: Any = None,
        *,
        max_units: int | None = None,
        mask_in_observation: bool = False,
        **settings: Any,
    ) -> None:
        chosen = envs.registry.scenario(scenario, **settings)
        self.mask_in_observation = check("mask_in_observation", mask_in_observation, bool)
        if self.mask_in_observation and chosen.options.continuous:
            raise InputError("continuous actions have no mask: leave out mask_in_observation")
        if opponents is None and seat is None and self._plays_rounds:
            rounds = chosen.game.in_rounds
            chosen = chosen.replace(**{name: rounds[name] for name in rounds.keys() - chosen.given})
        self.batch = new_batch(chosen, 1, opponents, seat, threads=1, autoreset=False)
        self.adapter = Adapter(self.batch, render_mode, self.metadata["render_modes"])
        self.metadata = self.metadata | {"name": chosen.name, "is_parallelizable": True}
        self.render_mode = render_mode
        game = chosen.game
        is_fixed = max_units is not None or game.lone_unit or game.one_unit_each or game.one_mortal_unit_each
        self.roster = Places(self.adapter, max_units) if is_fixed else UnitAgents(self.adapter)
        self._action_bytes = bytes(range(min(self.batch.actions.count, 256)))
        self.agents: list[str] = []
        self.deciding: list[str] = []
        """The agents whose actions the next step needs. The others wait for their turn, or have no unit."""

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Any], Infos]:
        """Start the game of `seed`, or the next training game.

        With the option `position`, it starts there, as in `Batch.reset`. Other options are ignored, as
        PettingZoo asks.
        """
        self.batch.reset(None if seed is None else [seed], position=(options or {}).get("position"))
        self.roster.reset()
        observations, _, _, _, infos = self._gather()
        return observations, infos

    def step(self, actions: Mapping[str, Any]) -> Step:
        """Play an action for each deciding agent, and return PettingZoo's five dicts by agent id."""
        if not self.agents:
            raise ResetNeeded("no game is under way: call reset() before step()")
        self.roster.play(self._listed(actions))
        return self._gather()

    def _listed(self, actions: Mapping[str, Any]) -> Array:
        """The deciding agents' checked actions, by row."""
        names, living = self.roster.deciding, self.roster.living
        if type(actions) is dict and not self.adapter.continuous:
            try:
                if len(actions) == len(names) or actions.keys() <= living.keys():
                    numbers = bytes(
                        actions.values() if list(actions) == names else map(actions.__getitem__, names)
                    )
                    if not numbers.translate(None, self._action_bytes):
                        return np.frombuffer(numbers, np.uint8).astype(np.int64)
            except (KeyError, TypeError, ValueError):
                pass  # not all are whole numbers below 256: the checks below take them or name the cause
        if not isinstance(actions, Mapping):
            raise InputError(f"expected a dict of actions by agent, got {type(actions).__name__}")
        for name in actions:
            if name not in living:
                raise InputError(f"{name!r} is no living agent")
        for name in names:
            if name not in actions:
                raise InputError(f"there is no action for {name!r}")
        return self.batch.checked([self.adapter.action(actions[name]) for name in names], len(names))

    def _gather(self) -> Step:
        """Read the tables, and play on through turns in which no unit decides."""
        batch, roster = self.batch, self.roster
        while True:
            if len(batch.closed.info):
                roster.close(batch.closed)
            is_over = len(batch.finished.game) > 0
            if is_over or len(batch.rows.info):
                break
            batch.step([])
        step = roster.show(is_over)
        self.agents, self.deciding = list(roster.living), roster.deciding.copy()
        if self.mask_in_observation:
            observations, infos = step[0], step[4]
            for name, observation in observations.items():
                mask = infos[name].pop("action_mask")  # TorchRL fails on a mask that is in both
                observations[name] = {"observation": observation, "action_mask": mask}
        if self.render_mode == "human":
            self.render()
        return step
