"""Time our DQN and PPO, and stock Stable-Baselines3's, to a validation score. The full race takes 45 minutes.

Examples:
    python -m train.race --json race.json
    python -m train.race --entrants dqn ppo --seeds 0 1 2
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, get_args

from envs.core.settings import between
from eval.cli import command

Entrant = Literal["dqn", "ppo", "sb3-dqn", "sb3-ppo"]


@dataclass(frozen=True)
class RaceConfig:
    entrants: tuple[Entrant, ...] = get_args(Entrant)
    """Each runs with its default settings and one thread, in a process of its own, one after the other."""
    env: str = "halite-solo"
    """The scenario, with any settings. All get the view, shaping and reward scale of our trainers."""
    score: float = 7400
    """The mean validation score that ends an entrant's race."""
    seconds: Annotated[float, between(0, 1e6)] = 1200
    """The CPU time of training after which an entrant is stopped."""
    seeds: tuple[Annotated[int, between(0, 2**32 - 1)], ...] = (0,)
    """Training seeds. Each entrant runs once from each."""
    validation_games: Annotated[int, between(1, 100_000)] = 256
    stock_steps: Annotated[int, between(1, 10**12)] = 3_000_000
    """The length of a stock run, over the first tenth of which its DQN's exploration falls."""
    json: Path | None = None
    """A new file for the figures, with every validation."""


def main(config: RaceConfig) -> None:
    from train.racing.entrants import hold

    hold(config)


if __name__ == "__main__":
    command.run(RaceConfig, "train.race", __doc__, main)
