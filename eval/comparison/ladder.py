"""A ladder of agents, in which each should beat the one before it in surviving units and in score."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import numpy as np
from rich.console import Console

from agents.store.atomic import write_atomically, write_json
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.scenario import Scenario
from envs.core.wire import Failure
from eval import pages, statistics
from eval.comparison.record import versions
from eval.games import agent_specs, distinct_seeds, faults
from eval.games.matches import play_matches
from eval.games.runner import Runner, gather
from eval.statistics import Estimate
from eval.statistics.text import INTERVAL, TextTable, decimals, format_estimate, print_table

FORMAT = 1
SUMMARY, GAMES = "ladder.json", "ladder.csv"
MEASURES = ("units", "score")

StepVerdict = Literal["confirmed", "not shown", "reversed"]

_SEATINGS = np.array([[1, 0], [0, 1]])
"""The two games of a seed, where 0 is the lower agent. A row also maps each agent to its seat."""


@dataclass(frozen=True)
class StepResult:
    """How two neighbours compare by one measure."""

    lower: float
    """The mean of the agent that should be weaker."""
    upper: float
    """The mean of the agent that should be stronger."""
    difference: Estimate
    """`upper` minus `lower`. The interval is over seeds, each of which is played from both seats."""
    games: tuple[int, int, int]
    """In how many games the upper agent has more, as much, and less."""
    verdict: StepVerdict
    """Whether the interval of the difference is above 0, holds 0, or is below it."""


@dataclass(frozen=True, eq=False)
class Step:
    """The games between two neighbours of a ladder, which `lower` and `upper` name."""

    lower: str
    upper: str
    results: dict[str, Array]
    """For each measure, an array of shape (seeds, 2, 2): by seed, the upper agent's seat, and agent."""

    def result(self, measure: str) -> StepResult:
        lower, upper = np.moveaxis(self.results[measure], 2, 0)
        difference, games = statistics.paired(upper - lower)
        sign: StepVerdict = "confirmed" if difference.value > 0 else "reversed"
        verdict: StepVerdict = sign if difference.excludes_zero else "not shown"
        return StepResult(float(lower.mean()), float(upper.mean()), difference, games, verdict)


@dataclass(frozen=True, eq=False)
class Ladder:
    """The games of all steps of a ladder."""

    scenario: Scenario
    seeds: Array
    origins: dict[str, agent_specs.Origin]
    """By name, from the weakest agent up."""
    steps: list[Step]
    failures: Sequence[Failure] = ()

    def holds(self, measure: str) -> bool:
        """Whether every step is confirmed. Since all must be, the intervals need no widening."""
        return all(step.result(measure).verdict == "confirmed" for step in self.steps)


def run_ladder(scenario: Scenario, names: Sequence[str], seeds: Any, **options: Any) -> Ladder:
    """Play each agent against the one before it, on every seed from both seats.

    Args:
        scenario: A game of two players.
        names: At least two agents as `--agents` takes them, beginning with the one that should be weakest.
        seeds: A sequence of distinct whole numbers.
        **options: The fields of `Runner`.
    """
    seeds, runner = distinct_seeds(seeds), Runner(**options)
    if scenario.seats != 2:
        raise InputError(f"a ladder needs a game of two players, and {scenario.spec} has {scenario.seats}")
    entrants = agent_specs.load(scenario, names)
    for entrant in entrants:
        if len(entrant.agents) > 1:
            raise InputError(f"{entrant.name} names {len(entrant.agents)} agents: a ladder takes no groups")
    if len(entrants) < 2:
        raise InputError("a ladder needs at least two agents")

    failures: list[Failure] = []
    steps, seating = [], np.tile(_SEATINGS, (len(seeds), 1))
    for lower, upper in pairwise(entrants):
        agents, identity = (*lower.agents, *upper.agents), (upper.name, lower.origins, upper.origins)
        matches = play_matches(
            scenario, agents, seeds.repeat(2), seating, runner, identity=identity, count_units=True
        )
        _, (_, scores, _, units), step_failures = gather(matches)
        failures += step_failures
        by_agent = np.take_along_axis(np.stack([units, scores]), seating[None], axis=2).reshape(2, -1, 2, 2)
        steps.append(Step(lower.name, upper.name, dict(zip(MEASURES, by_agent, strict=True))))
    origins = {entrant.name: entrant.origins[0] for entrant in entrants}
    return Ladder(scenario, seeds, origins, steps, failures)


def write(ladder: Ladder, folder: Path) -> None:
    """Write the statistics as JSON, every game as CSV, and the log of any faults."""
    summary = {
        "format": FORMAT,
        "scenario": ladder.scenario.spec,
        "seeds": len(ladder.seeds),
        "confidence": statistics.CONFIDENCE,
        "agents": ladder.origins,
        "holds": {measure: ladder.holds(measure) for measure in MEASURES},
        "steps": [
            {"lower": step.lower, "upper": step.upper} | {name: step.result(name) for name in MEASURES}
            for step in ladder.steps
        ],
        "faults": faults.summary(ladder.failures),
        "versions": versions(),
    }
    write_json(folder / SUMMARY, summary)
    write_atomically(folder / GAMES, _games_csv(ladder))
    faults.write(ladder.failures, folder)


def _games_csv(ladder: Ladder) -> bytes:
    """Return the content of ladder.csv, which has a row for each game."""
    header = ["lower", "upper", "seed", "upper_seat"]
    header += [f"{side}_{measure}" for measure in MEASURES for side in ("lower", "upper")]
    rows = (
        [pages.csv_text(step.lower), pages.csv_text(step.upper), seed, seat]
        + [value for measure in MEASURES for value in step.results[measure][index, seat]]
        for step in ladder.steps
        for index, seed in enumerate(ladder.seeds)
        for seat in range(2)
    )
    return pages.csv_file(header, rows)


def show(ladder: Ladder, console: Console) -> None:
    """Print a table and a conclusion for each measure."""
    console.print(f"{ladder.scenario.spec}: {len(ladder.seeds):,} seeds, each from both seats")
    for measure in MEASURES:
        results = [step.result(measure) for step in ladder.steps]
        digits = decimals([result.difference for result in results])
        rows = [
            [
                f"{step.lower} < {step.upper}",
                f"{result.lower:,.{digits}f} : {result.upper:,.{digits}f}",
                *format_estimate(result.difference, f"+,.{digits}f"),
                "/".join(map(str, result.games)),
                result.verdict,
            ]
            for step, result in zip(ladder.steps, results, strict=True)
        ]
        header = [f"Final {measure}", "Means", "Gap", INTERVAL, "Win/tie/loss", "Verdict"]
        print_table(TextTable(header, rows), console)
        confirmed = sum(result.verdict == "confirmed" for result in results)
        outcome = "holds" if ladder.holds(measure) else "is not confirmed"
        order = " < ".join(ladder.origins)
        console.print(f"\nBy {measure}, {order} {outcome}: {confirmed} of {len(results)} steps hold.")
    for note in agent_specs.sampling_notes(ladder.origins.items()) + faults.notes(ladder.failures):
        console.print(note)
