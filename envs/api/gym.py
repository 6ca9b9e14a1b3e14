"""`gym.make`: one game."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from envs.api.adapter import RENDER_FPS, Adapter, ResetNeeded
from envs.api.pending import PendingReader
from envs.api.seat import one_seat, result_columns
from envs.core import seeds
from envs.core.batch.snapshot import Snapshot
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.rows import Rows


class GymEnv(gymnasium.Env[Array, Any]):
    """One seat of one game as a Gymnasium environment. Each step decides for one of the player's units.

    Args:
        scenario: A scenario's name, which may carry settings.
        render_mode: "rgb_array", "ansi", "human" or `None`.
        **settings: `opponents`, `seat` and the scenario's settings.
    """

    metadata = {"render_modes": ["rgb_array", "ansi", "human"], "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self, scenario: str = "halite-solo", render_mode: str | None = None, **settings: Any
    ) -> None:
        self.batch = one_seat(scenario, 1, settings, autoreset=False, threads=1)
        self._adapter = Adapter(self.batch, render_mode, self.metadata["render_modes"])
        self.observation_space = self._adapter.observation_space
        self.action_space = self._adapter.action_space
        self.render_mode = render_mode
        self._action = np.zeros(1, np.int64)
        self.pending = PendingReader(self.batch)
        """What `agents.policy` calls through a library's own vector environment."""

    def limit_steps(self, steps: int) -> None:
        """Replace the setting `max_episode_steps`, for `gym.make` and before the first reset."""
        assert self.spec is not None
        keywords: dict[str, Any] = self.spec.kwargs | {"max_episode_steps": steps}
        GymEnv.__init__(self, **keywords)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Start the game of `seed`, or without one the next game from the training range.

        With the option `position`, the game starts there, as in `Batch.reset`.
        """
        if wrong := sorted((options or {}).keys() - {"position"}, key=str):
            raise InputError(f"reset() takes no option but position, got {wrong}: pass settings to gym.make")
        super().reset(seed=None if seed is None else int(seeds.checked([seed])[0]))
        rows = self.batch.reset(seed, position=(options or {}).get("position"))[0]
        if self.render_mode == "human":
            self.render()
        info = self._info(rows) | {"game_seed": int(self.batch.seeds[0])}
        return self._adapter.export(rows.observation[0]), info

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """Play one action. `info` has the next `action_mask`, and at the end of a game its result."""
        action = self._adapter.action(action)
        if not len(self.batch.rows.info):
            raise ResetNeeded("no game is under way: call reset() before step()")
        if self._adapter.continuous:
            rows, closed, finished = self.batch.step([action])
        else:
            self._action[0] = action
            rows, closed, finished = self.batch.step_unchecked(self._action)
        if self.render_mode == "human" and self._info(self._shown).get("turn_done", True):
            self.render()
        if len(rows.info):
            observation = self._adapter.export(rows.observation[0])
            return observation, rows.reward.item(), False, False, self._info(rows)
        info = {name: column.item() for name, column in result_columns(finished).items()} | self._info(closed)
        observation = self._adapter.export(closed.observation[0])
        return observation, closed.reward.item(), closed.terminated.item(), closed.truncated.item(), info

    def action_masks(self) -> Array:
        """Return which actions are legal now, as sb3-contrib asks for them: bool, shape `(actions,)`."""
        self._adapter.require_reset("action_masks")
        return self._shown.mask[0].copy()

    def snapshot(self) -> Snapshot:
        """Return a copy of the game, for `restore`."""
        return self.batch.snapshot()

    def restore(self, snapshot: Mapping[str, Array]) -> Array:
        """Go back to a snapshot, and return the observation at that point."""
        self.batch.restore(snapshot)
        return self._adapter.export(self._shown.observation[0])

    def render(self) -> Any:
        return self._adapter.render(0, self.render_mode)

    def close(self) -> None:
        self._adapter.close()

    @property
    def _shown(self) -> Rows:
        return self.batch.rows if len(self.batch.rows) else self.batch.closed

    def _info(self, table: Rows) -> dict[str, Any]:
        info: dict[str, Any] = {"action_mask": table.mask[0].copy()}
        if self.batch.turn_done is not None:
            info["turn_done"] = self.batch.turn_done.item()
        return info
