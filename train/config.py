"""The flags that every trainer has."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from envs.core.options import Schedule
from envs.core.settings import Fraction, between


@dataclass(frozen=True)
class RunConfig:
    env: str = "halite-solo"
    """The scenario, with any settings: halite-solo:turns=200."""
    seed: Annotated[int, between(0, 2**32 - 1)] = 0
    """Picks the training games and all other chance. It never picks an evaluation or validation game."""
    out: Path | None = None
    """A new or empty folder for the run; by default a new one under runs/."""
    final_games: Annotated[int, between(0, 100_000)] = 500
    """The closing table plays evaluation seeds 1 to this; 0 skips it."""
    quiet: bool = False
    """Print nothing but errors."""


Count = Annotated[int, between(1, 10**12)]


@dataclass(frozen=True)
class NetworkConfig(RunConfig):
    """The flags of the trainers that fit a network to games as they are played."""

    resume: Path | None = None
    """Go on with the run in this folder, from its last checkpoint and with its own settings."""
    steps: Count = 1_000_000
    """How many decisions of the learner's units to play."""
    games: Annotated[int, between(1, 100_000)] = 256
    """How many games are played at once."""
    view: str | None = None
    """The view to learn from; by default the scenario's."""
    network: Literal["auto", "mlp", "cnn", "paper"] = "auto"
    """By default an MLP for a flat view and a CNN for planes."""
    hidden: tuple[Annotated[int, between(1, 4096)], ...] = (128, 128)
    """The widths of the dense layers."""
    symmetry: Literal["standard", "augment", "none"] = "standard"
    """Turn each observation to a standard pose, or learn from randomly turned copies, or neither."""
    learning_rate: Annotated[float, between(1e-9, 1)] = 1e-3
    """At the start. It falls linearly to 0."""
    batch_size: Annotated[int, between(2, 1_000_000)] = 512
    """Rows in each gradient step."""
    max_gradient_norm: Annotated[float, between(1e-6, 1e6)] = 10.0
    validations: Annotated[int, between(1, 10_000)] = 10
    """How often the network plays the validation games; the best of these is kept."""
    validation_games: Annotated[int, between(1, 100_000)] = 256
    checkpoint_seconds: Annotated[float, between(0, 1e6)] = 20.0
    """The time between checkpoints."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """By default a GPU, if there is one, for convolutions, and the CPU for the small MLPs."""
    threads: Annotated[int, between(1, 256)] = 1
    """CPU threads for the games and for torch."""


@dataclass(frozen=True)
class ReinforcementConfig(NetworkConfig):
    """The flags that DQN and PPO share."""

    preset: Literal["default", "paper"] = "default"
    """`paper` changes the defaults to the paper's view, network and unshaped reward."""
    reward: Schedule | None = None
    """When the score is paid; by default as the scenario says, which is immediately."""
    shaping: Annotated[float, between(0, 100)] = 0.5
    """The weight of the game's potential (in Halite, the cargo); 0 is the unshaped reward."""
    gamma: Fraction = 0.98
    """The discount."""
