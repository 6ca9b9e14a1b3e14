"""The settings of the genetic algorithm."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from envs.core.errors import InputError
from envs.core.settings import between
from eval import workers
from train.config import RunConfig


@dataclass(frozen=True)
class GAConfig(RunConfig):
    """The settings of `train.ga`."""

    TRAINER = "ga"
    AGENTS = ("bot", "opponents")
    ADJUSTABLE = ("generations", "final_games")
    LENGTH = "generations"

    bot: str | None = None
    """A scripted bot with search ranges; by default genetic, or rule where there is none.
    Settings named here are held fixed: rule:late=0.95."""
    opponents: tuple[str, ...] = ()
    """In a game of several players: one agent for all other seats, or one for each. By default rule.
    Every game is played from every seat, and fitness is the percentage of all players' scores."""
    population: Annotated[int, between(2, 10_000)] = 20
    """Individuals in a generation."""
    generations: Annotated[int, between(1, 1_000_000)] = 200
    """Generations to play."""
    games: Annotated[int, between(1, 10_000)] = 5
    """Games for each individual. A generation shares its training seeds, and the next gets new ones."""
    selection: Literal["tournament", "truncation"] = "tournament"
    """A parent is the fittest of a few drawn at random, or any of the fittest quarter."""
    tournament: Annotated[int, between(1, 100)] = 4
    """Individuals drawn for a tournament."""
    validate_every: Annotated[int, between(1, 1_000_000)] = 10
    """The fittest individual plays the validation seeds this often. In the last generation all do."""
    validation_games: Annotated[int, between(1, 100_000)] = 200
    """Games in a validation. The run keeps the individual that did best in one."""
    resume: Path | None = None
    """Go on with this run, with its own settings. More --generations extend it, even if it has ended."""
    jobs: workers.Jobs = None
    ray: workers.RayAddress = None

    def check_used(self, named: Collection[str] = ()) -> None:
        self.check_no_reward()
        is_given = "tournament" in named or self.tournament != GAConfig.tournament
        if is_given and self.selection != "tournament":
            raise InputError(f"--tournament has no effect with --selection {self.selection}")
