"""A ladder of agents: whether each one beats the one below it, in surviving units and in score."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from rich.console import Console

from envs.core.batch import Games
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.scenario import Scenario
from envs.core.settings import check
from envs.core.wire import Failure
from eval import comparison, pages, statistics
from eval.games import BATCH_SIZE, agent_specs, distinct, faults, matches
from eval.games.journal import Journal
from eval.statistics import Estimate
from eval.statistics.text import INTERVAL, TextTable, decimals, format_estimate, print_table
from eval.workers import HERE, Workers

FORMAT = 1
SUMMARY, GAMES = "ladder.json", "ladder.csv"
MEASURES = ("units", "score")

Verdict = Literal["confirmed", "not shown", "reversed"]

_SEATINGS = np.array([[1, 0], [0, 1]])
"""The upper agent, number 1, in each seat. Each row also gives the seat of each agent."""


@dataclass(frozen=True)
class Finding:
    """One measure of one step. The intervals are over seeds, each of which is played from both seats."""

    lower: float
    upper: float
    difference: Estimate
    games: tuple[int, int, int]
    """In how many the upper agent has more, as much, and less."""
    verdict: Verdict
    """Whether the interval of the difference is above 0, holds 0, or is below it."""


@dataclass(frozen=True, eq=False)
class Step:
    lower: str
    upper: str
    results: dict[str, Array]
    """By measure: an array by seed, the upper agent's seat, and agent (lower, upper)."""

    def finding(self, measure: str) -> Finding:
        lower, upper = np.moveaxis(self.results[measure], 2, 0)
        difference = statistics.mean((upper - lower).mean(axis=1))
        games = int((upper > lower).sum()), int((upper == lower).sum()), int((upper < lower).sum())
        sign: Verdict = "confirmed" if difference.value > 0 else "reversed"
        verdict: Verdict = sign if difference.excludes_zero else "not shown"
        return Finding(float(lower.mean()), float(upper.mean()), difference, games, verdict)


@dataclass(frozen=True, eq=False)
class Ladder:
    scenario: Scenario
    seeds: Array
    origins: dict[str, agent_specs.Origin]
    """By name, from the lowest rung up."""
    steps: list[Step]
    failures: Sequence[Failure] = ()

    def holds(self, measure: str) -> bool:
        """Every step must be confirmed, so the intervals need no widening for their number."""
        return all(step.finding(measure).verdict == "confirmed" for step in self.steps)


def climb(
    scenario: Scenario,
    names: Sequence[str],
    seeds: Any,
    *,
    batch_size: int = BATCH_SIZE,
    threads: int | None = None,
    workers: Workers = HERE,
    progress: Callable[[int], None] | None = None,
    journal: Journal | None = None,
) -> Ladder:
    """Play each agent against the one before it, on every seed from both seats.

    `progress` is told of each number of games that have ended.
    """
    seeds, batch_size = distinct(seeds), check("batch_size", batch_size, Games)
    if scenario.seats != 2:
        raise InputError(f"a ladder needs a game of two players, and {scenario.spec} has {scenario.seats}")
    rungs = agent_specs.load(scenario, names)
    for rung in rungs:
        if len(rung.agents) > 1:
            raise InputError(f"{rung.name} names {len(rung.agents)} agents: a rung takes one")
    if len(rungs) < 2:
        raise InputError("a ladder needs at least two agents")

    failures: list[Failure] = []
    steps, seating = [], np.tile(_SEATINGS, (len(seeds), 1))
    for lower, upper in pairwise(rungs):
        results = np.zeros((len(MEASURES), *seating.shape), np.int64)
        games = (*lower.agents, *upper.agents), seeds.repeat(2), seating
        for ended in matches.play(
            scenario,
            *games,
            batch_size=batch_size,
            threads=threads,
            count_units=True,
            workers=workers,
            shelf=journal.shelf(scenario, upper.name, lower.origins, upper.origins) if journal else None,
        ):
            assert ended.units is not None
            results[:, ended.games] = ended.units, ended.scores
            failures += ended.failures
            if progress:
                progress(len(ended.games))
        by_agent = np.take_along_axis(results, seating[None], axis=2).reshape(len(MEASURES), len(seeds), 2, 2)
        steps.append(Step(lower.name, upper.name, dict(zip(MEASURES, by_agent, strict=True))))
    return Ladder(scenario, seeds, {rung.name: rung.origins[0] for rung in rungs}, steps, failures)


def summary(ladder: Ladder) -> dict[str, Any]:
    """The content of ladder.json."""
    return {
        "format": FORMAT,
        "scenario": ladder.scenario.spec,
        "seeds": len(ladder.seeds),
        "confidence": statistics.CONFIDENCE,
        "agents": ladder.origins,
        "holds": {measure: ladder.holds(measure) for measure in MEASURES},
        "steps": [
            {"lower": step.lower, "upper": step.upper}
            | {measure: asdict(step.finding(measure)) for measure in MEASURES}
            for step in ladder.steps
        ],
        "faults": faults.summary(ladder.failures),
        "versions": comparison.versions(),
    }


def sheet(ladder: Ladder) -> bytes:
    """The content of ladder.csv: a row for each game."""
    header = ["lower", "upper", "seed", "upper_seat"]
    header += [f"{side}_{measure}" for measure in MEASURES for side in ("lower", "upper")]
    rows = (
        [pages.csv_text(step.lower), pages.csv_text(step.upper), seed, seat]
        + [value for measure in MEASURES for value in step.results[measure][place, seat]]
        for step in ladder.steps
        for place, seed in enumerate(ladder.seeds)
        for seat in range(2)
    )
    return pages.csv_file(header, rows)


def show(ladder: Ladder, console: Console) -> None:
    console.print(f"{ladder.scenario.spec}: {len(ladder.seeds):,} seeds, each from both seats")
    for measure in MEASURES:
        findings = [step.finding(measure) for step in ladder.steps]
        digits = decimals([found.difference for found in findings])
        rows = [
            [
                f"{step.lower} < {step.upper}",
                f"{found.lower:,.{digits}f} : {found.upper:,.{digits}f}",
                *format_estimate(found.difference, f"+,.{digits}f"),
                "/".join(map(str, found.games)),
                found.verdict,
            ]
            for step, found in zip(ladder.steps, findings, strict=True)
        ]
        header = [f"Final {measure}", "Means", "Gap", INTERVAL, "Win/tie/loss", "Verdict"]
        print_table(TextTable(header, rows), console)
        confirmed = sum(found.verdict == "confirmed" for found in findings)
        outcome = "holds" if ladder.holds(measure) else "is not confirmed"
        order = " < ".join(ladder.origins)
        console.print(f"\nBy {measure}, {order} {outcome}: {confirmed} of {len(findings)} steps hold.")
    for note in faults.notes(ladder.failures):
        console.print(note)
