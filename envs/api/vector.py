"""`gym.make_vec`: many games in one compiled call."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from envs.api.adapter import RENDER_FPS, Adapter, ResetNeeded
from envs.api.seat import one_seat, result_columns
from envs.api.single import SingleGame
from envs.core import seeds
from envs.core.batch.episodes import EPISODE
from envs.core.batch.snapshot import Snapshot, check_fit, flattened
from envs.core.errors import InputError, unknown
from envs.core.kernel import Array
from envs.core.rows import RowBuffers, Rows

_MODES = {mode.value: mode for mode in AutoresetMode}
_NO_SEED = -1


class GymVectorEnv(VectorEnv[Array, Array, Array]):
    """Many games as a Gymnasium vector environment, which one compiled call steps.

    It returns what Gymnasium's `SyncVectorEnv` of single environments would return for the same seeds.

    Args:
        num_envs: How many games to play side by side.
        scenario: A scenario's name, which may carry settings.
        autoreset_mode: When a game that has ended is replaced, as Gymnasium defines it.
        render_mode: "rgb_array", "ansi" or `None`.
        threads: The most threads that a step may use. By default it is the number of available cores.
        **settings: `opponents`, `seat` and the scenario's settings.
    """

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
        self.autoreset_mode = _MODES[name]
        same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        self.batch = one_seat(scenario, num_envs, settings, autoreset=same_step, threads=threads)
        self.adapter = Adapter(self.batch, render_mode, self.metadata["render_modes"])
        self.num_envs = self.batch.games
        self.render_mode = render_mode
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space = self.adapter.observation_space
        self.single_action_space = self.adapter.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._everyone, self._nobody = np.ones(self.num_envs, np.bool_), np.zeros(self.num_envs, np.bool_)
        self._ended: Rows | None = None
        """Copies of the last rows of the games that have ended and wait for their reset, if any do."""
        self._singles: list[SingleGame] = []
        self._single_seeds = np.full(self.num_envs, _NO_SEED)
        """The seeds that the single games' generators have yet to get."""

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Start games on the seeds `seed`, `seed + 1`, ..., on a list of seeds, or on new training seeds.

        With the option `reset_mask`, only the games that it marks start anew. The option `position` says
        where they start, as in `Batch.reset`.
        """
        chosen = self._chosen(options or {})
        given, named = seeds.for_games(seed, self.num_envs)
        self.batch.reset(seed, chosen, (options or {}).get("position"))
        if (seeded := chosen & named).any():
            super().reset(seed=int(given[seeded][0]))
            self._single_seeds[seeded] = given[seeded]
        if self._ended is not None:
            self._keep(self._ended[~chosen[self._ended.game]])
        masks = self._by_game("mask")[chosen]
        info = self._info_for(chosen, action_mask=masks, game_seed=self.batch.seeds[chosen])
        if self.batch.turn_done is not None:
            info |= self._info_for(chosen, turn_done=self._nobody[chosen])
        return self.adapter.export(self._by_game("observation")), info

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """Play one action in each game, and return Gymnasium's five results with one entry for each game."""
        restarted = None
        if self._ended is None:
            rows, closed, finished = self.batch.step(actions)
        elif self.autoreset_mode is AutoresetMode.DISABLED:
            raise ResetNeeded(f"game {self._ended.game[0]} has ended: mark it in the reset_mask of reset()")
        else:
            restarted = ~self.batch.live
            actions = self.batch.checked(actions, self.num_envs)[self.batch.rows.game]
            rows, closed, finished = self.batch.step_and_restart(actions)
            self._ended = None
        if len(rows.info) == self.num_envs:
            stored, masks, rewards = rows.observation, rows.mask.copy(), rows.reward.copy()
        else:
            self._keep(Rows(closed.info.copy(), closed.observation.copy(), closed.mask.copy()))
            stored, masks, rewards = map(self._by_game, ("observation", "mask", "reward"))
        observations = self.adapter.export(stored)
        terminated, truncated = self._nobody.copy(), self._nobody.copy()
        info: dict[str, Any] = {"action_mask": masks, "_action_mask": self._everyone.copy()}
        if (turn_done := self.batch.turn_done) is not None:
            turn_done = turn_done.copy()
            info |= {"turn_done": turn_done, "_turn_done": self._everyone.copy()}
        if restarted is not None:
            info |= self._info_for(restarted, game_seed=self.batch.seeds[restarted])
        if not len(closed.info):
            return observations, rewards, terminated, truncated, info

        games = closed.game
        rewards[games] = closed.reward
        terminated[games], truncated[games] = closed.terminated, closed.truncated
        ended = terminated | truncated
        results = self._info_for(ended, **result_columns(finished))
        if not self.batch.autoreset:
            if restarted is not None:
                results["game_seed"] += info["game_seed"]
                results["_game_seed"] |= restarted
            info |= results
        else:
            final, last = np.full(self.num_envs, None), self.adapter.export(closed.observation)
            for game, observation in zip(games.tolist(), last, strict=True):
                final[game] = observation
            info |= {"final_obs": final, "_final_obs": ended.copy(), "_final_info": ended.copy()}
            info["final_info"] = results | self._info_for(ended, action_mask=closed.mask)
            if turn_done is not None:
                info["final_info"] |= self._info_for(ended, turn_done=turn_done[ended])
                turn_done[ended] = False
            info |= self._info_for(ended, game_seed=self.batch.seeds[ended])
        return observations, rewards, terminated, truncated, info

    def action_masks(self) -> Array:
        """Return which actions are legal now: bool, shape `(num_envs, actions)`."""
        self.adapter.require_reset("action_masks")
        return self._by_game("mask").copy()

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Return an attribute of each single game or, if it is a method, the result of calling it."""
        if name == "action_masks":  # each single game would gather the masks of all
            return tuple(self.action_masks(*args, **kwargs))
        found = [single.get_wrapper_attr(name) for single in self._single_games()]
        return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Give the single games an attribute: one value for all, or a list or tuple with one for each."""
        if name in self.batch.scenario.settings or name in ("opponents", "seat"):
            raise InputError(f"the setting {name!r} cannot change: pass it to gym.make_vec")
        values = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(values) != self.num_envs:
            raise InputError(f"expected {self.num_envs} values, one for each game, got {len(values)}")
        for single, value in zip(self._single_games(), values, strict=True):
            single.set_wrapper_attr(name, value)

    def snapshot(self) -> Snapshot:
        """Return a copy of all games, for `restore`."""
        snapshot = self.batch.snapshot()
        if self._ended is None:
            return snapshot
        return Snapshot(snapshot.scenario, snapshot.arrays | _named(self._ended))

    def restore(self, snapshot: Mapping[str, Array]) -> Array:
        """Go back to a snapshot, and return the observations at that point."""
        arrays, blank = self.batch.opened(snapshot), _named(self.batch.rows[:0])
        check_fit(arrays, {"ledger.episodes": self.batch.episodes})
        count = int((~arrays["ledger.episodes"].astype(EPISODE)["live"]).sum())  # cast by position
        shapes = {name: np.empty((count, *like.shape[1:]), like.dtype) for name, like in blank.items()}
        check_fit(arrays, shapes if count else {})
        self.batch.restore({name: snapshot[name] for name in snapshot if name not in blank})
        self._ended = (
            Rows(*(arrays[name].astype(like.dtype) for name, like in blank.items())) if count else None
        )
        return self.adapter.export(self._by_game("observation"))

    def render(self) -> Any:
        return self.call("render")

    def close_extras(self, **kwargs: Any) -> None:
        self.adapter.close()

    def _chosen(self, options: Mapping[str, Any]) -> Array:
        """The games that a reset starts."""
        if wrong := sorted(options.keys() - {"reset_mask", "position"}, key=str):
            raise InputError(
                f"reset() takes only reset_mask and position, got {wrong}: pass settings to gym.make_vec"
            )
        chosen = self.batch.flags("reset_mask", options.get("reset_mask", self._everyone))
        if not chosen.any():
            raise InputError("reset_mask marks no game")
        if not self.batch.started and not chosen.all():
            raise ResetNeeded("the first reset() must start every game")
        return chosen

    def _keep(self, ended: Rows) -> None:
        self._ended = ended if len(ended) else None

    def _by_game(self, column: str) -> Array:
        """A column of every game's latest row. It may be the batch's own buffer."""
        rows, ended = self.batch.rows, self._ended
        live: Array = getattr(rows, column)
        if ended is None:
            return live
        indices = np.empty(self.num_envs, np.intp)
        indices[rows.game], indices[ended.game] = np.arange(len(rows)), 0
        joined = live.take(indices, axis=0) if len(rows) else getattr(ended, column).copy()
        joined[ended.game] = getattr(ended, column)
        return joined

    def _single_games(self) -> list[SingleGame]:
        """The single games are made and seeded on demand, which spares large batches the cost."""
        self._singles = self._singles or [SingleGame(self, game) for game in range(self.num_envs)]
        for game in np.flatnonzero(self._single_seeds != _NO_SEED):
            gymnasium.Env.reset(self._singles[game], seed=int(self._single_seeds[game]))
        self._single_seeds[:] = _NO_SEED
        return self._singles

    def _info_for(self, games: Array, **columns: Array) -> dict[str, Array]:
        """Spread values over the marked games, in the layout of Gymnasium's vector `info`."""
        info = {}
        for name, column in columns.items():
            dtype = np.bool_ if column.dtype == np.bool_ else np.int64
            info[name] = np.zeros((self.num_envs, *column.shape[1:]), dtype)
            info[name][games] = column
            info[f"_{name}"] = games.copy()
        return info


def _named(ended: Rows) -> dict[str, Array]:
    """The last rows of the games that wait for their reset, as a snapshot holds them."""
    return flattened({"ended": RowBuffers(ended.info, ended.observation, ended.mask)})
