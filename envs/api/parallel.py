"""`envs.parallel_env`: one game in PettingZoo's Parallel API. An agent is a unit."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

import envs.registry
from envs.api.adapter import RENDER_FPS, Adapter, ResetNeeded
from envs.api.agent_ids import AgentIdCache, Infos, Step, name_of
from envs.core.batch import Batch
from envs.core.errors import InputError
from envs.core.glance import Glance
from envs.core.kernel import Array
from envs.core.match import new_batch
from envs.core.rows import Rows


class PettingZooGame:
    """The methods that PettingZoo's two APIs have in common."""

    adapter: Adapter
    batch: Batch
    render_mode: str | None

    @property
    def state_space(self) -> spaces.Box:
        return spaces.Box(0, np.finfo(np.float32).max, self._overview().shape, np.float32)

    def observation_space(self, agent: str) -> spaces.Box:
        return self.adapter.observation_space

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

    def _overview(self) -> Array:
        return self.batch.scenario.game.overview(self.batch.state, 0)


class ParallelGame(PettingZooGame, ParallelEnv[str, Array, Any]):
    """One game in PettingZoo's Parallel API, in which each unit is an agent.

    A unit joins `agents` with its first decision, under the id "player_P_unit_ID". No id is reused within a
    game. In a turn-based game, a step plays a full round. If `opponents` or `seat` is given, only the
    learner's units are agents.

    Args:
        scenario: A scenario's name, which may carry settings.
        render_mode: "rgb_array", "ansi", "human" or `None`.
        opponents: An agent or its name for all other seats, or a list with one for each seat after the
            learner's.
        seat: The learner's seat. By default each game's seed draws it.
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
        **settings: Any,
    ) -> None:
        chosen = envs.registry.scenario(scenario, **settings)
        plays_all = opponents is None and seat is None
        if plays_all and self._plays_rounds:
            rounds = chosen.game.in_rounds
            chosen = chosen.replace(**{name: rounds[name] for name in rounds.keys() - chosen.given})
        self.batch = new_batch(chosen, 1, opponents, seat, threads=1, autoreset=False)
        self.adapter = Adapter(self.batch, render_mode, self.metadata["render_modes"])
        self.metadata = self.metadata | {"name": chosen.name, "is_parallelizable": True}
        self.render_mode = render_mode
        self.agents: list[str] = []
        if chosen.game.one_unit_each:
            players = range(chosen.seats) if seat is None else np.ravel(seat).tolist()
            self.possible_agents = [name_of(player, player) for player in players]
        self._glance = Glance(self.batch) if plays_all and chosen.game.one_unit_each else None
        self.deciding: list[str] = []
        """The agents whose actions the next step needs. In a game played in turn, the others wait."""
        self._id_cache = AgentIdCache(chosen.seats)
        self._deciding_ids = self._id_cache.of(self.batch.rows)
        self._living: dict[str, bool] = {}
        """The agents, from the oldest on."""
        self._latest: tuple[dict[str, Array], Infos] = {}, {}

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Array], Infos]:
        """Start the game of `seed`, or the next training game. `options` is ignored, as PettingZoo asks."""
        self.batch.reset(None if seed is None else [seed])
        self._id_cache, self._living = AgentIdCache(self.batch.scenario.seats), {}
        observations, _, _, _, infos = self._gather()
        for info in infos.values():
            info["game_seed"] = int(self.batch.seeds[0])
        return observations, infos

    def step(self, actions: Mapping[str, Any]) -> Step:
        """Play an action for each deciding agent, and return PettingZoo's five dicts by agent id."""
        if not self.agents:
            raise ResetNeeded("no game is under way: call reset() before step()")
        self.batch.step(self._listed(actions))
        return self._gather()

    def _listed(self, actions: Mapping[str, Any]) -> Any:
        """The deciding agents' actions, by row."""
        names = self._deciding_ids.names
        if type(actions) is dict and len(actions) == len(names) and not self.adapter.continuous:
            try:
                in_order = actions.values() if list(actions) == names else map(actions.__getitem__, names)
                return np.frombuffer(bytes(in_order), np.uint8)
            except (KeyError, TypeError, ValueError):
                pass  # not all are whole numbers below 256: the checks below take them or name the cause
        if not isinstance(actions, Mapping):
            raise InputError(f"expected a dict of actions by agent, got {type(actions).__name__}")
        for name in actions:
            if name not in self._living:
                raise InputError(f"{name!r} is no living agent")
        for name in names:
            if name not in actions:
                raise InputError(f"there is no action for {name!r}")
        return [self.adapter.action(actions[name]) for name in names]

    def _gather(self) -> Step:
        """Read the tables, and play on through turns in which no agent decides."""
        batch, others = self.batch, []
        if self._glance and len(batch.rows.info) + len(batch.closed.info) < len(self.possible_agents):
            others.append(self._read(self._glance()))
        while True:
            if len(batch.closed.info):
                others.append(self._read(batch.closed))
            if len(batch.rows.info) or len(batch.finished):
                break
            batch.step([])
        before, self._deciding_ids = self._deciding_ids, self._id_cache.of(batch.rows)
        step = self._deciding_ids.read(batch.rows, self.adapter, decides=True)
        if self._deciding_ids is not before or others or len(self._living) > len(step[0]):
            self._add(others, step)
        if self._glance and others:
            step = self._by_seat(step)
        self.agents, self.deciding = list(self._living), self._deciding_ids.names.copy()
        self._latest = step[0].copy(), step[4].copy()
        if self.render_mode == "human":
            self.render()
        return step

    def _by_seat(self, step: Step) -> Any:
        """Users stack a dict's values, so a player keeps its position whoever moves."""
        return tuple({name: by_name[name] for name in self.possible_agents} for by_name in step)

    def _read(self, table: Rows) -> Step:
        return self._id_cache.of(table).read(table, self.adapter, decides=False)

    def _add(self, others: list[Step], step: Step) -> None:
        """Complete a step with the agents that have ended or wait, and note births and deaths."""
        living, deciding, finished = self._living, self._deciding_ids.all_false, self.batch.finished
        observations, rewards, terminations, truncations, infos = step
        ended = []
        for other in others:
            for name in other[0]:
                living[name] = False
                if name not in deciding:
                    observations[name], rewards[name] = other[0][name], other[1][name]
                    terminations[name], truncations[name] = other[2][name], other[3][name]
                    infos[name] = other[4][name]
                    if terminations[name] or truncations[name]:
                        ended.append(name)
        living.update(deciding)
        for name in [name for name in living if name not in infos] if len(living) > len(infos) else ():
            observations[name], rewards[name] = self._latest[0][name].copy(), 0.0
            terminations[name] = truncations[name] = False
            info = self._latest[1][name]
            infos[name] = {"player": info["player"], "decides": False}
            if "action_mask" in info:
                infos[name]["action_mask"] = info["action_mask"].copy()
        for info in infos.values() if len(finished) else ():
            info["score"], info["rank"] = (
                int(by[0, info["player"]]) for by in (finished.scores, finished.ranks)
            )
        for name in ended:
            living.pop(name, None)
