"""Observations as the adapters return them: scaled floats, or the view's own numbers."""

from typing import Any

import numpy as np

from envs.api.spaces import observation_box
from envs.core.batch.shards import Splitter
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.kernel.lazy import lazy_attribute
from envs.core.scenario import Scenario
from envs.core.view import scale_observations


def view_of(scenario: Scenario) -> dict[str, Any]:
    """Return the `options` of an agent that reads this scenario's observations."""
    return {"view": scenario.options.view, "frames": scenario.options.frames}


class Observations:
    """Converts between the observations in rows and those of a scenario's observation space.

    Args:
        scenario: The game and its settings.
        games: How many rows a step of a vector environment has.
        threads: The most threads that may share the export of so many rows.
    """

    def __init__(self, scenario: Scenario, games: int = 1, threads: int = 1) -> None:
        self._games, self._threads = games, min(games, threads)
        layout, dtype = scenario.layout, scenario.options.dtype
        self._dtype, self._scale = layout.dtype, float(layout.scale)
        self.are_scaled = dtype == "float32" or (dtype == "auto" and len(layout.shape) != 3)
        low, high = (float(np.float32(end) * np.float32(layout.scale)) for end in (layout.low, layout.high))
        self.space = (
            observation_box(low, high, layout.shape, np.float32)
            if self.are_scaled
            else observation_box(layout.low, layout.high, layout.shape, layout.dtype)
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_convert", "_splitter")}

    @lazy_attribute
    def _convert(self) -> Any:
        return scale_observations.bind(np.zeros(1, self._dtype), self._scale, np.zeros(1, np.float32))

    @lazy_attribute
    def _splitter(self) -> Splitter:
        return Splitter(self._games, self._threads)

    def export(self, observations: Array) -> Array:
        """Copy the observations of some rows into a new array of the space's dtype."""
        if (
            self._threads > 1
            and len(observations) == self._games
            and not next(self._splitter.is_small, False)
        ):
            return self._exported_by_threads(observations)
        if not self.are_scaled:
            return observations.copy()
        floats = np.empty(observations.shape, np.float32)
        self._convert(observations.ravel(), self._scale, floats.ravel())
        return floats

    def _exported_by_threads(self, observations: Array) -> Array:
        exported = np.empty(observations.shape, self.space.dtype)

        def export(first: int, end: int, row: int) -> None:
            if self.are_scaled:
                self._convert(observations[first:end].ravel(), self._scale, exported[first:end].ravel())
            else:
                exported[first:end] = observations[first:end]

        self._splitter.split(export)
        return exported

    def stored(self, exported: Array) -> Array:
        """The inverse of `export`. It refuses numbers that `export` cannot have given."""
        numbers = exported / np.float32(self._scale) if self.are_scaled else exported
        with np.errstate(invalid="ignore"):
            stored = (np.rint(numbers) if np.issubdtype(self._dtype, np.integer) else numbers).astype(
                self._dtype
            )
        if not np.allclose(stored, numbers, rtol=1e-5, atol=1e-3):
            raise InputError(
                "the observations are not the view's own: no wrapper may normalise or change them"
            )
        return stored
