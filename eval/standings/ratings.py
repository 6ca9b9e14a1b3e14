"""Two rating systems: OpenSkill, which follows games one by one, and a Bradley-Terry fit to all at once."""

from collections.abc import Iterable, Mapping

import numpy as np
from openskill.models import BradleyTerryFull
from scipy.special import expit

from envs.core.kernel import Array
from eval.statistics import CONFIDENCE

RESAMPLES = 1000
ELO_SCALE = 400 / np.log(10)

# Each entrant is given one drawn game, spread over all the others, so an unbeaten one has a finite rating.
_PRIOR_GAMES = 1
_MOST_STEPS, _PRECISION, _BOOTSTRAP_SEED = 200, 1e-9, 0


def open_skill(entrants: int, contests: Iterable[Mapping[int, float]]) -> Array:
    """Return mu and sigma with shape (entrants, 2), after contests that each map entrants to their ranks."""
    model = BradleyTerryFull(tau=0.0)  # an agent's skill does not drift
    ratings = [model.rating() for _ in range(entrants)]
    for ranks in contests:
        teams = model.rate([[ratings[entrant]] for entrant in ranks], ranks=list(ranks.values()))
        for entrant, (rating,) in zip(ranks, teams, strict=True):
            ratings[entrant] = rating
    return np.array([(rating.mu, rating.sigma) for rating in ratings])


def fit(points: Array) -> Array:
    """Fit Bradley-Terry strengths by Newton's method, and return them as Elo points with a mean of 0.

    `points[..., a, b]` is a's wins over b plus half of their draws. The result has shape (..., entrants).
    """
    size = points.shape[-1]
    points = (points + _PRIOR_GAMES / 2 / (size - 1)) * (1 - np.eye(size))
    games, strengths = points + points.swapaxes(-1, -2), np.zeros(points.shape[:-1])
    for _ in range(_MOST_STEPS):
        expected = expit(strengths[..., :, None] - strengths[..., None, :])
        weights = games * expected * (1 - expected)
        curvature = np.eye(size) * weights.sum(axis=-1, keepdims=True) - weights + 1  # 1 holds the mean at 0
        step = np.linalg.solve(curvature, (points - games * expected).sum(axis=-1, keepdims=True))[..., 0]
        length = abs(step).max(axis=-1, keepdims=True)
        strengths += step / np.maximum(length, 1)
        if length.max() < _PRECISION:
            break
    return (ELO_SCALE * strengths).round(4) + 0.0  # so that equal records tie


def bootstrap(blocks: Array) -> Array:
    """Resample independent blocks of `points`, and return their fits with shape (resamples, entrants)."""
    probabilities = np.full(len(blocks), 1 / len(blocks))
    counts = np.random.default_rng(_BOOTSTRAP_SEED).multinomial(len(blocks), probabilities, RESAMPLES)
    return fit(np.tensordot(counts, blocks, 1))


def rank_intervals(resamples: Array) -> Array:
    """Return each entrant's best and worst rank in the middle 95% of resamples. Ties widen the interval."""
    own, others, tail = resamples[:, :, None], resamples[:, None, :], (1 - CONFIDENCE) / 2
    best = np.quantile(1 + (others > own).sum(axis=2), tail, axis=0, method="lower")
    worst = np.quantile((others >= own).sum(axis=2), 1 - tail, axis=0, method="higher")
    return np.column_stack([best, worst])
