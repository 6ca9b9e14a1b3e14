"""The one clock and the one validation that every entrant of a race gets."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from envs.core import seeds
from envs.core.agent import Agent
from envs.core.scenario import Scenario
from eval.games import play
from train.config.studies import RaceConfig

FIRST_SECONDS = 0.5
GAP_SECONDS, GAP_SHARE = 0.1, 0.04
"""Later validations are this much CPU time apart, or this share of the time so far if that is more."""


@dataclass(frozen=True)
class Measurement:
    """A validation's score, and the training time and steps that came before it."""

    cpu_seconds: float
    wall_seconds: float
    steps: int
    score: float


class RaceOver(Exception):
    """The entrant has reached the score, or its time is up."""


class RaceClock:
    """Runs from its creation, and stands still during validations."""

    def __init__(self, config: RaceConfig) -> None:
        self.config = config
        self.measurements: list[Measurement] = []
        self._cpu_zero, self._wall_zero = time.process_time(), time.monotonic()
        self._due = min(FIRST_SECONDS, config.seconds)

    def tick(
        self, steps: int, scenario: Scenario, make_agent: Callable[[], Agent], last: bool = False
    ) -> None:
        """Validate if that is due or this is the `last` step, and raise `RaceOver` if the race has ended."""
        cpu, config = time.process_time() - self._cpu_zero, self.config
        if cpu < self._due and not last:
            return
        wall = time.monotonic() - self._wall_zero
        outcomes = play(scenario, make_agent(), seeds.validation_seeds(config.validation_games), threads=1)
        self.measurements.append(Measurement(cpu, wall, steps, float(outcomes.scores.mean())))
        if last or self.measurements[-1].score >= config.score or cpu >= config.seconds:
            raise RaceOver
        self._due = min(cpu + max(GAP_SECONDS, GAP_SHARE * cpu), config.seconds)
        self._cpu_zero, self._wall_zero = time.process_time() - cpu, time.monotonic() - wall
