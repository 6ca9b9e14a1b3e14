"""Means, interquartile means and paired differences, with 95% intervals.

Begin with `mean` for one agent and `interquartile_mean` for several runs. `text.py` formats the estimates.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit  # scipy.stats takes several times as long to import

from envs.core.errors import InputError
from envs.core.kernel import Array

CONFIDENCE = 0.95
RESAMPLES = 2000

_TAIL = (1 - CONFIDENCE) / 2
_BOOTSTRAP_SEED = 0
_DRAWS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    """The estimate itself."""
    low: float | None = None
    """The lower end of the interval, or `None` if there is none, as after a single seed."""
    high: float | None = None
    """The upper end, or `None`."""

    def __neg__(self) -> "Estimate":
        if self.low is None or self.high is None:
            return Estimate(-self.value)
        return Estimate(-self.value, -self.high, -self.low)

    @property
    def excludes_zero(self) -> bool:
        """Whether there is an interval and it lies wholly on one side of zero."""
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


def mean(values: Any) -> Estimate:
    """Return the mean of `values`, which has shape (seeds,), with Student's t interval."""
    values = _checked(values, "seeds")
    count, centre = len(values), float(values.mean())
    if count == 1:
        return Estimate(centre)
    margin = float(stdtrit(count - 1, 1 - _TAIL) * values.std(ddof=1) / np.sqrt(count))
    return Estimate(centre, centre - margin, centre + margin)


def paired(differences: Array) -> tuple[Estimate, tuple[int, int, int]]:
    """Compare two agents by the differences of their results on the same seeds.

    Args:
        differences: One agent's results minus the other's, with shape (seeds,) or (seeds, games). The games
            on one seed are not independent, so the interval rests on their mean.

    Returns:
        The mean difference with its interval, and how many differences are above, at and below zero.
    """
    wins, ties, losses = (int((np.sign(differences) == sign).sum()) for sign in (1, 0, -1))
    return mean(differences.reshape(len(differences), -1).mean(axis=1)), (wins, ties, losses)


def bounded_mean(values: Any, least: float, most: float) -> Estimate:
    """Return the mean of values between `least` and `most`, such as wins, with Wilson's interval.

    `values` has shape (seeds,). Student's interval would have no width after a few games that were all won.
    """
    values = _checked(values, "seeds")
    share, spread = (values.mean() - least) / (most - least), ndtri(1 - _TAIL) ** 2 / len(values)
    margin = np.sqrt(spread * (share * (1 - share) + spread / 4))
    ends = ((share + spread / 2 + sign * margin) / (1 + spread) for sign in (-1, 1))
    low, high = (least + (most - least) * float(np.clip(end, 0, 1)) for end in ends)
    return Estimate(float(values.mean()), low, high)


def interquartile_mean(scores: Any) -> Estimate:
    """Estimate the score of a recipe from several of its runs.

    Args:
        scores: Each run's score on each seed, with shape (runs, seeds).

    Returns:
        The mean score of the middle half of the runs, with an interval from a bootstrap of runs and seeds.
    """
    scores = _checked(scores, "runs", "seeds")
    return from_resamples(float(middle_runs(scores).mean()), bootstrap([scores])[0])


def middle_runs(scores: Array) -> Array:
    """Drop the best and the worst quarter of the runs, rounded down, from an array of shape (runs, seeds)."""
    return scores[np.argsort(scores.mean(axis=1), kind="stable")[_middle(len(scores))]]


def bootstrap(groups: Sequence[Array]) -> list[Array]:
    """Resample the runs and seeds of each group, and return each resample's interquartile mean.

    All groups get the same seeds in a resample, so their differences are paired. Otherwise a group's result
    depends on its own scores alone.

    Args:
        groups: Scores of shape (runs, seeds), with the same seeds in every group.

    Returns:
        For each group an array of shape (`RESAMPLES`,).
    """
    means = _resampled_means(np.concatenate(groups, dtype=float))
    parts = np.split(means, np.cumsum([len(group) for group in groups])[:-1], axis=1)
    return [_resample_runs(part, group) for part, group in zip(parts, groups, strict=True)]


def from_resamples(value: float, resamples: Array) -> Estimate:
    """Give a value the percentile interval of its bootstrap resamples."""
    low, high = np.quantile(resamples, [_TAIL, 1 - _TAIL])
    return Estimate(value, float(low), float(high))


def _middle(runs: int) -> slice:
    return slice(runs // 4, runs - runs // 4)


def _middle_mean(means: Array) -> Array:
    return np.sort(means, axis=1)[:, _middle(means.shape[1])].mean(axis=1)


def _resampled_means(scores: Array) -> Array:
    """Return each run's mean under each resampling of the seeds, with shape (resamples, runs)."""
    seeds, rng = scores.shape[1], np.random.default_rng(_BOOTSTRAP_SEED)
    at_once, totals = max(1, _DRAWS_AT_ONCE // seeds), []
    for first in range(0, RESAMPLES, at_once):
        picks = rng.integers(seeds, size=(min(at_once, RESAMPLES - first), seeds))
        totals.append(np.array([np.bincount(row, minlength=seeds) for row in picks], float) @ scores.T)
    return np.concatenate(totals) / seeds


def _resample_runs(means: Array, scores: Array) -> Array:
    runs, centre = len(scores), _middle_mean(means)
    if runs == 1:
        return centre
    # Seeding by content keeps two groups' picks independent, wherever they stand in a comparison.
    rng = np.random.default_rng(zlib.crc32(scores.astype("<f8").tobytes()))
    picked = np.take_along_axis(means, rng.integers(runs, size=(RESAMPLES, runs)), axis=1)
    # A few runs understate their own spread: unwidened, a 95% interval of three holds three times in four.
    widening = np.sqrt(runs / (runs - 1)) * stdtrit(runs - 1, 1 - _TAIL) / ndtri(1 - _TAIL)
    return centre + widening * (_middle_mean(picked) - centre)


def _checked(values: Any, *axes: str) -> Array:
    expected = f"expected finite scores as an array of {' x '.join(axes)}"
    try:
        array = np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{expected}: {error}") from None
    if array.ndim != len(axes) or not array.size:
        raise InputError(f"{expected}, got the shape {array.shape}")
    if not np.isfinite(array).all():
        raise InputError(f"{expected}, got {array[~np.isfinite(array)][0]}")
    return array
