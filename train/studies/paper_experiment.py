"""The runs and games of a paper's experiment.

A game's package of agents may hold `STUDIES`: by scenario, the fields of a `Study`.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from rich.console import Console
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import envs
from agents import loading
from envs.core import seeds
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.settings import build
from eval.comparison import Comparison
from eval.games import play
from eval.workers import IN_PROCESS, Workers
from train.runs.run import BASELINE
from train.studies import trainers
from train.studies.experiment import LEARNERS, SCHEDULES, check_no_options, compare, group_name, train_all

if TYPE_CHECKING:
    from train.paper import PaperConfig


@dataclass(frozen=True)
class Study:
    title: str
    trained: tuple[str, ...]
    """Trainers whose default run joins the comparison."""
    scripted: tuple[str, ...]
    """Built-in agents that join it."""
    published: dict[str, tuple[str, float]]
    """By our agent's name: the paper's bot that it stands beside, and that bot's score."""
    sources: str
    """Where those scores come from, and how our agents differ."""
    quick: dict[str, dict[str, Any]]
    """By trainer or scripted agent: the settings of the quick form."""


class Findings(NamedTuple):
    bots: Comparison
    rewards: Comparison
    """The baseline, then a group of runs for each learner and schedule."""
    curves: dict[str, dict[str, tuple[Array, Array]]]
    """By learner and schedule: the steps, and the validation scores as runs x steps."""
    baseline: float
    """The baseline's score on the same validation games."""


class Experiment:
    """Checks a config and lays out its runs."""

    def __init__(self, config: "PaperConfig") -> None:
        self.config, self.scenario = config, envs.scenario(config.env)
        if (study := loading.scenario_entry("STUDIES", self.scenario)) is None:
            raise InputError(f"the scenario {self.scenario.name!r} has no paper to reproduce")
        check_no_options(self.scenario)
        self.study = build(Study, study)
        self._changes = self.study.quick if config.quick else {}
        self.jobs = {trainer: self._job(trainer, config.seed) for trainer in self.study.trained}
        """By the run's name: its trainer and config."""
        self.groups: dict[tuple[str, str], list[str]] = {}
        for learner in LEARNERS:
            for schedule in SCHEDULES:
                jobs = {
                    f"{group_name(learner, schedule)}-{seed}": self._job(learner, seed, preset=schedule)
                    for seed in range(config.seed, config.seed + config.runs)
                }
                self.jobs |= jobs
                self.groups[learner, schedule] = list(jobs)

    def carry_out(self, folder: Path, console: Console, workers: Workers = IN_PROCESS) -> Findings:
        runs = train_all(self.jobs, folder, console, workers)
        bots = {name: [self._scripted(name)] for name in self.study.scripted}
        bots |= {name: [str(runs[name])] for name in self.study.trained}
        groups = {BASELINE: [BASELINE]}
        curves: dict[str, dict[str, tuple[Array, Array]]] = {learner: {} for learner in LEARNERS}
        for (learner, schedule), names in self.groups.items():
            groups[group_name(learner, schedule)] = [str(runs[name]) for name in names]
            steps, scores = zip(*(_validations(runs[name]) for name in names), strict=True)
            curves[learner][schedule] = np.mean(steps, axis=0), np.array(scores)
        games = seeds.validation_seeds(self.jobs[names[0]][1].validation_games)
        baseline = play(self.scenario, loading.load(BASELINE, self.scenario), games).scores.mean()
        first, second = (
            compare(self.scenario, agents, self.config.final_games, folder, console, workers)
            for agents in (bots, groups)
        )
        return Findings(first, second, curves, float(baseline))

    def _job(self, trainer: str, seed: int, **settings: Any) -> tuple[str, Any]:
        settings |= {"env": self.config.env, "seed": seed} | self._changes.get(trainer, {})
        return trainer, trainers.configure(trainer, **settings)

    def _scripted(self, name: str) -> str:
        settings = ",".join(f"{key}={value}" for key, value in self._changes.get(name, {}).items())
        return f"{name}:{settings}" if settings else name


def _validations(folder: Path) -> tuple[list[int], list[float]]:
    """A resumed run may have logged a step twice, with the same score."""
    events = EventAccumulator(str(folder), {"scalars": 0}, purge_orphaned_data=False).Reload()
    if "score/validation" not in events.Tags()["scalars"]:
        raise InputError(f"{folder} has lost its TensorBoard log: delete the folder to train it again")
    scores = {event.step: event.value for event in events.Scalars("score/validation")}
    return sorted(scores), [scores[step] for step in sorted(scores)]
