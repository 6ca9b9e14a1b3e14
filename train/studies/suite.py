"""The suite's benchmark: the learners under each reward schedule, in every scenario.

Shaping is off, since it pays at every step whatever the schedule. A game's training bonuses keep their
default weight, since they are paid on the schedule. So the three rewards differ only in when they pay.
"""

from pathlib import Path
from typing import Any

import envs
from agents import loading
from envs.core.errors import InputError
from eval import workers
from train import recipes
from train.config.stored import has_first_defaults
from train.config.studies import ALL, SuiteConfig
from train.runs.run import open_run
from train.studies import suite_report, trainers
from train.studies.plan import LEARNERS, Plan

_QUICK = {"steps": 512, "games": 4, "hidden": (8,), "batch_size": 64, "validation_games": 1}
_QUICK_OWN = {"dqn": {"learning_starts": 0, "buffer_size": 1000}, "ppo": {"rollout": 128}}


def run_benchmark(config: SuiteConfig) -> Path:
    """Start or resume the suite's benchmark, and return its folder."""
    config = recipes.checked(config)
    plans, results = planned(config), {}
    with workers.started(config.jobs, config.ray) as pool, open_run(config, plans[0].scenario) as run:
        for plan in plans:
            folder, built_in = run.folder / plan.scenario.name, loading.built_in(plan.scenario)
            agents = plan.train(folder, run.console, pool)
            agents |= {name: [name] for name in suite_report.BASELINES if name in built_in}
            results[plan] = plan.compare(agents, folder, run.console, pool)
            suite_report.write_scenario(run, results[plan])
        suite_report.write(run, results)
    return run.folder


def planned(config: SuiteConfig) -> list[Plan]:
    """Check a config, and return a plan for each of its scenarios."""
    if config.quick and config.budget != SuiteConfig.budget:
        raise InputError("--budget has no effect with --quick")
    if not config.rewards:
        raise InputError("--rewards needs at least one schedule")
    names = envs.registry.names() if config.env == ALL else [config.env]
    return [Plan(config, env, {name: _settings(config, env, name) for name in LEARNERS}) for env in names]


def _settings(config: SuiteConfig, env: str, learner: str) -> dict[str, Any]:
    default = trainers.configure(learner, first_defaults=has_first_defaults(config), env=env)
    steps = max(1, round(config.budget * default.steps))
    # A run is judged by its last weights, so its one validation only chooses how they are played.
    settings = {"steps": steps, "opponents": (), "validations": 1, "checkpoint_seconds": 60.0}
    if has_first_defaults(config):
        settings["validation_games"] = 1
    elif learner == "dqn":
        settings["learning_starts"] = min(default.learning_starts, steps // 2)
    return settings | (_QUICK | _QUICK_OWN[learner] if config.quick else {})
