"""Run the paper's whole experiment, and write one report.

It trains the paper's bots and plays them beside the scripted ones. Then it trains DQN and PPO under
each reward schedule, unshaped and on several seeds.

Examples:
    python -m train.paper
    python -m train.paper --quick --jobs 4
    python -m train.paper --resume runs/my-experiment
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from envs.core.settings import between, validated
from eval import workers
from train.config import RunConfig
from train.runs import cli

TRAINER = "paper"


@dataclass(frozen=True)
class PaperConfig(RunConfig):
    final_games: Annotated[int, between(1, 100_000)] = 500
    """The report plays evaluation seeds 1 to this."""
    runs: Annotated[int, between(2, 100)] = 3
    """Training seeds for each learner and reward schedule, from --seed on."""
    quick: bool = False
    """Train briefly and search narrowly. It shows that everything works, and nothing about the paper."""
    resume: Path | None = None
    """Go on with the experiment in this folder, with its own settings."""
    jobs: workers.Jobs = None
    ray: workers.RayAddress = None


def train(config: PaperConfig) -> Path:
    """Train what is not trained yet, play what is not played yet, report, and return the folder."""
    from train.runs.run import Run, resumed_config
    from train.studies import paper_report
    from train.studies.paper_experiment import Experiment

    config = validated(config)
    if folder := config.resume:
        config = resumed_config(TRAINER, config, folder)
    experiment = Experiment(config)
    scenario = experiment.scenario
    with (
        workers.started(config.jobs, config.ray) as pool,
        Run.opened(TRAINER, config, scenario, folder) as run,
    ):
        paper_report.write(run, experiment.study, experiment.carry_out(run.folder, run.console, pool))
    return run.folder


if __name__ == "__main__":
    cli.run(PaperConfig, TRAINER, __doc__, train)
