"""The runs and games of a paper's experiment.

A game's package of agents may hold a table `STUDIES`, with the fields of a `Study` under a scenario's name.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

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
from eval.workers import Workers
from train.config import BASELINE
from train.config.studies import PaperConfig
from train.studies.plan import LEARNERS, Plan


@dataclass(frozen=True)
class Study:
    """What a paper compared, and what it found."""

    title: str
    """The title of the report."""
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
    """The results of the experiment."""

    bots: Comparison
    """The study's scripted and trained agents."""
    rewards: Comparison
    """The baseline, then a group of runs for each learner and schedule."""
    curves: dict[str, dict[str, tuple[Array, Array]]]
    """By learner and schedule: the steps, and the validation scores with shape `(runs, steps)`."""
    baseline: float
    """The baseline's score on the same validation games."""


class PaperExperiment:
    """Checks a config, and plans the paper's bots beside the runs under each reward schedule."""

    def __init__(self, config: PaperConfig) -> None:
        scenario = envs.scenario(config.env)
        if (study := loading.scenario_entry("STUDIES", scenario)) is None:
            raise InputError(f"the scenario {scenario.name!r} has no paper to reproduce")
        self.study = build(Study, study)
        self._changes = self.study.quick if config.quick else {}
        self.plan = Plan(config, config.env, lambda name: self._changes.get(name, {}), self.study.trained)

    def run(self, folder: Path, console: Console, workers: Workers) -> Findings:
        """Train and play all that `folder` still lacks."""
        plan = self.plan
        groups = plan.train(folder, console, workers)
        curves: dict[str, dict[str, tuple[Array, Array]]] = {learner: {} for learner in LEARNERS}
        for group, runs in groups.items():
            learner, schedule = group.split("-")
            steps, scores = zip(*(_validations(Path(run)) for run in runs), strict=True)
            curves[learner][schedule] = np.mean(steps, axis=0), np.array(scores)
        games = seeds.validation_seeds(plan.runs[plan.groups[group][0]].validation_games)
        baseline = play(plan.scenario, loading.load(BASELINE, plan.scenario), games).scores.mean()
        bots = {name: [self._with_changes(name)] for name in self.study.scripted}
        bots |= {name: [str(folder / "runs" / name)] for name in self.study.trained}
        return Findings(
            plan.compare(bots, folder, console, workers),
            plan.compare({BASELINE: [BASELINE], **groups}, folder, console, workers),
            curves,
            float(baseline),
        )

    def _with_changes(self, name: str) -> str:
        settings = ",".join(f"{key}={value}" for key, value in self._changes.get(name, {}).items())
        return f"{name}:{settings}" if settings else name


def _validations(folder: Path) -> tuple[list[int], list[float]]:
    """Read a run's validation steps and scores. A resumed run may have logged a step twice."""
    events = EventAccumulator(str(folder), {"scalars": 0}, purge_orphaned_data=False).Reload()
    if "score/validation" not in events.Tags()["scalars"]:
        raise InputError(f"{folder} has lost its TensorBoard log: delete the folder to train it again")
    scores = {event.step: event.value for event in events.Scalars("score/validation")}
    return sorted(scores), [scores[step] for step in sorted(scores)]
