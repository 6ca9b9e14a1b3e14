"""Ratings and records from a league's results.

Begin with `table`. `ratings.py` holds the rating systems, and `leaderboard.py` prints and writes a table.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from envs.core.kernel import Array
from eval import statistics
from eval.games.matches import pairwise_points
from eval.league_file.records import LeagueResults, LeagueSetup, ScheduledGame, faulty_seats
from eval.standings import ratings
from eval.statistics import Estimate

_MOST_BLOCKS, _SHUFFLE_SEED, _PAIRS_AT_ONCE = 200, 0, 1_000_000


@dataclass(frozen=True)
class WinLossRecord:
    """An entrant's results against one other entrant, or on one kind of map against all others.

    Each of its seats in a game counts once against each of theirs.
    """

    wins: int
    draws: int
    losses: int

    @property
    def share(self) -> float | None:
        """The fraction of the points that it took, where a draw is half a win. `None` if they never met."""
        games = self.wins + self.draws + self.losses
        return (self.wins + self.draws / 2) / games if games else None


@dataclass(frozen=True)
class Standing:
    """One entrant's row in the standings."""

    name: str
    """The entrant's name."""
    rank: int
    """Its rank by `elo`, where 1 is first."""
    rank_interval: tuple[int, int] | None
    """The best and the worst rank in a 95% interval, or `None` after a single seed."""
    elo: Estimate
    """A Bradley-Terry rating in Elo points, whose mean is 0. It has no interval if no resample differs."""
    mu: float
    """OpenSkill's estimate of its skill."""
    sigma: float
    """OpenSkill's standard deviation of that estimate."""
    conservative: float
    """`mu - 3 * sigma`."""
    games: int
    """The number of games that it played in."""
    seats: int
    """The number of seats that it had in those. With fewer entrants than seats, some take several."""
    mean_score: float
    """The mean score of those seats."""
    wins: int
    """The number of games in which one of its seats came first without a tie."""
    win_rate: float
    """`wins / games`."""
    faults: int
    """How often a fault put it out of a game."""
    against: dict[str, WinLossRecord]
    """Its record against each other entrant."""
    by_kind: dict[str, WinLossRecord]
    """Its record on each kind of map."""
    score_by_kind: dict[str, float]
    """Its mean score on each kind of map."""


@dataclass(frozen=True)
class _Contests:
    """Ranked results. A contest is one game, or in a game of one seat all entrants' games on one map.

    `kinds` and `seeds` have shape (contests,), and the other arrays (contests, seats).
    """

    kinds: Array
    seeds: Array
    entrants: Array
    scores: Array
    ranks: Array

    @property
    def won(self) -> Array:
        is_first = self.ranks == 1
        return is_first & (is_first.sum(axis=1, keepdims=True) == 1)


