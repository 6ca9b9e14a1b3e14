"""An A/B test: a candidate and a baseline play the same seeds until a sequential test decides between them.

Begin with `run`. `eval.sequential` holds the statistics, and `verdict.py` words the result.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.scenario import Scenario
from envs.core.settings import between, check
from envs.core.wire import Failure
from eval import sequential
from eval.games import BATCH_SIZE, agent_specs, distinct_seeds
from eval.games.agent_specs import Entrant, Origin
from eval.games.matches import pairwise_points, play_matches
from eval.games.runner import Runner, gather
from eval.sequential import Finding, Margin, Verdict

Measure = Literal["score", "rank"]
ErrorRate = Annotated[float, between(1e-6, 0.5)]

MARGINS: dict[Measure, str] = {"score": "1%", "rank": "5"}

_CANDIDATE, _BASELINE, _FIRST_OPPONENT = range(3)
_FIRST_SEEDS = 16


@dataclass(frozen=True)
class Trial:
    """A finished A/B test. Its first fields are the arguments of `run`, with their defaults filled in."""

    scenario: Scenario
    candidate: Origin
    baseline: Origin
    opponents: tuple[Origin, ...]
    """Empty if the two played each other."""
    measure: Measure
    margin: Margin
    error_rate: float
    finding: Finding
    """The verdict, and the estimates that it rests on."""
    games: int
    """The number of games that the finding rests on."""
    failures: tuple[Failure, ...]
    """The faults of contest bots in those games."""
    labels: tuple[str, ...]
    """What to call the candidate, the baseline and each opponent: its label, or else its name."""

    @property
    def named(self) -> list[tuple[str, Origin]]:
        """The candidate, the baseline and each opponent, after what to call it."""
        return list(zip(self.labels, (self.candidate, self.baseline, *self.opponents), strict=True))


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
    progress: Callable[[Finding], None] | None = None,
    **options: Any,
) -> Trial:
    """Play as many of `seeds` as it takes to tell whether a candidate beats a baseline.

    Args:
        scenario: The game and its settings.
        candidate: The name of the agent under test, as `agents.load` takes it.
        baseline: The name of the agent that it must beat.
        seeds: The distinct seeds that may be used, in order.
        opponents: One name for all other seats, or one for each. By default the two play each other.
        measure: "score", or "rank" for the percentage of the other seats that an agent outranks. The default
            is "rank" if there are other seats.
        margin: The largest difference that does not matter, such as "50", or "2%" of the baseline's mean. The
            default is "1%" for scores and "5" for ranks.
        error_rate: The greatest probability of a false verdict.
        progress: Called with the finding so far, after each stage of games.
        **options: `batch_size`, `threads` and `journal`, as for `comparison.compare`.

    Returns:
        The test, whose `finding` has the verdict.
    """
    seeds, runner = distinct_seeds(seeds), Runner(**options)
    error_rate = check("error_rate", error_rate, ErrorRate)
    measured: Measure = check("measure", measure or ("rank" if scenario.seats > 1 else "score"), Measure)
    if measured == "rank" and scenario.seats == 1:
        raise InputError(f"{scenario.spec} has one seat, so it has no ranks to measure")
    tolerance = _margin(MARGINS[measured] if margin is None else margin)
    scenario = agent_specs.with_bot_settings(scenario, [candidate, baseline, *opponents])
    sides = [_load(scenario, name) for name in (candidate, baseline)]
    agents, origins = [side.agents[0] for side in sides], [side.origins[0] for side in sides]
    others = agent_specs.opponents(scenario, opponents) if opponents else Entrant("", (), ())
    seating = _seating(scenario.seats, has_opponents=bool(opponents))
    agents += others.agents

    bound = 100 if measured == "rank" else None
    values, failures = np.zeros((2, 0)), []
    while True:
        played = values.shape[1]
        stage = seeds[played : played + _stage_size(played)]
        games = np.tile(stage, len(seating)), np.repeat(seating, len(stage), axis=0)
        identity = played, len(stage), origins, others.origins
        matches = play_matches(scenario, agents, *games, runner, identity=identity)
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
        opponents=others.origins,
        measure=measured,
        margin=tolerance,
        error_rate=error_rate,
        finding=finding,
        games=finding.pairs * len(seating),
        failures=tuple(failure for failure in failures if failure.seed in used),
        labels=(*(side.name for side in sides), *others.labels),
    )


def _stage_size(played: int) -> int:
    """Return how many more seeds to play before the next look at the results.

    Adding half of those played wastes few games past the verdict. Beyond a usual batch a sixteenth is added,
    since each look goes over all pairs. The journal knows games by their stage, so this must not depend on
    `batch_size`, which may change on resuming.
    """
    return max(min(max(_FIRST_SEEDS, played // 2), BATCH_SIZE), played // 16)


def _margin(text: str) -> Margin:
    match = re.fullmatch(r"\s*([0-9]{1,12}(?:\.[0-9]*)?|\.[0-9]+)\s*(%?)\s*", str(text))
    if not match:
        raise InputError(f"cannot read the margin {text!r}: expected a number such as 50, or 2%")
    return Margin(float(match[1]), bool(match[2]))


def _load(scenario: Scenario, name: str) -> Entrant:
    (entrant,) = agent_specs.load(scenario, [name])
    if len(entrant.agents) > 1:
        raise InputError(f"{name} matches {len(entrant.agents)} runs: a test takes one on each side")
    return entrant


def _seating(seats: int, has_opponents: bool) -> Array:
    """Return one seed's games: each side in every seat, among the opponents or copies of the other side."""
    seatings = []
    for side, other in (_CANDIDATE, _BASELINE), (_BASELINE, _CANDIDATE):
        rest = range(_FIRST_OPPONENT, _FIRST_OPPONENT + seats - 1) if has_opponents else [other] * (seats - 1)
        seatings += [np.roll([side, *rest], seat) for seat in range(seats)]
    return np.unique(seatings, axis=0)


def _outranked(ranks: Array) -> Array:
    """For each game and seat, the percentage of other seats with a worse rank. A tie counts as half."""
    return 100 * (pairwise_points(ranks).sum(axis=2) - 0.5) / (ranks.shape[1] - 1)


def _by_side(results: Array, seating: Array) -> Array:
    """Average each side's results over the games in which it had one seat, with shape (2, seeds)."""
    by_seed = results.reshape(len(seating), -1, seating.shape[1]).swapaxes(0, 1)
    seats = (seating == side for side in (_CANDIDATE, _BASELINE))
    return np.array([by_seed[:, own & (own.sum(axis=1, keepdims=True) == 1)].mean(axis=1) for own in seats])
