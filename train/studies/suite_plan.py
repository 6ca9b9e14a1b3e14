"""The runs and games of the suite's benchmark in one scenario.

Shaping is off, since it pays at every step whatever the schedule. A game's training bonuses keep their
default weight, since they are paid on the schedule. So the three rewards differ only in when they pay.
"""

from itertools import product
from pathlib import Path
from typing import Any

from rich.console import Console

import envs
from agents import loading
from envs.core.errors import InputError
from eval.comparison import Comparison
from eval.workers import Workers
from train.studies import experiment, trainers
from train.studies.experiment import LEARNERS, SCHEDULES, group_name
from train.suite import ALL, SuiteConfig

BASELINES = ("random", "rule", "ga")

_QUICK = {"steps": 512, "games": 4, "hidden": (8,), "batch_size": 64, "validation_games": 1}
_QUICK_OWN = {"dqn": {"learning_starts": 0, "buffer_size": 1000}, "ppo": {"rollout": 128}}


class Plan:
    def __init__(self, config: SuiteConfig, env: str) -> None:
        self.config, self.env, self.scenario = config, env, envs.scenario(env)
        experiment.check_no_options(self.scenario)
        self.jobs: experiment.Jobs = {}
        self.groups: dict[tuple[str, str], list[str]] = {}
        """By learner and schedule: the names of the runs."""
        for learner, schedule in product(LEARNERS, SCHEDULES):
            jobs = {
                f"{group_name(learner, schedule)}-{seed}": (learner, self._config(learner, schedule, seed))
                for seed in range(config.seed, config.seed + config.runs)
            }
            self.jobs |= jobs
            self.groups[learner, schedule] = list(jobs)

    def carry_out(self, folder: Path, console: Console, workers: Workers) -> Comparison:
        """The comparison has a group for each learner and schedule, then the scenario's baselines."""
        runs = experiment.train_all(self.jobs, folder, console, workers)
        agents = {group_name(*key): [str(runs[name]) for name in names] for key, names in self.groups.items()}
        agents |= {name: [name] for name in BASELINES if name in loading.built_in(self.scenario)}
        return experiment.compare(self.scenario, agents, self.config.final_games, folder, console, workers)

    def _config(self, learner: str, schedule: str, seed: int) -> Any:
        default = trainers.configure(learner, env=self.env)
        steps = max(1, round(self.config.budget * default.steps))
        # A run is judged by its last weights, so its one validation only chooses how they are played.
        settings: dict[str, Any] = {"preset": schedule, "steps": steps, "opponents": (), "validations": 1}
        settings["checkpoint_seconds"] = 60.0
        if learner == "dqn":
            settings["learning_starts"] = min(default.learning_starts, steps // 2)
        if self.config.quick:
            settings |= _QUICK | _QUICK_OWN[learner]
        return trainers.configure(learner, env=self.env, seed=seed, **settings)


def plans(config: SuiteConfig) -> list[Plan]:
    if config.quick and config.budget != SuiteConfig.budget:
        raise InputError("--budget has no effect with --quick")
    return [Plan(config, env) for env in (envs.registry.names() if config.env == ALL else [config.env])]
