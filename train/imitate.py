"""Clone an agent, or a player of official replays, into the network of DQN and PPO, as a start for them.

Examples:
    python -m train.imitate --teacher ga
    python -m train.imitate --env halite --teacher ga --out runs/my-clone
    python -m train.imitate --env halite --replays replays/ --player teccles
"""

from pathlib import Path

from train.config import ImitateConfig
from train.runs import cli


def train(config: ImitateConfig) -> Path:
    """Return the run directory. `train.recipes.configure` makes a config with a scenario's defaults."""
    from train.imitation.dagger import Imitation
    from train.imitation.replays import ReplayImitation
    from train.runs.loop import fit

    return fit(lambda own: Imitation(own) if own.replays is None else ReplayImitation(own), config)


if __name__ == "__main__":
    cli.main(ImitateConfig, __doc__, train)
