"""How a learner draws its actions. Every row has its own draw."""

import numpy as np

from envs.core.kernel import Array


def draw(weights: Array, rng: np.random.Generator) -> Array:
    """Pick a column of each row with a chance in proportion to its weight. Weight 0 is never picked."""
    totals = weights.cumsum(1, dtype=np.float64)
    return (totals <= rng.random((len(totals), 1)) * totals[:, -1:]).sum(1)


def explore(actions: Array, masks: Array, epsilon: float, rng: np.random.Generator) -> Array:
    """Replace each action, with chance `epsilon`, by a random legal one."""
    chosen = np.flatnonzero(rng.random(len(actions)) < epsilon)
    actions[chosen] = draw(masks[chosen], rng)
    return actions
