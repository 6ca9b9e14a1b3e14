"""Sampling actions, with random numbers that the caller supplies."""

import numpy as np

from envs.core.kernel import Array, Compiled


def sample_actions(probabilities: Array, draws: Array) -> Array:
    """Sample one action for each row. An action of probability 0 is never picked.

    Args:
        probabilities: Floats of shape `(rows, actions)`.
        draws: Uniform random numbers in [0, 1), of shape `(rows,)`.

    Returns:
        The actions, int64 of shape `(rows,)`.
    """
    actions = np.zeros(len(probabilities), np.int64)
    _sample(probabilities, draws, actions)
    return actions


def draws_from(dice: Array) -> Array:
    """Turn `rows.dice` into uniform random numbers in [0, 1)."""
    return (dice >> np.uint64(11)) / 2.0**53


@Compiled
def _sample(probabilities: Array, draws: Array, actions: Array) -> None:
    for row in range(len(probabilities)):
        total = cumulative = np.float64(0)
        for probability in probabilities[row]:
            total += probability
        for probability in probabilities[row]:
            cumulative += probability
            actions[row] += cumulative <= draws[row] * total
