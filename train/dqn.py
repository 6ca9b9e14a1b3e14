"""Train a deep Q-network. No flag is needed.

Examples:
    python -m train.dqn
    python -m train.dqn --seed 1 --reward interval
    python -m train.dqn --preset paper
    python -m train.dqn --env halite:players=4 --opponents self
    python -m train.dqn --resume runs/my-run
"""

from pathlib import Path

from train.config import DQNConfig
from train.runs import cli


def train(config: DQNConfig) -> Path:
    """Return the run directory. `train.recipes.configure` makes a config with a scenario's defaults."""
    from train.learners.dqn import DQN
    from train.runs.loop import fit

    return fit(DQN, config)


if __name__ == "__main__":
    cli.main(DQNConfig, __doc__, train)
