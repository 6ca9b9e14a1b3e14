"""What experiments of many runs share. Runs and games are kept on disk, so that none is made twice."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, get_args

import numpy as np
from rich.console import Console

from envs.core.errors import InputError, naming
from envs.core.scenario import Scenario
from envs.core.settings.options import Schedule
from eval import comparison
from eval.comparison import Comparison, Entry
from eval.games import agent_specs
from eval.workers import Workers
from train.config import OPTIONS
from train.runs import checkpoint
from train.studies import trainers

LEARNERS, SCHEDULES = ("dqn", "ppo"), get_args(Schedule)

Jobs: TypeAlias = dict[str, tuple[str, Any]]
"""By a run's name: its trainer and config."""


def group_name(learner: str, schedule: str) -> str:
    return f"{learner}-{schedule}"


def check_no_options(scenario: Scenario) -> None:
    for name in sorted(scenario.given & OPTIONS - {"frames"}):
        raise InputError(f"the experiment chooses its own {name}: leave it out of --env")


def train_all(jobs: Jobs, folder: Path, console: Console, workers: Workers) -> dict[str, Path]:
    """Make or finish each run under `folder`, and return their directories."""
    (folder / "runs").mkdir(parents=True, exist_ok=True)
    runs = {name: folder / "runs" / name for name in jobs}
    console.print(f"Training {len(runs)} runs in {folder}")
    calls = [(*job, runs[name]) for name, job in jobs.items()]
    for number, (place, _) in enumerate(workers.as_completed(_train, calls), 1):
        console.print(f"Trained {list(runs)[place]} ({number} of {len(runs)})")
    return runs


def _train(trainer: str, config: Any, folder: Path) -> None:
    """A run that stops the experiment, as by diverging, is named."""
    with naming(f"the run {folder.name} of {config.env}"):
        trainers.complete(trainer, config, folder)


def compare(
    scenario: Scenario,
    agents: Mapping[str, Sequence[str]],
    games: int,
    folder: Path,
    console: Console,
    workers: Workers,
) -> Comparison:
    """Play each named agent or group on seeds 1 to `games`, unless `folder` has those games already."""
    kept = folder / "games"
    kept.mkdir(exist_ok=True)
    calls = [(scenario, name, members, games, kept, workers.threads()) for name, members in agents.items()]
    parts = {}
    for place, parts[place] in workers.as_completed(_play, calls):
        console.print(f"Played {list(agents)[place]} on {games:,} seeds")
    return replace(parts[0], entries=tuple(parts[place].entries[0] for place in sorted(parts)))


def _play(
    scenario: Scenario, name: str, members: Sequence[str], games: int, kept: Path, threads: int | None
) -> Comparison:
    """Kept games count only for these very weights and settings."""
    (entrant,) = agent_specs.load(scenario, [f"{name}={member}" for member in members])
    seeds, opponents = np.arange(1, games + 1), agent_specs.opponents(scenario)
    identity = repr([(origin.settings, origin.sha256) for origin in entrant.origins])
    path = kept / f"{name}-{zlib.crc32(identity.encode()):08x}.safetensors"
    if not path.exists():
        result = comparison.play_entrants(scenario, [entrant], seeds, opponents=opponents, threads=threads)
        (entry,) = result.entries
        played = {"scores": entry.scores, "ranks": entry.ranks, "won": entry.won}
        checkpoint.save(path, played | ({} if result.map_measures is None else {"maps": result.map_measures}))
    saved = checkpoint.load(path)
    entry = Entry(name, entrant.origins, saved["scores"], saved["ranks"], saved["won"])
    return Comparison(scenario, seeds, (entry,), saved.get("maps"), opponents.origins)
