"""What the adapters share: a batch's spaces, its observations as copies, and its rendering."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium import spaces

from envs.api.observations import Observations
from envs.api.spaces import Box, Discrete
from envs.core.batch.base import BaseBatch
from envs.core.errors import InputError, unknown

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
        observations = Observations(batch.scenario, batch.games, batch.threads)
        self.observation_space, self.export = observations.space, observations.export
        self._window: Window | None = None
        self.continuous = batch.scenario.options.continuous
        self.action_space: spaces.Space[Any] = (
            Box(-1, 1, (batch.actions.controls,), np.float32)
            if self.continuous
            else Discrete(batch.actions.count)
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_window": None}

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
