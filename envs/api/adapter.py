"""What the adapters share: a batch's spaces, its observations as copies, and its rendering."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium import spaces

from envs.api.spaces import Box, Discrete, observation_box
from envs.core.batch.base import BaseBatch
from envs.core.errors import InputError, unknown
from envs.core.kernel import Array
from envs.core.kernel.lazy import lazy_attribute
from envs.core.view import scale_observations

if TYPE_CHECKING:
    from envs.api.window import Window

RENDER_FPS = 15


class ResetNeeded(InputError, gymnasium.error.ResetNeeded):
    """No game is under way."""


class Adapter:
    """Gives a batch what other libraries expect: spaces, copies of observations, and rendering.

    Args:
        batch: The games.
        render_mode: The mode that the user asked for.
        render_modes: The modes that the interface has.
    """

    def __init__(self, batch: BaseBatch, render_mode: str | None, render_modes: Sequence[str]) -> None:
        self._render_modes = render_modes
        self._check_mode(render_mode)
        self.batch = batch
        layout, dtype = batch.scenario.layout, batch.scenario.options.dtype
        self._as_floats = dtype == "float32" or (dtype == "auto" and len(layout.shape) != 3)
        self._scale = float(layout.scale)
        self._window: Window | None = None
        self.continuous = batch.scenario.options.continuous
        self.action_space: spaces.Space[Any] = (
            Box(-1, 1, (batch.actions.controls,), np.float32)
            if self.continuous
            else Discrete(batch.actions.count)
        )
        low, high = (float(np.float32(end) * np.float32(layout.scale)) for end in (layout.low, layout.high))
        self.observation_space = (
            observation_box(low, high, layout.shape, np.float32)
            if self._as_floats
            else observation_box(layout.low, layout.high, layout.shape, layout.dtype)
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_convert"} | {"_window": None}

    @lazy_attribute
    def _convert(self) -> Any:
        observations = np.zeros(1, self.batch.scenario.layout.dtype)
        return scale_observations.bind(observations, self._scale, np.zeros(1, np.float32))

    def export(self, observations: Array) -> Array:
        """Copy some of the batch's observations into a new array of the space's dtype."""
        if not self._as_floats:
            return observations.copy()
        floats = np.empty(observations.shape, np.float32)
        self._convert(observations.ravel(), self._scale, floats.ravel())
        return floats

    def action(self, action: Any) -> Any:
        """Check one action of the action space."""
        actions = self.batch.actions
        return actions.control(action) if self.continuous else actions.number(action)

    def require_reset(self, method: str) -> None:
        if not self.batch.started:
            raise ResetNeeded(f"call reset() before {method}()")

    def render(self, game: int, mode: str | None) -> Any:
        """Return one game as text or as an RGB image, or show it in a window, as `mode` says."""
        if mode is None:
            return None
        self._check_mode(mode)
        self.require_reset("render")
        rules = self.batch.scenario.game
        if mode == "ansi":
            return rules.describe(self.batch.state, game)
        from envs.core.painter import paint

        picture = paint(rules.scene(self.batch.state, game))
        if mode != "human":
            return picture
        if self._window is None:
            from envs.api.window import Window

            self._window = Window(self.batch.scenario.name, RENDER_FPS)
        self._window.show(picture)
        return None

    def close(self) -> None:
        self.batch.close()
        if self._window is not None:
            self._window.close()
            self._window = None

    def _check_mode(self, mode: str | None) -> None:
        if mode is not None and mode not in self._render_modes:
            raise unknown("render mode", mode, self._render_modes)
