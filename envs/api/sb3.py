"""`envs.sb3_vec_env`: many games as a Stable-Baselines3 `VecEnv`."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from envs.api.adapter import RENDER_FPS, Adapter
from envs.api.seat import one_seat, result_columns
from envs.core import seeds
from envs.core.errors import InputError
from envs.core.kernel import Array


class SB3VecEnv(VecEnv):
    """Many games as a Stable-Baselines3 `VecEnv`, which one compiled call steps.

    The last `info` of a game has its result, and the `episode` entry that SB3's `Monitor` would give.

    Args:
        scenario: A scenario's name, which may carry settings.
        num_envs: How many games to play side by side.
        seed: Chooses a stream of training seeds, so that a learner never plays an evaluation seed.
        render_mode: "rgb_array" or `None`.
        threads: The most threads that a step may use. By default it is the number of available cores.
        **settings: `opponents`, `seat` and the scenario's settings.
    """

    def __init__(
        self,
        scenario: str,
        num_envs: int,
        seed: int | None = None,
        render_mode: str | None = None,
        threads: int | None = None,
        **settings: Any,
    ) -> None:
        self.batch = one_seat(scenario, num_envs, settings, autoreset=True, threads=threads)
        self._adapter = Adapter(self.batch, render_mode, ["rgb_array"])
        self.render_mode = render_mode
        super().__init__(self.batch.games, self._adapter.observation_space, self._adapter.action_space)
        self.metadata = dict[str, Any](self.metadata, render_fps=RENDER_FPS)
        self._next_seeds = None if seed is None else seeds.training_seeds(seed, self.num_envs)
        self._actions: Any = None
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)
        self._created = time.time()
        self._bootstraps = self.batch.scenario.options.bootstraps

    def seed(self, seed: int | None = None) -> Sequence[int]:
        """Choose the games of the next `reset`, and return their seeds."""
        self._next_seeds = seeds.training_seeds(seed, self.num_envs)
        return self._next_seeds.tolist()

    def reset(self) -> Array:
        if any(self._options):
            raise InputError("reset() takes no options: pass settings to sb3_vec_env")
        rows = self.batch.reset(self._next_seeds)[0]
        self._next_seeds = None
        self._returns[:] = self._lengths[:] = 0
        self.reset_infos = [{"game_seed": seed} for seed in self.batch.seeds.tolist()]
        return self._adapter.export(rows.observation)

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        rows, closed, finished = self.batch.step(self._actions)
        rewards, dones = rows.reward.copy(), np.zeros(self.num_envs, np.bool_)
        infos: list[dict[str, Any]]
        if self.batch.turn_done is None:
            infos = [{} for _ in range(self.num_envs)]
        else:
            infos = [{"turn_done": done} for done in self.batch.turn_done.tolist()]
        rewards[closed.game], dones[closed.game] = closed.reward, True
        self._returns += rewards
        self._lengths += 1
        if len(closed):
            last, results = self._adapter.export(closed.observation), result_columns(finished)
            now, next_seeds = round(time.time() - self._created, 6), self.batch.seeds
            for index, game in enumerate(closed.game.tolist()):
                infos[game] |= {name: column[index].item() for name, column in results.items()} | {
                    "terminal_observation": last[index],
                    "TimeLimit.truncated": closed.truncated[index].item() and self._bootstraps,
                    "episode": {"r": self._returns[game].item(), "l": self._lengths[game].item(), "t": now},
                }
                self.reset_infos[game] = {"game_seed": next_seeds[game].item()}
            self._returns[dones] = self._lengths[dones] = 0
        return self._adapter.export(rows.observation), rewards.astype(np.float32), dones, infos

    def action_masks(self) -> Array:
        """Return which actions are legal now: bool, shape `(num_envs, actions)`."""
        return self.batch.rows.mask.copy()

    def get_images(self) -> Sequence[Array | None]:
        return [self._adapter.render(game, self.render_mode) for game in range(self.num_envs)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise InputError(f"cannot set {attr_name!r} on single games: pass settings to sb3_vec_env")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"single games of this environment have no method {method_name!r}")
        return list(self.action_masks()[list(self._get_indices(indices))])

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None
    ) -> list[bool]:
        """Only `Monitor` counts, since `info["episode"]` does its job."""
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]

    def close(self) -> None:
        self._adapter.close()
