"""`envs.parallel_env`: one game in PettingZoo's Parallel API. An agent is a unit."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

import envs.registry
from envs.api.presenter import RENDER_FPS, Presenter, ResetNeeded
from envs.core.batch import Batch
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match import Match
from envs.core.scenario import Scenario
from envs.core.tables import Rows

Infos: TypeAlias = dict[str, dict[str, Any]]
Step: TypeAlias = tuple[dict[str, Array], dict[str, float], dict[str, bool], dict[str, bool], Infos]


def _name(player: int, unit: int) -> str:
    return f"player_{player}_unit_{unit}"


class ParallelGame(ParallelEnv[str, Array, Any]):
    """A unit joins `agents` with its first decision, as "player_P_unit_ID". No name returns in a game.

    With `opponents` or a `seat`, only one player's units are agents. If players move in turn, a step
    plays a round.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array", "ansi", "human"], "render_fps": RENDER_FPS}  # noqa: RUF012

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
        if plays_all:
            chosen = self._suited(chosen)
            self.batch = Batch(chosen, 1, threads=1, autoreset=False)
        else:
            self.batch = Match(chosen, 1, opponents, seat=seat, threads=1, autoreset=False)
        self.presenter = Presenter(self.batch, render_mode, self.metadata["render_modes"])
        self.metadata = self.metadata | {"name": chosen.name, "is_parallelizable": True}
        self.render_mode = render_mode
        self.agents: list[str] = []
        if chosen.game.one_unit_each:
            players = range(chosen.seats) if seat is None else np.ravel(seat).tolist()
            self.possible_agents = [_name(player, player) for player in players]
        self._shows_all = plays_all and chosen.game.one_unit_each
        self.deciding: list[str] = []
        """The agents whose actions the next step needs. In a game played in turn, the others wait."""
        self._latest: dict[str, tuple[Array, dict[str, Any]]] = {}

    @property
    def state_space(self) -> spaces.Box:
        return spaces.Box(0, np.finfo(np.float32).max, self._overview().shape, np.float32)

    def observation_space(self, agent: str) -> spaces.Box:
        return self.presenter.observation_space

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.presenter.action_space

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Array], Infos]:
        """Start the game of `seed`, or the next from the training range. PettingZoo has `options` ignored."""
        self.batch.reset(None if seed is None else [seed])
        self._latest = {}
        observations, _, _, _, infos = self._gather()
        for info in infos.values():
            info["game_seed"] = int(self.batch.seeds[0])
        return observations, infos

    def step(self, actions: Mapping[str, Any]) -> Step:
        if not self.agents:
            raise ResetNeeded("no game is under way: call reset() before step()")
        if not isinstance(actions, Mapping):
            raise InputError(f"expected a dict of actions by agent, got {type(actions).__name__}")
        for name in actions:
            if name not in self._latest:
                raise InputError(f"{name!r} is no living agent")
        for name in self.deciding:
            if name not in actions:
                raise InputError(f"there is no action for {name!r}")
        self.batch.step([self.presenter.action(actions[name]) for name in self.deciding])
        return self._gather()

    def state(self) -> Array:
        """The whole game, for centralised critics."""
        self.presenter.require_reset("state")
        return self._overview()

    def render(self) -> Any:
        return self.presenter.render(0)

    def close(self) -> None:
        self.presenter.close()

    def _suited(self, scenario: Scenario) -> Scenario:
        settings = scenario.game.in_rounds
        return scenario.replace(**{name: settings[name] for name in settings.keys() - scenario.given})

    def _overview(self) -> Array:
        return self.batch.scenario.game.overview(self.batch.state, 0)

    def _gather(self) -> Step:
        """Read the tables, and play on through turns in which no agent decides."""
        step: Step = ({}, {}, {}, {}, {})
        batch = self.batch
        if self._shows_all and len(batch.rows) + len(batch.closed) < len(self.possible_agents):
            self._read(batch.glance(0), step, decides=False)
        while True:
            self._read(batch.closed, step, decides=False)
            if len(batch.rows) or len(batch.finished):
                break
            batch.step([])
        self.deciding = self._read(batch.rows, step, decides=True)
        observations, rewards, terminations, truncations, infos = step
        for name in [name for name in self._latest if name not in observations]:
            observation, info = self._latest[name]
            observations[name], rewards[name] = observation.copy(), 0.0
            terminations[name] = truncations[name] = False
            infos[name] = {"player": info["player"], "decides": False}
            if "action_mask" in info:
                infos[name]["action_mask"] = info["action_mask"].copy()
        for name in self._latest if len(batch.finished) else ():
            info, finished = infos[name], batch.finished
            info["score"], info["rank"] = (
                int(by[0, info["player"]]) for by in (finished.scores, finished.ranks)
            )
        self.agents = [
            name for name in self._latest | observations if not (terminations[name] or truncations[name])
        ]
        self._latest = {name: (observations[name], infos[name]) for name in self.agents}
        if self.render_mode == "human":
            self.render()
        return step

    def _read(self, table: Rows, step: tuple[dict[str, Any], ...], decides: bool) -> list[str]:
        players = table.player.tolist()
        if not players:
            return []
        names = list(map(_name, players, table.id.tolist()))
        infos = [
            {"action_mask": mask, "player": player, "decides": decides}
            for mask, player in zip(table.mask.astype(np.int8), players, strict=True)
        ]
        for info in infos if self.presenter.continuous else ():
            del info["action_mask"]  # PettingZoo would pass it to `sample`, which a Box refuses
        flags = table.terminated.tolist(), table.truncated.tolist()
        columns: tuple[Any, ...] = (
            self.presenter.export(table.observation),
            table.reward.tolist(),
            *flags,
            infos,
        )
        for by_name, column in zip(step, columns, strict=True):
            by_name.update(zip(names, column, strict=True))
        return names
