"""How a learner draws its actions."""

import numpy as np

from envs.core.kernel import Array


def draw(chances: Array, rng: np.random.Generator) -> Array:
    """Pick a column of each row, with a draw of its own. A chance of 0 is never picked."""
    totals = chances.cumsum(1, dtype=np.float64)
    return (totals <= rng.random((len(totals), 1)) * totals[:, -1:]).sum(1)