def table(setup: LeagueSetup, results: LeagueResults) -> list[Standing]:
    """Rate the entrants of a league.

    Args:
        setup: What `league.found` returns.
        results: All of its games, as `league.play` returns them. Their order does not matter.

    Returns:
        A row for each entrant, the best first.
    """
    names, kinds = sorted(setup.entrants), list(setup.kinds)
    contests = _contests(names, kinds, results)
    # Seeds are independent, and games on one seed are not. So the bootstrap resamples whole seeds.
    blocks = np.unique(contests.seeds, return_inverse=True)[1] % _MOST_BLOCKS
    by_block, by_kind = (_tallies(contests, groups, len(names)) for groups in (blocks, contests.kinds))
    points = by_block[..., 0] + by_block[..., 1] / 2
    elos, by_pair = ratings.fit(points.sum(axis=0)), by_kind.sum(axis=0)
    resamples = ratings.bootstrap(points)
    varies, rank_intervals = np.ptp(resamples, axis=0) > 0, ratings.rank_intervals(resamples).tolist()
    skills = ratings.open_skill(len(names), _shuffled(contests)).tolist()
    won, faulty = contests.won, [name for _, _, name, _ in faulty_seats(results)]

    def standing(at: int) -> Standing:
        own, elo, (mu, sigma) = contests.entrants == at, float(elos[at]), skills[at]
        games, wins = int(own.any(axis=1).sum()), int(won[own].sum())
        return Standing(
            name=names[at],
            rank=1 + int((elos > elo).sum()),
            rank_interval=tuple(rank_intervals[at]) if len(points) > 1 else None,
            elo=statistics.from_resamples(elo, resamples[:, at]) if varies[at] else Estimate(elo),
            mu=mu,
            sigma=sigma,
            conservative=mu - 3 * sigma,
            games=games,
            seats=int(own.sum()),
            mean_score=float(contests.scores[own].mean()),
            wins=wins,
            win_rate=wins / games,
            faults=faulty.count(names[at]),
            against={
                name: WinLossRecord(*by_pair[at, to].tolist()) for to, name in enumerate(names) if to != at
            },
            by_kind={
                kind: WinLossRecord(*by_kind[on, at].sum(axis=0).tolist()) for on, kind in enumerate(kinds)
            },
            score_by_kind={
                kind: float(contests.scores[own & (contests.kinds == on)[:, None]].mean())
                for on, kind in enumerate(kinds)
            },
        )

    return sorted(map(standing, range(len(names))), key=lambda row: row.rank)


def ranks_and_wins(setup: LeagueSetup, results: LeagueResults) -> dict[ScheduledGame, list[list[int]]]:
    """For each game and seat, return the rank that the standings count, and 1 for a win or else 0."""
    contests = _contests(list(setup.entrants), list(setup.kinds), results)
    by_game = np.stack([contests.ranks, contests.won], axis=-1).astype(np.int64).reshape(len(results), -1, 2)
    return dict(zip(sorted(results), by_game.tolist(), strict=True))


def _contests(names: list[str], kinds: list[str], results: LeagueResults) -> _Contests:
    games = sorted(results)
    kind, seeds = np.array([(kinds.index(game.kind), game.seed) for game in games]).T
    entrants = np.array([[names.index(name) for name in game.seating] for game in games])
    scores = np.array([[seat.score for seat in results[game].seats] for game in games])
    ranks = np.array([[seat.rank for seat in results[game].seats] for game in games])
    if entrants.shape[1] > 1:
        return _Contests(kind, seeds, entrants, scores, ranks)
    entrants, scores = entrants.reshape(-1, len(names)), scores.reshape(-1, len(names))
    ranks = rankdata(-scores, "min", axis=1)
    return _Contests(kind[:: len(names)], seeds[:: len(names)], entrants, scores, ranks)


def _tallies(contests: _Contests, groups: Array, entrants: int) -> Array:
    """Count wins, draws and losses, with shape (groups of contests, entrants, entrants, 3)."""
    tallies = np.zeros((groups.max() + 1, entrants, entrants, 3), np.int64)
    at_once = max(1, _PAIRS_AT_ONCE // contests.ranks.shape[1] ** 2)
    for first in range(0, len(groups), at_once):
        part = slice(first, first + at_once)
        seated = contests.entrants[part]
        outcomes = (2 - 2 * pairwise_points(contests.ranks[part])).astype(int)  # 0 is a win and 2 a loss
        np.add.at(tallies, (groups[part, None, None], seated[:, :, None], seated[:, None, :], outcomes), 1)
    tallies[:, range(entrants), range(entrants)] = 0
    return tallies


def _shuffled(contests: _Contests) -> Iterator[dict[int, float]]:
    """Yield each contest's ranks by entrant, in a fixed random order. Several seats count as their mean."""
    for at in np.random.default_rng(_SHUFFLE_SEED).permutation(len(contests.seeds)):
        ranks: dict[int, list[int]] = {}
        for entrant, rank in zip(contests.entrants[at].tolist(), contests.ranks[at].tolist(), strict=True):
            ranks.setdefault(entrant, []).append(rank)
        yield {entrant: sum(own) / len(own) for entrant, own in ranks.items()}
