"""Play several agents on the same seeds, and work out how they differ."""

import contextlib
import itertools
import platform
import shlex
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib import metadata
from typing import Any

import numpy as np

from envs.core import seeds as seed_ranges
from envs.core.agent import Agent, batch_limit
from envs.core.batch import Games
from envs.core.errors import InputError, naming
from envs.core.kernel import Array
from envs.core.scenario import Scenario
from envs.core.settings import check
from envs.core.wire import Failure
from eval import games, statistics
from eval.games import agent_specs, faults
from eval.games.agent_specs import Entrant, Origin
from eval.games.journal import Journal, Part, Shelf
from eval.statistics import Estimate
from eval.workers import HERE, Workers

FORMAT = 1
MAX_GAMES = 20_000_000

_PACKAGES = ("contestgym", "numpy", "numba", "scipy", "torch")


@dataclass(frozen=True, eq=False)
class Entry:
    """The games of one agent, or of a group of runs. The arrays are runs x seeds x seats."""

    name: str
    origins: tuple[Origin, ...]
    scores: Array
    ranks: Array
    won: Array

    @property
    def is_group(self) -> bool:
        return len(self.origins) > 1

    @cached_property
    def by_run(self) -> Array:
        """The scores as runs x seeds, averaged over seats."""
        return self.scores.mean(axis=2)

    @cached_property
    def by_seed(self) -> Array:
        """One score for each seed. A group's is the mean of the runs that its interquartile mean keeps."""
        return statistics.middle_runs(self.by_run).mean(axis=0)


@dataclass(frozen=True)
class Standing:
    """How one entry did. Only games with several seats have a rank and a win rate."""

    entry: Entry
    score: Estimate
    rank: Estimate | None
    win_rate: Estimate | None


@dataclass(frozen=True)
class Pair:
    """`agent`'s score less `against`'s, and the numbers of seeds on which it is higher, equal and lower."""

    agent: str
    against: str
    difference: Estimate
    wins: int
    ties: int
    losses: int

    def reversed(self) -> "Pair":
        return Pair(self.against, self.agent, -self.difference, self.losses, self.ties, self.wins)


