"""Clone an agent into the network that DQN and PPO use, as a start for them.

Examples:
    python -m train.imitate --teacher planner:width=100 --teacher-fraction 1
    python -m train.imitate --env halite --teacher ga --out runs/my-clone
"""

from pathlib import Path

from train import cli
from train.config import ImitateConfig


def train(config: ImitateConfig) -> Path:
    """Return the run directory. `train.recipes.configure` makes a config with a scenario's defaults."""
    from train.learners.imitation import Imitation
    from train.loop import fit

    return fit(Imitation, config)


if __name__ == "__main__":
    cli.main(ImitateConfig, __doc__, train)
