"""How a learner and a trained agent draw their actions."""

import numpy as np

from envs.core.kernel import Array, Compiled


def draw(chances: Array, fractions: Array) -> Array:
    """Pick a column of each row, by the row's random number in [0, 1). A chance of 0 is never picked."""
    picks = np.zeros(len(chances), np.int64)
    _pick(chances, fractions, picks)
    return picks


@Compiled
def _pick(chances: Array, draws: Array, picks: Array) -> None:
    for row in range(len(chances)):
        whole = total = np.float64(0)
        for chance in chances[row]:
            whole += chance
        for chance in chances[row]:
            total += chance
            picks[row] += total <= draws[row] * whole
