"""The runs and games of the suite's benchmark.

Shaping is off, since it pays at every step whatever the schedule. A game's training bonuses keep their
default weight, since they are paid on the schedule. So the three rewards differ only in when they pay.
"""

from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console

import envs
from agents import loading
from envs.core.errors import InputError
from eval.comparison import Comparison
from eval.workers import Workers
from train.config.stored import has_first_defaults
from train.config.studies import ALL, SuiteConfig
from train.studies import trainers
from train.studies.plan import Plan

BASELINES = ("random", "rule", "ga")

_QUICK = {"steps": 512, "games": 4, "hidden": (8,), "batch_size": 64, "validation_games": 1}
_QUICK_OWN = {"dqn": {"learning_starts": 0, "buffer_size": 1000}, "ppo": {"rollout": 128}}


def plans(config: SuiteConfig) -> list[Plan]:
    """Check a config, and return a plan for each of its scenarios."""
    if config.quick and config.budget != SuiteConfig.budget:
        raise InputError("--budget has no effect with --quick")
    names = envs.registry.names() if config.env == ALL else [config.env]
    return [Plan(config, env, partial(_settings, config, env)) for env in names]


def run_plan(plan: Plan, folder: Path, console: Console, workers: Workers) -> Comparison:
    """Train and play all that `folder` still lacks. The scenario's baselines come last in the result."""
    agents = plan.train(folder, console, workers)
    agents |= {name: [name] for name in BASELINES if name in loading.built_in(plan.scenario)}
    return plan.compare(agents, folder, console, workers)


def _settings(config: SuiteConfig, env: str, learner: str) -> dict[str, Any]:
    default = trainers.configure(learner, env=env)
    steps = max(1, round(config.budget * default.steps))
    # A run is judged by its last weights, so its one validation only chooses how they are played.
    settings = {"steps": steps, "opponents": (), "validations": 1, "checkpoint_seconds": 60.0}
    if has_first_defaults(config):
        settings["validation_games"] = 1
    elif learner == "dqn":
        settings["learning_starts"] = min(default.learning_starts, steps // 2)
    return settings | (_QUICK | _QUICK_OWN[learner] if config.quick else {})
