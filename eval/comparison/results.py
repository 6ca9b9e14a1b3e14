"""The results of a comparison, and the statistics that follow from them."""

import itertools
import shlex
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from envs.core.kernel import Array
from envs.core.scenario import Scenario
from envs.core.wire import Failure
from eval import statistics
from eval.games.agent_specs import Origin
from eval.statistics import Estimate


@dataclass(frozen=True, eq=False)
class Entry:
    """The games of one agent, or of a group of runs of one recipe."""

    name: str
    """The agent's name, or the label that it was given."""
    origins: tuple[Origin, ...]
    """What identifies each run. A single agent counts as one run."""
    scores: Array
    """Final scores, as int64 with shape (runs, seeds, seats). The last axis is the agent's seat."""
    ranks: Array
    """Ranks, where 1 is first, as int64 of the same shape."""
    won: Array
    """Whether it came first without a tie, as bool of the same shape."""

    @property
    def is_group(self) -> bool:
        return len(self.origins) > 1

    @cached_property
    def by_run(self) -> Array:
        """The scores averaged over seats, with shape (runs, seeds)."""
        return self.scores.mean(axis=2)

    @cached_property
    def by_seed(self) -> Array:
        """One score for each seed. A group's is the mean over the runs that its interquartile mean keeps."""
        return statistics.middle_runs(self.by_run).mean(axis=0)


@dataclass(frozen=True)
class EntryStanding:
    """How one entry did, with 95% intervals."""

    entry: Entry
    """Its games."""
    score: Estimate
    """The mean score, or for a group the interquartile mean of its runs' mean scores."""
    rank: Estimate | None
    """The mean rank, or `None` in a game with one seat."""
    win_rate: Estimate | None
    """The fraction of games that it won without a tie, or `None` in a game with one seat."""


@dataclass(frozen=True)
class Pair:
    """Two entries compared seed by seed."""

    agent: str
    """The first entry's name."""
    against: str
    """The second entry's name."""
    difference: Estimate
    """The first one's score minus the second one's."""
    wins: int
    """The number of seeds on which the first scored more."""
    ties: int
    """The number on which both scored the same."""
    losses: int
    """The number on which the first scored less."""

    def reversed(self) -> "Pair":
        return Pair(self.against, self.agent, -self.difference, self.losses, self.ties, self.wins)


@dataclass(frozen=True, eq=False)
class Comparison:
    """The games that several agents played on the same seeds. `standings` and `pairs` hold the statistics."""

    scenario: Scenario
    """The game and its settings."""
    seeds: Array
    """The seeds in the order given, with shape (seeds,)."""
    entries: tuple[Entry, ...]
    """The games of each agent or group, in the order given."""
    map_measures: Array | None = None
    """The game's `map_measure` for each seed, if it has one."""
    opponents: tuple[Origin, ...] = ()
    """The agents in the other seats."""
    failures: tuple[Failure, ...] = ()
    """The faults of contest bots, opponents included."""
    opponent_labels: tuple[str, ...] = ()
    """What reports call each of `opponents`. By default they have the names that load them."""

    @property
    def named_opponents(self) -> list[tuple[str, Origin]]:
        """Each of `opponents`, after what reports call it."""
        labels = self.opponent_labels or [origin.agent for origin in self.opponents]
        return list(zip(labels, self.opponents, strict=True))

    @cached_property
    def standings(self) -> list[EntryStanding]:
        """How each entry did, in the order of `entries`."""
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
        agents = [_argument(entry.name, origin) for entry in self.entries for origin in entry.origins]
        flags = ["--env", self.scenario.spec, "--agents", *agents, "--seeds", self.seed_list]
        if self.opponents:
            flags += ["--opponents", *itertools.starmap(_argument, self.named_opponents)]
        return shlex.join(["python", "-m", "eval.compare", *flags])

    @cached_property
    def _resamples(self) -> dict[Entry, Array]:
        resamples = statistics.bootstrap([entry.by_run for entry in self.entries])
        return dict(zip(self.entries, resamples, strict=True))

    def _standing(self, entry: Entry) -> EntryStanding:
        if entry.is_group:
            score = statistics.from_resamples(float(entry.by_seed.mean()), self._resamples[entry])
        else:
            score = statistics.mean(entry.by_seed)
        if self.scenario.seats == 1:
            return EntryStanding(entry, score, None, None)
        rank = _bounded(entry.ranks, 1, self.scenario.seats)
        return EntryStanding(entry, score, rank, _bounded(entry.won, 0, 1))

    def _pair(self, first: Entry, second: Entry) -> Pair:
        gaps = first.by_seed - second.by_seed
        gaps[np.isclose(first.by_seed, second.by_seed, rtol=1e-12, atol=1e-12)] = 0  # rounding is no win
        difference, counts = statistics.paired(gaps)
        if first.is_group or second.is_group:
            resamples = self._resamples[first] - self._resamples[second]
            difference = statistics.from_resamples(difference.value, resamples)
        return Pair(first.name, second.name, difference, *counts)


def _argument(label: str, origin: Origin) -> str:
    return origin.agent if origin.agent == label else f"{label}={origin.agent}"


def _bounded(values: Array, least: float, most: float) -> Estimate:
    """A group's interval includes Wilson's, since a bootstrap of runs that lost every game has no width."""
    by_run = values.mean(axis=2)
    of_seeds = statistics.bounded_mean(statistics.middle_runs(by_run).mean(axis=0), least, most)
    if len(by_run) == 1:
        return of_seeds
    of_runs = statistics.interquartile_mean(by_run)
    ends = [end for each in (of_seeds, of_runs) for end in (each.low, each.high) if end is not None]
    return Estimate(of_runs.value, max(min(ends), least), min(max(ends), most))
