"""A test of paired differences that may be looked at after every one of them.

The intervals are Lai's confidence sequence for a mean of unknown variance, the sequential form of
Student's t: the chance that any of them ever misses the mean is at most the error rate.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from envs.core.kernel import Array
from eval.statistics import Estimate

# The precision of the prior on mean / deviation. It makes the intervals tightest at a few hundred pairs.
_PRIOR_PRECISION = 25


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    SAME = "same"
    """No difference is larger than the margin."""
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Margin:
    """The largest difference that does not matter."""

    size: float
    is_percent: bool = False
    """Whether `size` is a percentage of the baseline's mean."""

    def __str__(self) -> str:
        return f"{self.size:g}{'%' if self.is_percent else ''}"


@dataclass(frozen=True)
class Finding:
    """The first verdict, or the last look if there was none."""

    verdict: Verdict
    pairs: int
    """How many pairs it rests on."""
    candidate: float
    baseline: float
    difference: Estimate


def judge(candidate: Array, baseline: Array, margin: Margin, error_rate: float) -> Finding:
    """Look after every pair of values, and stop at the first interval that decides."""
    counts = np.arange(1, len(candidate) + 1)

    def running_mean(values: Array) -> Array:
        return np.cumsum(values, dtype=float) / counts

    gaps = np.subtract(candidate, baseline, dtype=float)
    centre, base = running_mean(gaps), running_mean(baseline)
    # An agent that fails once in a hundred games looks like its baseline until then. So the variance also
    # counts two differences that have not been seen, each as large as a typical value.
    unseen = 2 * np.maximum(running_mean(np.maximum(abs(candidate), abs(baseline))), 1) ** 2 / counts
    variance = np.maximum(running_mean(gaps**2) - centre**2, 0) + unseen
    radius = np.sqrt(variance) * _widths(counts, error_rate)

    same = abs(centre) + radius < (margin.size * abs(base) / 100 if margin.is_percent else margin.size)
    decided = same | (abs(centre) > radius)
    at = int(decided.argmax()) if decided.any() else len(counts) - 1
    direction = Verdict.BETTER if centre[at] > 0 else Verdict.WORSE
    verdict = Verdict.SAME if same[at] else direction if decided[at] else Verdict.UNDECIDED
    value, reach = float(centre[at]), float(radius[at])
    difference = Estimate(value, value - reach, value + reach) if np.isfinite(reach) else Estimate(value)
    return Finding(verdict, at + 1, value + float(base[at]), float(base[at]), difference)


def _widths(counts: Array, error_rate: float) -> Array:
    """Half an interval's width in standard deviations. The first few are infinite."""
    weight = counts + _PRIOR_PRECISION
    bound = (error_rate**2 * _PRIOR_PRECISION / weight) ** (1 / counts)
    with np.errstate(divide="ignore"):
        return np.sqrt(weight * (1 - bound) / np.maximum(weight * bound - _PRIOR_PRECISION, 0))
