"""A sequential test of paired differences, which stays valid if it is checked after every pair.

Begin with `judge`. Its intervals are a confidence sequence by betting. To rule out a mean, a gambler stakes a
fraction of its wealth on each difference exceeding that mean. If the mean is the true one the bets are fair,
so the probability that the wealth ever grows by the factor 1 / p is at most p (Ville's inequality). This
assumes nothing about the distribution of the differences, only a bound on how much one bet can lose.
A "look" is one check of the pairs so far.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

import numpy as np
from scipy.optimize import brentq

from envs.core.kernel import Array
from eval.statistics import Estimate

# The wealth starts out split between several stakes, each a share that the worst difference would lose.
# High stakes suit steady differences, and low ones noisy differences or a bound that has grown.
_STAKES = 0.9 * 2.0 ** (-np.arange(18) * np.arange(8, 26) / 25)
_WEIGHTS = 0.8 ** np.arange(len(_STAKES))
_WEIGHTS /= _WEIGHTS.sum()

_COMMON, _RARE = 1 / 9, 1 / 300
"""Two probabilities for tests without a known bound. The first look waits until a result as likely as the
first has almost surely been seen. Until the same holds for the second, the bound allows for a longer tail."""


class Verdict(StrEnum):
    """What a test says of the candidate."""

    BETTER = "better"
    WORSE = "worse"
    SAME = "same"
    """Any difference is smaller than the margin."""
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Margin:
    """The largest difference that does not matter."""

    size: float
    is_percent: bool = False
    """Whether `size` is a percentage of the baseline's mean."""

    def __str__(self) -> str:
        return f"{self.size:g}{'%' if self.is_percent else ''}"

    def of(self, baseline: Array) -> Array:
        """Return the margin in the measure's units, for each of these values of the baseline."""
        return self.size * baseline / 100 if self.is_percent else np.full(len(baseline), float(self.size))


@dataclass(frozen=True)
class Finding:
    """The state of a test at its first verdict, or at its last pair if it reached none."""

    verdict: Verdict
    """What the test says of the candidate."""
    pairs: int
    """How many pairs it rests on."""
    candidate: float
    """The candidate's mean over those pairs."""
    baseline: float
    """The baseline's mean over them."""
    difference: Estimate
    """The candidate's mean minus the baseline's, with an interval that is valid at any stopping time."""


def judge(
    candidate: Array, baseline: Array, margin: Margin, error_rate: float, bound: float | None = None
) -> Finding:
    """Look at the evidence after every pair of values, and stop at the first interval that decides.

    Args:
        candidate: The candidate's result on each seed, with shape (seeds,).
        baseline: The baseline's result on the same seeds.
        margin: The largest difference that does not matter.
        error_rate: The greatest probability of a false verdict.
        bound: The largest size that a difference can have, if that is known.

    Returns:
        The verdict, with the number of pairs that it took.
    """
    candidate, baseline = np.asarray(candidate, float), np.asarray(baseline, float)
    gaps, goal = candidate - baseline, 2 / error_rate  # each end of the interval has half of the rate
    first = 0 if bound else _pairs_to_see(_COMMON, goal) - 1

    def finding(verdict: Verdict, pairs: int, *ends: float) -> Finding:
        means = float(candidate[:pairs].mean()), float(baseline[:pairs].mean())
        ends = ends if np.isfinite(ends).all() else ()
        return Finding(verdict, pairs, *means, Estimate(float(gaps[:pairs].mean()), *ends))

    if len(gaps) <= first:
        return finding(Verdict.UNDECIDED, len(gaps))
    up, down = _Bets(candidate, baseline, bound, first, goal), _Bets(baseline, candidate, bound, first, goal)
    better, worse, same = up.show_gain(0), down.show_gain(0), np.zeros(len(gaps), np.bool_)
    if margin.size:
        # A share of the baseline's mean is itself an estimate, so each pair is held against its own share.
        allowed = margin.of(baseline * np.sign(baseline[: first + 1].sum()))
        same = up.show_gain(allowed) & down.show_gain(allowed)
    verdict, pairs = Verdict.UNDECIDED, len(gaps)
    for at in np.flatnonzero(better | worse | same).tolist():
        (reach,) = margin.of(abs(baseline[: at + 1].mean(keepdims=True)))
        is_same = same[at] and all(bets.evidence(at + 1)(-reach) > 0 for bets in (up, down))
        if is_same or better[at] or worse[at]:
            verdict = Verdict.SAME if is_same else Verdict.BETTER if better[at] else Verdict.WORSE
            pairs = at + 1
            break
    return finding(verdict, pairs, up.least_mean(pairs), -down.least_mean(pairs))


