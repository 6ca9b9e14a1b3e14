"""Train a policy with proximal policy optimisation. No flag is needed.

Examples:
    python -m train.ppo
    python -m train.ppo --view planes --symmetry augment
    python -m train.ppo --env halite --init runs/my-clone --preset fine-tune
    python -m train.ppo --resume runs/my-run --steps 20000000
"""

from pathlib import Path

from train.config import PPOConfig
from train.runs import cli


def train(config: PPOConfig) -> Path:
    """Return the run directory. `train.recipes.configure` makes a config with a scenario's defaults."""
    from train.learners.ppo import PPO
    from train.runs.loop import fit

    return fit(PPO, config)


if __name__ == "__main__":
    cli.main(PPOConfig, __doc__, train)
