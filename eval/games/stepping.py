"""What all evaluations share: their seeds, and the loop that steps a batch until its games have ended."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from envs.core import seeds as seed_ranges
from envs.core.batch import Batch
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.rows import Results

BATCH_SIZE = 512
"""How many games are played at once by default."""


def distinct_seeds(seeds: Any) -> Array:
    """Return the seeds as an array. Statistics need at least one, and would count a repeated one twice."""
    values, counts = np.unique(checked := seed_ranges.checked(seeds), return_counts=True)
    if not len(checked):
        raise InputError("expected at least one seed")
    if (counts > 1).any():
        raise InputError(f"seed {values[counts > 1][0]} is listed twice")
    return checked


def step_to_end(batch: Batch, step: Callable[[], Results]) -> Iterator[Results]:
    """Call `step` until every game of a batch has ended.

    Yields:
        The results of each step in which games ended. The next step overwrites them.
    """
    unfinished = batch.games
    while unfinished:
        if len(finished := step()):
            unfinished -= len(finished)
            yield finished
