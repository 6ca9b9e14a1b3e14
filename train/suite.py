"""The suite's benchmark: DQN and PPO under each reward schedule, in every scenario, beside scripted bots.

The default makes 108 runs, in about an hour of CPU time.

Examples:
    python -m train.suite --jobs 2
    python -m train.suite --env snake --budget 1
    python -m train.suite --resume runs/my-benchmark
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from envs.core.settings import between, validated
from eval import workers
from train.config import RunConfig
from train.runs import cli

TRAINER, ALL = "suite", "all"


@dataclass(frozen=True)
class SuiteConfig(RunConfig):
    env: str = ALL
    """Every registered scenario, or one, with any settings."""
    final_games: Annotated[int, between(1, 100_000)] = 30
    """Every agent plays evaluation seeds 1 to this, from every seat."""
    runs: Annotated[int, between(2, 100)] = 3
    """Training seeds for each learner and reward schedule, from --seed on."""
    budget: Annotated[float, between(1e-6, 1000)] = 0.3
    """Each run's steps, as a multiple of those of the trainer's default run in that scenario."""
    quick: bool = False
    """Train a tiny network for a moment. It shows that everything works, and nothing about the learners."""
    resume: Path | None = None
    """Go on with the benchmark in this folder, with its own settings."""
    jobs: workers.Jobs = None
    ray: workers.RayAddress = None


def train(config: SuiteConfig) -> Path:
    """Train what is not trained yet, play what is not played yet, report, and return the folder."""
    from train.runs.run import Run, resumed_config
    from train.studies import suite_plan, suite_report

    config = validated(config)
    if folder := config.resume:
        config = resumed_config(TRAINER, config, folder)
    plans = suite_plan.plans(config)
    with (
        workers.started(config.jobs, config.ray) as pool,
        Run.opened(TRAINER, config, plans[0].scenario, folder) as run,
    ):
        results = {}
        for plan in plans:
            results[plan] = plan.carry_out(run.folder / plan.scenario.name, run.console, pool)
            suite_report.write_scenario(run, results[plan])
        suite_report.write(run, results)
    return run.folder


if __name__ == "__main__":
    cli.run(SuiteConfig, TRAINER, __doc__, train)
