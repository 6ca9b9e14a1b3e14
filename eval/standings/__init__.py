"""What a league's results say about its entrants."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from envs.core.kernel import Array
from eval import statistics
from eval.games.matches import pairwise_points
from eval.league_file import Charter, Fixture, Result
from eval.standings import ratings
from eval.statistics import Estimate

_MOST_BLOCKS, _SHUFFLE_SEED, _CELLS_AT_ONCE = 200, 0, 1_000_000


@dataclass(frozen=True)
class Record:
    """An entrant against one other, or on one kind of map against all others."""

    wins: int
    draws: int
    losses: int

    @property
    def share(self) -> float | None:
        """Of the points: 1 for a win and a half for a draw."""
        meetings = self.wins + self.draws + self.losses
        return (self.wins + self.draws / 2) / meetings if meetings else None


@dataclass(frozen=True)
class Standing:
    name: str
    rank: int
    """By `elo`."""
    rank_interval: tuple[int, int] | None
    elo: Estimate
    """It has no interval if all resamples give the same, since they then tell nothing of its error."""
    mu: float
    sigma: float
    conservative: float
    """mu - 3 sigma."""
    games: int
    """The seats that it had."""
    mean_score: float
    win_rate: float
    faults: int
    against: dict[str, Record]
    by_kind: dict[str, Record]
    score_by_kind: dict[str, float]


@dataclass(frozen=True)
class _Contests:
    """Games, or with one seat all entrants' games on one map. The last three are by contest and seat."""

    kinds: Array
    seeds: Array
    entrants: Array
    scores: Array
    ranks: Array


def table(charter: Charter, results: Mapping[Fixture, Result]) -> list[Standing]:
    """The standings after all of a charter's games, best first. The order of `results` does not matter."""
    names, kinds = sorted(charter.entrants), list(charter.kinds)
    contests = _contests(names, kinds, results)
    # Seeds are independent, and games on one seed are not. So the bootstrap draws whole seeds.
    blocks = np.unique(contests.seeds, return_inverse=True)[1] % _MOST_BLOCKS
    by_block, by_kind = (_tallies(contests, groups, len(names)) for groups in (blocks, contests.kinds))
    points = by_block[..., 0] + by_block[..., 1] / 2
    elos, meetings = ratings.fit(points.sum(axis=0)), by_kind.sum(axis=0)
    draws = ratings.bootstrap(points) if len(points) > 1 else None
    spans = None if draws is None else ratings.rank_intervals(draws).tolist()
    online = ratings.online(len(names), _shuffled(contests)).tolist()
    won = (contests.ranks == 1) & ((contests.ranks == 1).sum(axis=1, keepdims=True) == 1)
    faulty = [
        name
        for fixture, result in results.items()
        for name, place in zip(fixture.seating, result.places, strict=True)
        if place.fault
    ]

    def standing(at: int) -> Standing:
        own, elo, (mu, sigma) = contests.entrants == at, float(elos[at]), online[at]
        return Standing(
            name=names[at],
            rank=1 + int((elos > elo).sum()),
            rank_interval=spans and tuple(spans[at]),
            elo=statistics.from_draws(elo, draws[:, at])
            if draws is not None and np.ptp(draws[:, at])
            else Estimate(elo),
            mu=mu,
            sigma=sigma,
            conservative=mu - 3 * sigma,
            games=int(own.sum()),
            mean_score=float(contests.scores[own].mean()),
            win_rate=float(won[own].mean()),
            faults=faulty.count(names[at]),
            against={name: Record(*meetings[at, to].tolist()) for to, name in enumerate(names) if to != at},
            by_kind={kind: Record(*by_kind[on, at].sum(axis=0).tolist()) for on, kind in enumerate(kinds)},
            score_by_kind={
                kind: float(contests.scores[own & (contests.kinds == on)[:, None]].mean())
                for on, kind in enumerate(kinds)
            },
        )

    return sorted(map(standing, range(len(names))), key=lambda line: line.rank)


def placings(charter: Charter, results: Mapping[Fixture, Result]) -> dict[Fixture, list[list[int]]]:
    """By game and seat: the rank that the standings count, and 1 for a sole first place or else 0."""
    ranks = _contests(list(charter.entrants), list(charter.kinds), results).ranks
    won = (ranks == 1) & ((ranks == 1).sum(axis=1, keepdims=True) == 1)
    by_game = np.stack([ranks, won], axis=-1).astype(np.int64).reshape(len(results), -1, 2)
    return dict(zip(sorted(results), by_game.tolist(), strict=True))


def _contests(names: list[str], kinds: list[str], results: Mapping[Fixture, Result]) -> _Contests:
    games = sorted(results)
    kind, seeds = np.array([(kinds.index(game.kind), game.seed) for game in games]).T
    entrants = np.array([[names.index(name) for name in game.seating] for game in games])
    scores, ranks = np.array([[place[:2] for place in results[game].places] for game in games]).transpose(
        2, 0, 1
    )
    if entrants.shape[1] > 1:
        return _Contests(kind, seeds, entrants, scores, ranks)
    entrants, scores = entrants.reshape(-1, len(names)), scores.reshape(-1, len(names))
    return _Contests(
        kind[:: len(names)], seeds[:: len(names)], entrants, scores, rankdata(-scores, "min", axis=1)
    )


def _tallies(contests: _Contests, groups: Array, entrants: int) -> Array:
    """By group of contests, entrant and other entrant: wins, draws and losses between their seats."""
    tallies = np.zeros((groups.max() + 1, entrants, entrants, 3), np.int64)
    at_once = max(1, _CELLS_AT_ONCE // contests.ranks.shape[1] ** 2)
    for first in range(0, len(groups), at_once):
        part = slice(first, first + at_once)
        seated, outcomes = (
            contests.entrants[part],
            (2 - 2 * pairwise_points(contests.ranks[part])).astype(int),
        )
        np.add.at(tallies, (groups[part, None, None], seated[:, :, None], seated[:, None, :], outcomes), 1)
    tallies[:, range(entrants), range(entrants)] = 0
    return tallies


def _shuffled(contests: _Contests) -> Iterator[dict[int, float]]:
    """Each contest's ranks by entrant, in a fixed random order. Several seats count as their mean."""
    for at in np.random.default_rng(_SHUFFLE_SEED).permutation(len(contests.seeds)):
        ranks: dict[int, list[int]] = {}
        for entrant, rank in zip(contests.entrants[at].tolist(), contests.ranks[at].tolist(), strict=True):
            ranks.setdefault(entrant, []).append(rank)
        yield {entrant: sum(own) / len(own) for entrant, own in ranks.items()}
