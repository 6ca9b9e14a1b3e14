"""The flags that every trainer has."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from envs.core.settings import between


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
