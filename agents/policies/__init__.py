"""`agents.policy`: an agent that acts on the observations of a Gymnasium, SB3 or PettingZoo environment.

Begin with `Policy.predict`. `environments` finds out what the observations leave out.
"""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from agents.loading import load
from agents.policies.environments import games_in, pending_of
from envs.api.observations import Observations
from envs.api.pending import Pending
from envs.core.agent import Agent
from envs.core.batch.actions import Actions
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match.memory import memory_of, memory_restorer
from envs.core.rows import ROW, Rows
from envs.core.settings import as_name

State: TypeAlias = tuple[Array, ...] | None


def policy(agent: str | os.PathLike[str] | Agent, env: Any) -> "Policy":
    """Return a trained agent as an object with Stable-Baselines3's `predict`.

    Args:
        agent: An agent that reads observations, or its name, such as `"ppo"` or a run directory.
        env: The Gymnasium, vector, SB3 or PettingZoo environment that it will play in.

    Raises:
        InputError: The agent needs another view than the environment's, or reads no observations at all.
    """
    return Policy(agent, env)


class Policy:
    """Plays an agent in one environment, as `eval.compare` plays it. `agents.policy` makes one."""

    def __init__(self, agent: str | os.PathLike[str] | Agent, env: Any) -> None:
        self._env, inner = env, getattr(env, "unwrapped", env)
        self._games = None if hasattr(inner, "roster") else games_in(env)
        self._scenario = scenario = self._games.scenario if self._games else inner.batch.scenario
        self._observations, self._actions = Observations(scenario), Actions(scenario.game)
        named = as_name(agent)
        if isinstance(named, str):  # the check below says more than `load` would
            agent = load(named, replace(scenario, given=scenario.given - {"view", "frames"}))
        if not isinstance(agent, Agent):
            raise InputError(f"expected an agent or its name, got {agent!r}")
        self.agent = agent
        self._check_view(named if isinstance(named, str) else type(agent).__name__)
        self._started_for = 0
        self._held: State = None
        """The state that the agent's memory equals."""
        self._latest: State = None
        """The state after the last decision in the environment."""
        self._rng = np.random.default_rng(0)

    def predict(
        self,
        observation: Any,
        state: State = None,
        episode_start: Array | None = None,
        deterministic: bool = False,
        action_masks: Any = None,
    ) -> tuple[Any, State]:
        """Choose actions, as a Stable-Baselines3 model does.

        Args:
            observation: What the environment last returned. In PettingZoo's Parallel API that is a dict by
                agent, of which any part will do. Other observations need `action_masks`.
            state: The state that the last call returned. By default the policy uses its own copy of that.
            episode_start: Which rows begin an episode. Only other observations need it.
            deterministic: Has no effect. An agent that samples draws from the game's seed.
            action_masks: The actions to choose from, in the form of `observation`. By default they are the
                legal ones.

        Returns:
            The actions in the form that the environment takes, and the state of a recurrent agent or `None`.
        """
        if self._games is None:
            return self._predict_by_name(observation, state, action_masks)
        given, masks = self._stacked(observation, action_masks)
        pending = self._games.pending() if len(given) == self._games.number else None
        if pending and len(pending.shown) + len(pending.ended) and self._shows(pending, given):
            actions, state = self._decide(pending, len(given), masks, state)
        else:
            actions, state = self._decide_others(given, masks, state, episode_start)
        return actions[0] if np.shape(observation) == given.shape[1:] else actions, state

    def _predict_by_name(self, observation: Any, state: State, masks: Any) -> tuple[Any, State]:
        game = self._env.unwrapped
        if hasattr(self._env, "agent_selection"):
            name = self._env.agent_selection
            if self._env.terminations[name] or self._env.truncations[name]:
                return None, state
            actions, state = self._predict_named(game, {name: observation}, state, {name: masks})
            return actions[name], state
        if not isinstance(observation, Mapping) or "observation" in observation:
            raise InputError("in the Parallel API, predict takes a dict of observations by agent")
        if masks is not None and not (isinstance(masks, Mapping) and observation.keys() <= masks.keys()):
            raise InputError("in the Parallel API, action_masks is a dict with a mask for each observation")
        living = set(self._env.agents)  # a step also returns the last observations of the agents that ended
        observations = {name: each for name, each in observation.items() if name in living}
        return self._predict_named(game, observations, state, masks or {})

    def _predict_named(
        self, game: Any, observations: Mapping[str, Any], state: State, masks: Mapping[str, Any]
    ) -> tuple[dict[str, Any], State]:
        names, seen = list(observations), list(observations.values())
        if not names:
            return {}, state
        if game.mask_in_observation:
            masks = {
                name: observations[name]["action_mask"] if masks.get(name) is None else masks[name]
                for name in names
            }
            seen = [each["observation"] for each in seen]
        listed = [masks.get(name) for name in names]
        given, stacked = self._stacked(seen, None if all(mask is None for mask in listed) else listed)
        pending = pending_of(game, names)
        if not game.batch.started or not self._shows(pending, given):
            raise InputError("these are not the observations that the policy's environment last returned")
        actions, state = self._decide(pending, len(names), stacked, state)
        return dict(zip(names, actions.tolist() if actions.ndim == 1 else actions, strict=True)), state

    def _decide(self, pending: Pending, count: int, masks: Array | None, state: State) -> tuple[Array, State]:
        """An observation without a decision gets the action 0, which the environment ignores."""
        rows = pending.rows
        if masks is not None:
            own = masks[pending.positions]
            is_changed = (own != pending.shown.mask).any(1, keepdims=True)
            rows = Rows(rows.info, rows.observation, np.where(is_changed, own, rows.mask))
        chosen = self._act(rows, self._games.number if self._games else 1, state or self._latest)
        self._latest = self._held
        actions = np.zeros((count, *chosen.shape[1:]), chosen.dtype)
        actions[pending.positions] = chosen
        return actions, self._latest

    def _decide_others(
        self, given: Array, masks: Array | None, state: State, starts: Array | None
    ) -> tuple[Array, State]:
        """Each row is a unit in a game of its own, as SB3 assumes."""
        observations = self._observations.stored(given)
        if masks is None:
            raise InputError(
                "these are not the observations that the policy's environment last returned: "
                "make the policy for their environment, or pass their action_masks"
            )
        info = np.zeros(len(given), ROW)
        info["game"] = np.arange(len(given))
        info["dice"] = self._rng.integers(2**64, size=len(given), dtype=np.uint64)
        if state is None or starts is not None:
            info["first"] = info["new_game"] = state is None or starts
        return self._act(Rows(info, observations, masks), len(given), state), self._held

    def _act(self, rows: Rows, games: int, state: State) -> Array:
        agent = self.agent
        if games != self._started_for or state is not self._held:
            agent.start(games)
            memory = memory_of(agent)
            if state is not None:
                if [len(array) for array in state] != [len(array) for array in memory.values()]:
                    raise InputError(
                        "the state is not one that this policy returned for so many observations"
                    )
                memory_restorer(agent, dict(zip(memory, state, strict=True)))()
            self._started_for = games
        shape = (self._actions.controls,) if self._scenario.options.continuous else ()
        actions = np.zeros((0, *shape), np.int64)
        if len(rows):
            if not rows.mask.any(1).all():
                raise InputError("a mask allows no action")
            actions = self._actions.checked(agent.act(_NO_SIGHT, rows), len(rows))
        self._held = tuple(array.copy() for array in memory_of(agent).values()) or None
        if actions.shape[1:] != shape:
            raise InputError(f"this agent needs an environment with continuous={not shape}")
        return actions.astype(np.float32) if shape else actions

    def _shows(self, pending: Pending, given: Array) -> bool:
        """Whether these are the environment's own, latest observations."""
        tables = (pending.positions, pending.shown), (pending.ended.game, pending.ended)
        export = self._observations.export
        return all(np.array_equal(given[at], export(rows.observation)) for at, rows in tables if len(at))

    def _stacked(self, observation: Any, masks: Any) -> tuple[Array, Array | None]:
        """Check the shapes, and give both arrays a first axis of rows."""
        given, shape = np.asarray(observation), self._scenario.layout.shape
        if shape not in (given.shape, given.shape[1:]):
            raise InputError(f"expected observations of shape {shape}, got shape {given.shape}")
        given = given.reshape(-1, *shape)
        if masks is None:
            return given, None
        masks, wanted = np.atleast_2d(masks).astype(np.bool_), (len(given), self._actions.count)
        if masks.shape != wanted:
            raise InputError(f"expected action_masks of shape {wanted}, got shape {masks.shape}")
        return given, masks

    def _check_view(self, name: str) -> None:
        if not self.agent.options:
            raise InputError(f"{name} reads the game itself and no observations, so it cannot be a policy")
        shown, wanted = self._scenario.options, self._scenario.seen_by(self.agent.options).options
        for setting in "view", "frames":
            if (value := getattr(wanted, setting)) != getattr(shown, setting):
                raise InputError(
                    f"{name} reads {setting}={value}, and the environment has {setting}="
                    f"{getattr(shown, setting)}: make it with {setting}={value!r}"
                )


class _NoSight:
    def __getattr__(self, name: str) -> Any:
        error = AttributeError if name.startswith("__") else InputError
        raise error("this agent reads the sight as well as observations, so it cannot be a policy")


_NO_SIGHT: Any = _NoSight()
