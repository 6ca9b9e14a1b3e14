"""The settings of the commands that make many runs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, get_args

from envs.core.settings import between
from envs.core.settings.options import Schedule
from eval import workers
from train.config import Count, RunConfig

ALL = "all"
RaceEntrant = Literal["dqn", "ppo", "sb3-dqn", "sb3-ppo"]


@dataclass(frozen=True)
class PaperConfig(RunConfig):
    """The settings of `train.paper`."""

    TRAINER = "paper"

    final_games: Annotated[int, between(1, 100_000)] = 500
    """The report plays evaluation seeds 1 to this."""
    runs: Annotated[int, between(2, 100)] = 3
    """Training seeds for each learner and reward schedule, from --seed on."""
    quick: bool = False
    """Train briefly and search narrowly. It shows that everything works, and nothing about the paper."""
    jobs: workers.Jobs = None
    ray: workers.RayAddress = None


@dataclass(frozen=True)
class SuiteConfig(RunConfig):
    """The settings of `train.suite`."""

    TRAINER = "suite"

    env: str = ALL
    """Every registered scenario, or one, with any settings."""
    final_games: Annotated[int, between(1, 100_000)] = 30
    """Every agent plays evaluation seeds 1 to this, from every seat."""
    runs: Annotated[int, between(2, 100)] = 3
    """Training seeds for each learner and reward schedule, from --seed on."""
    rewards: tuple[Schedule, ...] = get_args(Schedule)
    """The reward schedules to train under."""
    budget: Annotated[float, between(1e-6, 1000)] = 0.3
    """Each run's steps, as a multiple of those of the trainer's default run in that scenario."""
    quick: bool = False
    """Train a tiny network for a moment. It shows that everything works, and nothing about the learners."""
    jobs: workers.Jobs = None
    ray: workers.RayAddress = None


@dataclass(frozen=True)
class SweepConfig(RunConfig):
    """The settings of `train.sweep`."""

    TRAINER = "sweep"
    AGENTS = ("opponents", "search", "set")

    final_games: Annotated[int, between(0, 100_000)] = 0
    """After the search, the best agent plays evaluation seeds 1 to this. By default none is played."""
    trainer: Literal["ppo", "dqn", "imitate", "ga", "svm"] = "ppo"
    """Whose settings to search."""
    search: tuple[str, ...] = ()
    """NAME=LOW..HIGH, NAME=LOW..HIGH:log or NAME=A,B,C. By default a few settings that matter most."""
    set: tuple[str, ...] = ()
    """NAME=VALUE for the trainer's other settings, the same in all trials."""
    steps: Count | None = None
    """Short for --set steps=N."""
    reward: Schedule | None = None
    """Short for --set reward=NAME."""
    opponents: tuple[str, ...] = ()
    """In a game of several players: those of the trainer. Trials are scored by their share of all scores."""
    trials: Annotated[int, between(1, 10_000)] = 20
    """How many sets of values to try."""
    runs: Annotated[int, between(1, 100)] = 3
    """Training seeds for each trial, from --seed on."""
    together: Annotated[int, between(1, 1000)] = 4
    """How many trials are drawn at once, which is also the most that --jobs can train side by side."""
    prune: bool = True
    """Give up a trial whose runs so far are below the median of the finished trials' at that point."""
    validation_games: Annotated[int, between(1, 100_000)] = 500
    """Games that score each run. They differ from those by which a run chooses its best weights."""
    jobs: workers.Jobs = None
    ray: workers.RayAddress = None


@dataclass(frozen=True)
class RaceConfig:
    """The settings of `train.race`."""

    entrants: tuple[RaceEntrant, ...] = get_args(RaceEntrant)
    """Ours make their default runs, and SB3's have tuned settings. Each runs alone, on one thread."""
    env: str = "halite-solo"
    """The scenario, with any settings. All get the view of our trainers."""
    score: float = 7400
    """The mean validation score that ends an entrant's race."""
    seconds: Annotated[float, between(0, 1e6)] = 60
    """The CPU time of training after which an entrant is stopped."""
    seeds: tuple[Annotated[int, between(0, 2**32 - 1)], ...] = (0, 1, 2, 3, 4)
    """Training seeds. Each entrant runs once from each."""
    validation_games: Annotated[int, between(1, 100_000)] = 256
    """The number of games in each validation."""
    stock_steps: Count | None = None
    """The length of a Stable-Baselines3 run, over which its learning rate falls; by default as tuned."""
    json: Path | None = None
    """A new file for the results, with every validation."""
