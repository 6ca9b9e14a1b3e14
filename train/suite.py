"""The suite's benchmark: DQN and PPO under each reward schedule, in every scenario, beside scripted bots.

The default makes 108 runs, in about an hour of CPU time.

Examples:
    python -m train.suite --jobs 2
    python -m train.suite --env snake --budget 1
    python -m train.suite --resume runs/my-benchmark
"""

from pathlib import Path

from train.config.studies import SuiteConfig
from train.runs import cli


def train(config: SuiteConfig) -> Path:
    """Train the runs and play the games that are still missing, write the tables, and return the folder."""
    from train.studies.suite import run_benchmark  # only now, so that --help is quick

    return run_benchmark(config)


if __name__ == "__main__":
    cli.main(SuiteConfig, __doc__, train)
