"""Ratings from the ranks in games: OpenSkill's, and a fit that no order of the games can change."""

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


def online(entrants: int, contests: Iterable[Mapping[int, float]]) -> Array:
    """By entrant: mu and sigma after the contests, each of which gives some entrants' ranks."""
    model = BradleyTerryFull(tau=0.0)  # an agent's skill does not drift
    ratings = [model.rating() for _ in range(entrants)]
    for ranks in contests:
        teams = model.rate([[ratings[entrant]] for entrant in ranks], ranks=list(ranks.values()))
        for entrant, (rating,) in zip(ranks, teams, strict=True):
            ratings[entrant] = rating
    return np.array([(rating.mu, rating.sigma) for rating in ratings])


def fit(points: Array) -> Array:
    """Bradley and Terry's strengths as Elo points around 0, by Newton's method.

    `points[..., a, b]` is a's wins over b, and half of their draws.
    """
    size = points.shape[-1]
    points = (points + _PRIOR_GAMES / 2 / (size - 1)) * (1 - np.eye(size))
    games, strengths = points + points.swapaxes(-1, -2), np.zeros(points.shape[:-1])
    for _ in range(_MOST_STEPS):
        chances = expit(strengths[..., :, None] - strengths[..., None, :])
        weights = games * chances * (1 - chances)
        curvature = np.eye(size) * weights.sum(axis=-1, keepdims=True) - weights + 1  # 1 holds the mean at 0
        step = np.linalg.solve(curvature, (points - games * chances).sum(axis=-1, keepdims=True))[..., 0]
        length = abs(step).max(axis=-1, keepdims=True)
        strengths += step / np.maximum(length, 1)
        if length.max() < _PRECISION:
            break
    return (ELO_SCALE * strengths).round(4) + 0.0  # so that equal records tie


def bootstrap(blocks: Array) -> Array:
    """By resample and entrant: the fit of independent blocks of `points`, drawn with replacement."""
    chances = np.full(len(blocks), 1 / len(blocks))
    counts = np.random.default_rng(_BOOTSTRAP_SEED).multinomial(len(blocks), chances, RESAMPLES)
    return fit(np.tensordot(counts, blocks, 1))


def rank_intervals(draws: Array) -> Array:
    """By entrant: the best and the worst rank of the middle resamples. A tie counts for both of its ends."""
    own, others, tail = draws[:, :, None], draws[:, None, :], (1 - CONFIDENCE) / 2
    best = np.quantile(1 + (others > own).sum(axis=2), tail, axis=0, method="lower")
    worst = np.quantile((others >= own).sum(axis=2), 1 - tail, axis=0, method="higher")
    return np.column_stack([best, worst])
