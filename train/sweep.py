"""Search a trainer's settings with Optuna. A trial trains on several seeds, and plays validation seeds only.

A trial that lags after one training seed gets no more. The sweep's folder loads as its best agent.

Examples:
    python -m train.sweep --steps 1000000 --jobs 4
    python -m train.sweep --trainer dqn --search learning_rate=1e-4..1e-2:log 'hidden=64,128 128'
    python -m train.sweep --trainer ga --search population=10,20,40 --set generations=30
    python -m train.sweep --resume runs/my-sweep
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from envs.core.settings import between, validated
from envs.core.settings.options import Schedule
from eval import workers
from eval.cli import extras
from train.config import Count, RunConfig
from train.runs import cli

TRAINER = "sweep"


@dataclass(frozen=True)
class SweepConfig(RunConfig):
    AGENTS = ("opponents", "search", "set")

    final_games: Annotated[int, between(0, 100_000)] = 0
    """After the search, the best agent plays evaluation seeds 1 to this. By default none is played."""
    trainer: Literal["ppo", "dqn", "imitate", "ga", "svm"] = "ppo"
    """Whose settings to search."""
    search: tuple[str, ...] = ()
    """NAME=LOW..HIGH, NAME=LOW..HIGH:log or NAME=A,B,C. By default a few settings that matter most."""
    set: tuple[str, ...] = ()
    """NAME=VALUE for the trainer's other settings, the same in all trials."""
    steps: Count | None = None
    """Short for --set steps=N."""
    reward: Schedule | None = None
    """Short for --set reward=NAME."""
    opponents: tuple[str, ...] = ()
    """In a game of several players: those of the trainer. Trials are scored by their share of all scores."""
    trials: Annotated[int, between(1, 10_000)] = 20
    """How many sets of values to try."""
    runs: Annotated[int, between(1, 100)] = 3
    """Training seeds for each trial, from --seed on."""
    together: Annotated[int, between(1, 1000)] = 4
    """Trials that are drawn at once, and so the most that --jobs can train side by side."""
    prune: bool = True
    """Give up a trial whose runs so far are below the median of the finished trials' at that point."""
    validation_games: Annotated[int, between(1, 100_000)] = 500
    """Games that score each run. No run has seen them when it chose its best version."""
    resume: Path | None = None
    """Go on with the sweep in this folder, with its own settings."""
    jobs: workers.Jobs = None
    ray: workers.RayAddress = None


def train(config: SweepConfig) -> Path:
    """Run the trials that are left, report, and return the folder."""
    extras.require("optuna", "sweep", "train.sweep")
    from train.runs.run import Run, resumed_config
    from train.sweeps import report
    from train.sweeps.study import Study

    config = validated(config)
    if folder := config.resume:
        config = resumed_config(TRAINER, config, folder)
    study = Study(config)
    scenario = study.scenario
    with (
        workers.started(config.jobs, config.ray) as pool,
        Run.opened(TRAINER, config, scenario, folder) as run,
    ):
        study.carry_out(run.folder, pool, lambda *ended: report.note(run, study, *ended))
        report.conclude(run, study)
    return run.folder


if __name__ == "__main__":
    cli.run(SweepConfig, TRAINER, __doc__, train)