@dataclass(frozen=True, eq=False)
class Comparison:
    scenario: Scenario
    seeds: Array
    entries: tuple[Entry, ...]
    map_measures: Array | None = None
    """The game's `map_measure` for each seed, if it has one."""
    opponents: tuple[Origin, ...] = ()
    failures: tuple[Failure, ...] = ()
    """The faults of contest bots, opponents included."""

    @cached_property
    def standings(self) -> list[Standing]:
        """In the order of `entries`."""
        return [self._standing(entry) for entry in self.entries]

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every entry against every later one."""
        return [self._pair(*two) for two in itertools.combinations(self.entries, 2)]

    @property
    def seed_list(self) -> str:
        """The seeds as `--seeds` takes them."""
        spans = np.split(self.seeds, np.flatnonzero(np.diff(self.seeds) != 1) + 1)
        return ",".join(f"{span[0]}-{span[-1]}" if len(span) > 1 else f"{span[0]}" for span in spans)

    @property
    def command(self) -> str:
        """The command that plays these games again. It names every run that a pattern matched."""
        agents = [
            origin.agent if origin.agent == entry.name else f"{entry.name}={origin.agent}"
            for entry in self.entries
            for origin in entry.origins
        ]
        flags = ["--env", self.scenario.spec, "--agents", *agents, "--seeds", self.seed_list]
        if self.opponents:
            flags += ["--opponents", *(origin.agent for origin in self.opponents)]
        return shlex.join(["python", "-m", "eval.compare", *flags])

    @cached_property
    def _draws(self) -> dict[Entry, Array]:
        draws = statistics.bootstrap([entry.by_run for entry in self.entries])
        return dict(zip(self.entries, draws, strict=True))

    def _standing(self, entry: Entry) -> Standing:
        if entry.is_group:
            score = statistics.from_draws(float(entry.by_seed.mean()), self._draws[entry])
        else:
            score = statistics.mean(entry.by_seed)
        if self.scenario.seats == 1:
            return Standing(entry, score, None, None)
        rank = _bounded(entry.ranks, 1, self.scenario.seats)
        return Standing(entry, score, rank, _bounded(entry.won, 0, 1))

    def _pair(self, first: Entry, second: Entry) -> Pair:
        gaps = first.by_seed - second.by_seed
        gaps[np.isclose(first.by_seed, second.by_seed, rtol=1e-12, atol=1e-12)] = 0  # averaging rounds
        if first.is_group or second.is_group:
            difference = statistics.from_draws(float(gaps.mean()), self._draws[first] - self._draws[second])
        else:
            difference = statistics.mean(gaps)
        wins, ties, losses = (int((np.sign(gaps) == sign).sum()) for sign in (1, 0, -1))
        return Pair(first.name, second.name, difference, wins, ties, losses)


def _bounded(values: Array, least: float, most: float) -> Estimate:
    """A group's interval spans Wilson's too, as a bootstrap of runs that lost every game has no width."""
    by_run = values.mean(axis=2)
    of_seeds = statistics.bounded_mean(statistics.middle_runs(by_run).mean(axis=0), least, most)
    if len(by_run) == 1:
        return of_seeds
    of_runs = statistics.interquartile_mean(by_run)
    ends = [end for each in (of_seeds, of_runs) for end in (each.low, each.high) if end is not None]
    return Estimate(of_runs.value, max(min(ends), least), min(max(ends), most))


def compare(
    scenario: Scenario,
    names: Sequence[str],
    seeds: Any,
    *,
    opponents: Sequence[str] = (),
    batch_size: int = games.BATCH_SIZE,
    threads: int | None = None,
    progress: Callable[[float], None] | None = None,
    workers: Workers = HERE,
) -> Comparison:
    """Load the agents, named as `lineup.load` takes them, and `play` them."""
    entrants, others = agent_specs.load(scenario, names), agent_specs.opponents(scenario, opponents)
    return play(
        scenario,
        entrants,
        seeds,
        opponents=others,
        batch_size=batch_size,
        threads=threads,
        progress=progress,
        workers=workers,
    )


def count_games(entrants: Sequence[Entrant], seeds: Array, seats: int = 1) -> int:
    """Return the number of games in a comparison, or refuse it."""
    seeds = games.distinct(seeds)
    if (total := len(seeds) * seats * sum(len(entrant.agents) for entrant in entrants)) > MAX_GAMES:
        raise InputError(f"{total:,} games are too many for one comparison: the limit is {MAX_GAMES:,}")
    return total


def play(
    scenario: Scenario,
    entrants: Sequence[Entrant],
    seeds: Any,
    *,
    opponents: Entrant | None = None,
    batch_size: int = games.BATCH_SIZE,
    threads: int | None = None,
    progress: Callable[[float], None] | None = None,
    workers: Workers = HERE,
    journal: Journal | None = None,
) -> Comparison:
    """Play every agent on every seed from every seat. `progress` is told of each number of ended games."""
    seeds, batch_size = seed_ranges.checked(seeds), check("batch_size", batch_size, Games)
    count_games(entrants, seeds, scenario.seats)
    opponents = opponents or agent_specs.opponents(scenario)
    options: dict[str, Any] = {"batch_size": batch_size, "threads": workers.threads(threads)}
    options["progress"] = progress if workers.are_here else None
    runs = [run for entrant in entrants for run in zip(entrant.agents, entrant.origins, strict=True)]
    shape = len(runs), len(seeds), scenario.seats
    scores, ranks, won = (np.zeros(shape, dtype) for dtype in (np.int64, np.int64, np.bool_))
    measures, failures = np.zeros(len(seeds)), []

    def take(run: int, part: Part, is_counted: bool) -> None:
        for whole, column in zip((scores[run], ranks[run], won[run], measures), part.columns, strict=False):
            whole[part.games] = column
        failures.extend(part.failures)
        if progress and not is_counted:
            progress(len(part.games) * scenario.seats)

    calls, owners = [], []
    for run, (agent, origin) in enumerate(runs):
        shelf = journal.shelf(scenario, run, origin, opponents.origins) if journal else Shelf()
        for part in shelf.kept:
            take(run, part, is_counted=False)
        missing = np.flatnonzero(shelf.is_missing(len(seeds)))
        for share in workers.shares(len(missing), batch_limit([agent, *opponents.agents], batch_size)):
            places = missing[share]
            calls.append((scenario, origin.agent, agent, opponents.agents, places, seeds[places], options))
            owners.append((run, shelf))
    for call, part in workers.as_completed(_play_part, calls):
        run, shelf = owners[call]
        shelf.add(part)
        take(run, part, is_counted=workers.are_here)

    ends = np.cumsum([len(entrant.agents) for entrant in entrants])[:-1]
    arrays = zip(*(np.split(whole, ends) for whole in (scores, ranks, won)), strict=True)
    entries = [Entry(one.name, one.origins, *own) for one, own in zip(entrants, arrays, strict=True)]
    failures.sort(key=lambda failure: (failure.agent, failure.seed, failure.seat, failure.turn))
    measured = measures if scenario.game.map_measure else None
    return Comparison(scenario, seeds, tuple(entries), measured, opponents.origins, tuple(failures))


def _play_part(
    scenario: Scenario,
    name: str,
    agent: Agent,
    opponents: Sequence[Agent],
    places: Array,
    seeds: Array,
    options: dict[str, Any],
) -> Part:
    with naming(f"playing {name}"):
        played = games.play(scenario, agent, seeds, opponents=opponents, **options)
    columns = played.scores, played.ranks, played.won, played.map_measures
    return Part(
        places, [column for column in columns if column is not None], faults.take([agent, *opponents])
    )


def summary(result: Comparison) -> dict[str, Any]:
    """The content of summary.json."""
    return {
        "format": FORMAT,
        "command": result.command,
        "scenario": result.scenario.name,
        "settings": result.scenario.settings,
        "seeds": result.seed_list,
        "seed_count": len(result.seeds),
        "confidence": statistics.CONFIDENCE,
        "agents": [_describe(standing) for standing in result.standings],
        "opponents": [asdict(origin) for origin in result.opponents],
        "pairs": [asdict(pair) for pair in result.pairs],
        "faults": faults.summary(result.failures),
        "versions": versions(),
    }


def _describe(standing: Standing) -> dict[str, Any]:
    entry = standing.entry
    estimates = {"score": standing.score, "rank": standing.rank, "win_rate": standing.win_rate}
    return {
        "name": entry.name,
        "statistic": "interquartile mean" if entry.is_group else "mean",
        **{key: asdict(estimate) for key, estimate in estimates.items() if estimate},
        "runs": [
            asdict(origin) | {"mean": float(scores.mean())}
            for origin, scores in zip(entry.origins, entry.by_run, strict=True)
        ],
    }


def versions() -> dict[str, str]:
    found = {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}
    for package in _PACKAGES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found
