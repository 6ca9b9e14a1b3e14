"""`gym.make_vec`: many games in one compiled call."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from envs.api.presenter import RENDER_FPS, Presenter
from envs.api.seat import one_seat, result_columns, turns_done
from envs.core.errors import InputError, unknown
from envs.core.kernel import Array
from envs.core.snapshot import Snapshot

_MODES = {mode.value: mode for mode in (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP)}


class GymVectorEnv(VectorEnv[Array, Array, Array]):
    """Returns what Gymnasium's `SyncVectorEnv` of single environments returns, for the same seeds."""

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        scenario: str = "halite-solo",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        threads: int | None = None,
        **settings: Any,
    ) -> None:
        name = autoreset_mode.value if isinstance(autoreset_mode, AutoresetMode) else autoreset_mode
        if name not in _MODES:
            raise unknown("autoreset mode", name, _MODES)
        self.batch = one_seat(scenario, num_envs, settings, autoreset=True, threads=threads)
        self._presenter = Presenter(self.batch, render_mode, self.metadata["render_modes"])
        self.num_envs = self.batch.games
        self.render_mode = render_mode
        self.metadata = self.metadata | {"autoreset_mode": _MODES[name]}
        self.single_observation_space = self._presenter.observation_space
        self.single_action_space = self._presenter.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._next_step = _MODES[name] is AutoresetMode.NEXT_STEP
        self._everyone, self._nobody = np.ones(self.num_envs, np.bool_), np.zeros(self.num_envs, np.bool_)
        # In next-step mode, the games that the batch has already restarted and the caller has yet to see.
        self._unseen: Array | None = None

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Start games on the seeds `seed`, `seed + 1`, ..., on a list of seeds, or on new training seeds."""
        if options:
            raise InputError(f"reset() takes no options, got {options!r}: pass settings to gym.make_vec")
        rows = self.batch.reset(seed, ~self._unseen if seed is None and self._unseen is not None else None)[0]
        super().reset(seed=None if seed is None else int(self.batch.seeds[0]))
        self._unseen = None
        info = self._for(self._everyone, action_mask=rows.mask, game_seed=self.batch.seeds)
        if turns_done(self.batch) is not None:
            info |= self._for(self._everyone, turn_done=~self._everyone)
        return self._presenter.export(rows.observation), info

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        restarted = self._unseen
        rows, closed, finished = self.batch.step(actions, restarted)
        self._unseen = None
        observations, rewards = self._presenter.export(rows.observation), rows.reward.copy()
        terminated, truncated = self._nobody.copy(), self._nobody.copy()
        info: dict[str, Any] = {"action_mask": rows.mask.copy(), "_action_mask": self._everyone.copy()}
        if (turn_done := turns_done(self.batch)) is not None:
            info |= {"turn_done": turn_done, "_turn_done": self._everyone.copy()}
        if restarted is not None:
            info |= self._for(restarted, game_seed=self.batch.seeds[restarted])
        if not len(closed.info):
            return observations, rewards, terminated, truncated, info

        games = closed.game
        rewards[games], terminated[games], truncated[games] = (
            closed.reward,
            closed.terminated,
            closed.truncated,
        )
        ended, last = terminated | truncated, self._presenter.export(closed.observation)
        results = self._for(ended, **result_columns(finished))
        if self._next_step:
            observations[games], info["action_mask"][games] = last, closed.mask
            if restarted is not None:
                results["game_seed"] += info["game_seed"]
                results["_game_seed"] |= restarted
            info |= results
            self._unseen = ended
        else:
            final = np.full(self.num_envs, None)
            for game, observation in zip(games.tolist(), last, strict=True):
                final[game] = observation
            info |= {"final_obs": final, "_final_obs": ended.copy(), "_final_info": ended.copy()}
            info["final_info"] = results | self._for(ended, action_mask=closed.mask)
            if turn_done is not None:
                info["final_info"] |= self._for(ended, turn_done=turn_done[ended])
                turn_done[ended] = False
            info |= self._for(ended, game_seed=self.batch.seeds[ended])
        return observations, rewards, terminated, truncated, info

    def action_masks(self) -> Array:
        """Which actions are legal now, by game."""
        self._presenter.require_reset("action_masks")
        masks = self.batch.rows.mask.copy()
        if self._unseen is not None:
            masks[self._unseen] = self.batch.closed.mask
        return masks

    def snapshot(self) -> Snapshot:
        return self.batch.snapshot()

    def restore(self, snapshot: Snapshot) -> Array:
        """Go back to a snapshot, and return the observations at that point."""
        self.batch.restore(snapshot)
        observations, closed = self._presenter.export(self.batch.rows.observation), self.batch.closed
        self._unseen = None
        if self._next_step and len(closed):
            self._unseen = np.isin(np.arange(self.num_envs), closed.game)
            observations[closed.game] = self._presenter.export(closed.observation)
        return observations

    def render(self) -> Any:
        return tuple(self._presenter.render(game) for game in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._presenter.close()

    def _for(self, games: Array, **columns: Array) -> dict[str, Array]:
        """Spread values over the marked games, in the layout of Gymnasium's vector `info`."""
        info = {}
        for name, column in columns.items():
            dtype = np.bool_ if column.dtype == np.bool_ else np.int64
            info[name] = np.zeros((self.num_envs, *column.shape[1:]), dtype)
            info[name][games] = column
            info[f"_{name}"] = games.copy()
        return info
