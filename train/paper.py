"""Run the paper's whole experiment, and write one report.

It trains the paper's bots and plays them beside the scripted ones. Then it trains DQN and PPO under
each reward schedule, unshaped and on several seeds.

Examples:
    python -m train.paper
    python -m train.paper --quick --jobs 4
    python -m train.paper --resume runs/my-experiment
"""

from pathlib import Path

from train.config.studies import PaperConfig
from train.runs import cli


def train(config: PaperConfig) -> Path:
    """Train the runs and play the games that are still missing, write the report, and return the folder."""
    from train.studies.paper import run_experiment  # only now, so that --help is quick

    return run_experiment(config)


if __name__ == "__main__":
    cli.main(PaperConfig, __doc__, train)