def _pairs_to_see(probability: float, goal: float) -> int:
    """After this many pairs, a result of this probability is still unseen in only one of `goal` tests."""
    return math.ceil(math.log(goal) / -math.log1p(-probability))


def _bounds(own: Array, other: Array, goal: float) -> Array:
    """Estimate how far `own` may fall short of `other` in one pair, with shape (2, looks).

    The first row is a bound that lasts. The second allows for unseen tails, and shrinks as pairs come in.
    """
    counts, losses = np.arange(1, len(own) + 1), other - own
    worst = np.maximum.accumulate(losses)
    # A crash that has yet to come costs a typical value. Large values count more, having more to lose.
    sizes = np.maximum(np.maximum(abs(own), abs(other)), 1)
    crash = np.cumsum(sizes**2) / np.cumsum(sizes)
    # Much of a skewed score's mean lies beyond its record. So the worst loss is stretched while pairs are
    # few, but only as far as the other side's values are skewed.
    sizes = np.maximum(abs(other), 1)
    stretched = (worst - np.cumsum(losses) / counts) * _pairs_to_see(_RARE, goal) / counts
    skewed = np.maximum.accumulate(sizes) ** 2 * counts / np.cumsum(sizes)
    return np.array([np.maximum(worst, crash), np.minimum(stretched, skewed)])


class _Bets:
    """Bets on `own` exceeding `other`. A stake counts at the looks whose bound would not ruin it."""

    def __init__(self, own: Array, other: Array, bound: float | None, first: int, goal: float) -> None:
        bounds = np.full((1, len(own)), bound) if bound else _bounds(own, other, goal)
        self._gaps, self._bounds, self._first, self._goal = own - other, bounds.max(axis=0), first, goal
        self._unit = float(bounds[0, first])

    def show_gain(self, allowed: Array | float) -> Array:
        """For each look, whether the differences plus `allowed` are shown to have a mean above 0."""
        gains, wealth = (self._gaps + allowed) / self._unit, np.zeros(len(self._gaps))
        with np.errstate(over="ignore", under="ignore", invalid="ignore"):
            for stake, weight in zip(_STAKES, _WEIGHTS, strict=True):
                grown = weight * np.cumprod(np.maximum(1 + stake * gains, 0))
                np.add(wealth, grown, out=wealth, where=self._bounds < self._unit / stake)
        wealth[: self._first] = 0
        return wealth > self._goal

    def evidence(self, pairs: int) -> Callable[[float], float]:
        """Return a function from a mean to log(wealth / goal). Above 0, the true mean is higher."""
        values, counts = np.unique(self._gaps[:pairs], return_counts=True)
        counting = self._bounds[pairs - 1] < self._unit / _STAKES
        stakes, shares = _STAKES[counting], np.log(_WEIGHTS[counting] / self._goal)

        def against(mean: float) -> float:
            gains = np.outer(stakes, values - mean) / (self._unit + max(mean, 0))
            growths = np.log(np.maximum(1 + gains, np.finfo(float).tiny)) @ counts
            return float(np.logaddexp.reduce(growths + shares))

        return against

    def least_mean(self, pairs: int) -> float:
        """The lower end of the interval, which is infinite if no stake counts."""
        against, seen = cache(self.evidence(pairs)), self._gaps[:pairs]
        high = float(seen.mean())
        low = high - (reach := 4 * (float(seen.std()) / math.sqrt(pairs) + self._unit / pairs))
        while against(low) <= 0:
            if against(low) == -math.inf:
                return -math.inf
            high, low = low, low - (reach := 4 * reach)
        return float(brentq(against, low, high, xtol=1e-5 * reach))
