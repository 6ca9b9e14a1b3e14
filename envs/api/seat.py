"""What the Gymnasium and SB3 adapters share: one learner's row in each game, handed out as copies."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

import envs.registry
from envs.core.batch import Batch
from envs.core.errors import InputError, unknown
from envs.core.kernel import Array
from envs.core.tables import Results
from envs.core.view import scale_codes

RENDER_FPS = 15


class Seat:
    """A batch with the spaces, observation dtype and rendering that outside libraries expect."""

    def __init__(
        self,
        scenario: str,
        games: int,
        settings: dict[str, Any],
        *,
        autoreset: bool,
        threads: int | None,
        render_mode: str | None,
        render_modes: list[str],
    ) -> None:
        if render_mode is not None and render_mode not in render_modes:
            raise unknown("render mode", render_mode, render_modes)
        self.batch = Batch(
            envs.registry.scenario(scenario, **settings), games, threads=threads, autoreset=autoreset
        )
        layout, dtype = self.batch.scenario.layout, self.batch.scenario.options.dtype
        self._as_floats = dtype == "float32" or (dtype == "auto" and len(layout.shape) != 3)
        self._scale = float(layout.scale)
        self._render_mode = render_mode
        self.action_space: spaces.Discrete[np.int64] = spaces.Discrete(len(self.batch.scenario.game.actions))
        self.observation_space = (
            spaces.Box(0, float(np.float32(layout.high) * np.float32(layout.scale)), layout.shape, np.float32)
            if self._as_floats
            else spaces.Box(0, layout.high, layout.shape, layout.dtype)
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_convert"}

    @cached_property
    def _convert(self) -> Any:
        codes = np.zeros(1, self.batch.scenario.layout.dtype)
        return scale_codes.bind(codes, self._scale, np.zeros(1, np.float32))

    def export(self, codes: Array) -> Array:
        """Copy some of the batch's observations into a new array of the space's dtype."""
        if not self._as_floats:
            return codes.copy()
        floats = np.empty(codes.shape, np.float32)
        self._convert(codes.ravel(), self._scale, floats.ravel())
        return floats

    def render(self, game: int) -> Any:
        if self._render_mode is None:
            return None
        if not self.batch.started:
            raise InputError("call reset() before render()")
        rules = self.batch.scenario.game
        return (rules.describe if self._render_mode == "ansi" else rules.draw)(self.batch.state, game)


def result_columns(finished: Results) -> dict[str, Array]:
    """What `info` says about the games that have ended."""
    return {
        "score": finished.scores[:, 0],
        "rank": finished.ranks[:, 0],
        "turns": finished.turns,
        "game_seed": finished.seed,
    }
