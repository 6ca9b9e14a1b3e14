"""The settings of DQN and PPO, with their defaults."""

from dataclasses import dataclass
from typing import Annotated

from envs.core.errors import InputError
from envs.core.settings import Fraction, between
from train.config import Count, ReinforcementConfig

Weight = Annotated[float, between(0, 1000)]


@dataclass(frozen=True)
class DQNConfig(ReinforcementConfig):
    buffer_size: Annotated[int, between(1000, 10**9)] = 300_000
    """Rows in the replay buffer."""
    learning_starts: Annotated[int, between(0, 10**9)] = 10_000
    """Rows to play before the first gradient step."""
    replay_ratio: Annotated[float, between(1e-3, 1000)] = 2.0
    """Rows learnt from for each row played."""
    n_steps: Annotated[int, between(1, 10_000)] = 3
    """Rewards to sum before the target network takes over."""
    gap: Fraction = 0.0
    temperature: float = 0.0
    cool: float = 0.8
    boost: float = 1.0
    double: bool = True
    target_every: Count = 50
    """Gradient steps between copies to the target network."""
    exploration_fraction: Annotated[float, between(1e-6, 1)] = 0.1
    """The share of the run over which the chance of a random action falls from 1."""
    final_exploration: Fraction = 0.02

    def __post_init__(self) -> None:
        if self.buffer_size < 4 * self.games:
            raise InputError(f"buffer_size={self.buffer_size} is too small for {self.games} games")


@dataclass(frozen=True)
class PPOConfig(ReinforcementConfig):
    rollout: Annotated[int, between(2, 10**8)] = 8192
    """Rows to play between rounds of learning."""
    epochs: Annotated[int, between(1, 1000)] = 1
    """Passes over each rollout."""
    gae_lambda: Fraction = 0.9
    clip: Annotated[float, between(1e-3, 1)] = 0.2
    value_weight: Weight = 1.0
    entropy_weight: Weight = 0.01
    """At the start. It falls linearly to 0."""
