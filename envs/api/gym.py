"""`gym.make`: one game."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np

from envs.api.seat import RENDER_FPS, Seat, result_columns
from envs.core import seeds
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.snapshot import Snapshot

if TYPE_CHECKING:
    from envs.api.window import Window


class ResetNeeded(InputError, gymnasium.error.ResetNeeded):
    """`step` was called with no game under way."""


class GymEnv(gymnasium.Env[Array, Any]):
    metadata = {"render_modes": ["rgb_array", "ansi", "human"], "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self, scenario: str = "halite-solo", render_mode: str | None = None, **settings: Any
    ) -> None:
        self._seat = Seat(
            scenario,
            1,
            settings,
            autoreset=False,
            threads=1,
            render_mode=render_mode,
            render_modes=self.metadata["render_modes"],
        )
        self.batch = self._seat.batch
        self.observation_space, self.action_space = self._seat.observation_space, self._seat.action_space
        self.render_mode = render_mode
        self._action = np.zeros(1, np.int64)
        self._action_count = int(self._seat.action_space.n)
        self._window: Window | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Start the game of `seed`, or without one the next game from the training range."""
        if options:
            raise InputError(f"reset() takes no options, got {options!r}: pass settings to gym.make")
        super().reset(seed=None if seed is None else int(seeds.checked([seed])[0]))
        rows = self.batch.reset(seed)[0]
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": rows.mask[0].copy(), "game_seed": int(self.batch.seeds[0])}
        return self._seat.export(rows.observation[0]), info

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        try:
            index = operator.index(action)
        except TypeError:
            raise InputError(f"the action must be one integer, got {action!r}") from None
        if not 0 <= index < self._action_count:
            raise InputError(f"action {index} is not from 0 to {self._action_count - 1}")
        if not len(self.batch.rows.info):
            raise ResetNeeded("no game is under way: call reset() before step()")
        self._action[0] = index
        rows, closed, finished = self.batch.step(self._action)
        if self.render_mode == "human":
            self.render()
        if len(rows.info):
            info = {"action_mask": rows.mask[0].copy()}
            return self._seat.export(rows.observation[0]), rows.reward.item(), False, False, info
        info = {name: column.item() for name, column in result_columns(finished).items()}
        info["action_mask"] = closed.mask[0].copy()
        observation = self._seat.export(closed.observation[0])
        return observation, closed.reward.item(), closed.terminated.item(), closed.truncated.item(), info

    def action_masks(self) -> Array:
        """Which actions are legal now, as sb3-contrib asks for them."""
        if not self.batch.started:
            raise ResetNeeded("call reset() before action_masks()")
        return (self.batch.rows if len(self.batch.rows) else self.batch.closed).mask[0].copy()

    def snapshot(self) -> Snapshot:
        return self.batch.snapshot()

    def restore(self, snapshot: Snapshot) -> Array:
        """Go back to a snapshot, and return the observation at that point."""
        self.batch.restore(snapshot)
        return self._seat.export(
            (self.batch.rows if len(self.batch.rows) else self.batch.closed).observation[0]
        )

    def render(self) -> Any:
        picture = self._seat.render(0)
        if self.render_mode != "human":
            return picture
        if self._window is None:
            from envs.api.window import Window

            self._window = Window(self.batch.scenario.name, self.metadata["render_fps"])
        self._window.show(picture)
        return None

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_window": None}
