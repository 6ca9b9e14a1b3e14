"""Observations as the adapters return them: scaled floats, or the view's own numbers."""

from itertools import repeat
from typing import Any

import numpy as np

from envs.api.spaces import observation_box
from envs.core.batch import shards
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.kernel.lazy import lazy_attribute
from envs.core.process.threads import run_all
from envs.core.scenario import Scenario
from envs.core.view import scale_observations


def view_of(scenario: Scenario) -> dict[str, Any]:
    """Return the `options` of an agent that reads this scenario's observations."""
    return {"view": scenario.options.view, "frames": scenario.options.frames}


class Observations:
    """Converts between the observations in rows and those of a scenario's observation space."""

    def __init__(self, scenario: Scenario, threads: int = 1) -> None:
        self._threads = threads
        layout, dtype = scenario.layout, scenario.options.dtype
        self._dtype, self._scale = layout.dtype, float(layout.scale)
        self.are_scaled = dtype == "float32" or (dtype == "auto" and len(layout.shape) != 3)
        low, high = (float(np.float32(end) * np.float32(layout.scale)) for end in (layout.low, layout.high))
        self.space = (
            observation_box(low, high, layout.shape, np.float32)
            if self.are_scaled
            else observation_box(layout.low, layout.high, layout.shape, layout.dtype)
        )
        self._item_bytes = np.dtype(self.space.dtype).itemsize

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_convert"}

    @lazy_attribute
    def _convert(self) -> Any:
        return scale_observations.bind(np.zeros(1, self._dtype), self._scale, np.zeros(1, np.float32))

    def export(self, observations: Array) -> Array:
        """Copy the observations of some rows into a new array of the space's dtype."""
        if self._threads > 1 and observations.size * self._item_bytes >= 2 * shards.MIN_SHARD_BYTES:
            return self._exported_by_threads(observations)
        if not self.are_scaled:
            return observations.copy()
        floats = np.empty(observations.shape, np.float32)
        self._convert(observations.ravel(), self._scale, floats.ravel())
        return floats

    def _exported_by_threads(self, observations: Array) -> Array:
        exported = np.empty(observations.shape, self.space.dtype)
        count = min(self._threads, exported.nbytes // shards.MIN_SHARD_BYTES)
        sources, targets = (np.array_split(array.ravel(), count) for array in (observations, exported))
        if self.are_scaled:
            run_all(self._convert, list(zip(sources, repeat(self._scale), targets)))
        else:
            run_all(np.copyto, list(zip(targets, sources, strict=True)))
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
