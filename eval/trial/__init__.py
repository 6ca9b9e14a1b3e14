"""Play a candidate and a baseline on the same seeds until the sequential test decides."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from envs.core.agent import Agent
from envs.core.batch import Games
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.scenario import Scenario
from envs.core.settings import between, check
from envs.core.wire import Failure
from eval import sequential
from eval.games import BATCH_SIZE, agent_specs, distinct_seeds
from eval.games.agent_specs import Origin
from eval.games.journal import Journal
from eval.games.matches import pairwise_points, play_matches
from eval.games.runner import gather
from eval.sequential import Finding, Margin, Verdict

Measure = Literal["score", "rank"]
ErrorRate = Annotated[float, between(1e-6, 0.5)]

MARGINS: dict[Measure, str] = {"score": "1%", "rank": "5"}

_CANDIDATE, _BASELINE, _FIRST_OPPONENT = range(3)
_FIRST_SEEDS = 16


@dataclass(frozen=True)
class Trial:
    scenario: Scenario
    candidate: Origin
    baseline: Origin
    opponents: tuple[Origin, ...]
    """Empty if the two played each other."""
    measure: Measure
    margin: Margin
    error_rate: float
    finding: Finding
    games: int
    """The games that the finding rests on."""
    failures: tuple[Failure, ...]
    """Contest bots' faults in them."""


def run(
    scenario: Scenario,
    candidate: str,
    baseline: str,
    seeds: Any,
    *,
    opponents: Sequence[str] = (),
    measure: Measure | None = None,
    margin: str | None = None,
    error_rate: float = 0.05,
    batch_size: int = BATCH_SIZE,
    threads: int | None = None,
    progress: Callable[[Finding], None] | None = None,
    journal: Journal | None = None,
) -> Trial:
    """Test on as many of `seeds` as it takes. The result does not depend on `batch_size` or `threads`.

    `measure` is the game's score, or the percentage of the other seats that an agent outranks.
    """
    seeds, batch_size = distinct_seeds(seeds), check("batch_size", batch_size, Games)
    error_rate = check("error_rate", error_rate, ErrorRate)
    measured: Measure = check("measure", measure or ("rank" if scenario.seats > 1 else "score"), Measure)
    if measured == "rank" and scenario.seats == 1:
        raise InputError(f"{scenario.spec} has one seat, so it has no ranks to measure")
    tolerance = _margin(MARGINS[measured] if margin is None else margin)
    scenario = agent_specs.with_bot_settings(scenario, [candidate, baseline, *opponents])
    agents, origins = map(list, zip(*(_load(scenario, name) for name in (candidate, baseline)), strict=True))
    others = agent_specs.opponents(scenario, opponents) if opponents else None
    seating = _seating(scenario.seats, has_opponents=others is not None)
    agents += others.agents if others else ()

    bound = 100 if measured == "rank" else None
    values, failures = np.zeros((2, 0)), []
    while True:
        # Each stage adds half of what has been played, so that few games are played past the verdict.
        # Past a usual batch it adds a sixteenth, since each look goes over all pairs.
        # The journal knows games by their stage, so `batch_size`, which may change on resuming, has no say.
        played = values.shape[1]
        stage = seeds[played : played + max(min(max(_FIRST_SEEDS, played // 2), BATCH_SIZE), played // 16)]
        matches = play_matches(
            scenario,
            agents,
            np.tile(stage, len(seating)),
            np.repeat(seating, len(stage), axis=0),
            batch_size=batch_size,
            threads=threads,
            journal=journal,
            identity=(played, len(stage), origins, others.origins if others else ()),
        )
        _, (_, scores, ranks), stage_failures = gather(matches)
        failures += stage_failures
        results = scores if measured == "score" else _outranked(ranks)
        values = np.hstack([values, _by_side(results, seating)])
        finding = sequential.judge(values[_CANDIDATE], values[_BASELINE], tolerance, error_rate, bound)
        if progress:
            progress(finding)
        if finding.verdict != Verdict.UNDECIDED or values.shape[1] == len(seeds):
            break
    used = set(seeds[: finding.pairs].tolist())
    return Trial(
        scenario,
        candidate=origins[_CANDIDATE],
        baseline=origins[_BASELINE],
        opponents=others.origins if others else (),
        measure=measured,
        margin=tolerance,
        error_rate=error_rate,
        finding=finding,
        games=finding.pairs * len(seating),
        failures=tuple(failure for failure in failures if failure.seed in used),
    )


def _margin(text: str) -> Margin:
    match = re.fullmatch(r"\s*([0-9]{1,12}(?:\.[0-9]*)?|\.[0-9]+)\s*(%?)\s*", str(text))
    if not match:
        raise InputError(f"cannot read the margin {text!r}: expected a number such as 50, or 2%")
    return Margin(float(match[1]), bool(match[2]))


def _load(scenario: Scenario, name: str) -> tuple[Agent, Origin]:
    (entrant,) = agent_specs.load(scenario, [name])
    if len(entrant.agents) > 1:
        raise InputError(f"{name} matches {len(entrant.agents)} runs: a test takes one on each side")
    return entrant.agents[0], entrant.origins[0]


def _seating(seats: int, has_opponents: bool) -> Array:
    """One seed's games: each side in every seat, among the opponents or among copies of the other side."""
    lineups = [
        [
            side,
            *(
                range(_FIRST_OPPONENT, _FIRST_OPPONENT + seats - 1)
                if has_opponents
                else [other] * (seats - 1)
            ),
        ]
        for side, other in ((_CANDIDATE, _BASELINE), (_BASELINE, _CANDIDATE))
    ]
    return np.unique([np.roll(agents, seat) for agents in lineups for seat in range(seats)], axis=0)


def _outranked(ranks: Array) -> Array:
    """By game and seat: the percentage of the other seats with a worse rank, and half of those tied."""
    return 100 * (pairwise_points(ranks).sum(axis=2) - 0.5) / (ranks.shape[1] - 1)


def _by_side(results: Array, seating: Array) -> Array:
    """By side and seed: the mean result over the games in which that side had one seat."""
    by_seed = results.reshape(len(seating), -1, seating.shape[1]).swapaxes(0, 1)
    seats = (seating == side for side in (_CANDIDATE, _BASELINE))
    return np.array([by_seed[:, own & (own.sum(axis=1, keepdims=True) == 1)].mean(axis=1) for own in seats])
