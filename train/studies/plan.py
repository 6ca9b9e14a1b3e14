"""The runs and games of an experiment in one scenario. Both are kept on disk, so none is made twice."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, get_args

import numpy as np
from rich.console import Console

import envs
from envs.core.errors import InputError, naming
from envs.core.settings.options import Schedule
from eval.comparison import Comparison, Entry, play_entrants
from eval.games import agent_specs
from eval.games.agent_specs import Entrant
from eval.games.journal import Journal
from eval.workers import Workers
from train.config import OPTIONS
from train.config.stored import has_first_defaults
from train.config.studies import PaperConfig, SuiteConfig
from train.runs import checkpoint
from train.studies import trainers

LEARNERS, SCHEDULES = ("dqn", "ppo"), get_args(Schedule)
JOURNAL = "games.journal"


class Plan:
    """Trains each of `LEARNERS` under each reward schedule, from `config.runs` seeds.

    Args:
        config: The experiment's settings.
        env: The scenario.
        settings: By the name of a trainer, any further flags of its runs.
        others: The names of trainers that make one more run each, with no preset.
    """

    def __init__(
        self,
        config: PaperConfig | SuiteConfig,
        env: str,
        settings: Mapping[str, Mapping[str, Any]],
        others: Sequence[str] = (),
    ) -> None:
        self.config, self.env, self.scenario = config, env, envs.scenario(env)
        for name in sorted(self.scenario.given & OPTIONS - {"frames"}):
            raise InputError(f"the experiment chooses its own {name}: leave it out of --env")

        def run_config(trainer: str, **own: Any) -> Any:
            flags = {"env": env, **own, **settings.get(trainer, {})}
            return trainers.configure(trainer, first_defaults=has_first_defaults(config), **flags)

        self.runs = {trainer: run_config(trainer, seed=config.seed) for trainer in others}
        """The config of each run, by the name of its folder."""
        self.groups: dict[str, list[str]] = {}
        """The names of the runs of each "LEARNER-SCHEDULE"."""
        schedules = [name for name in SCHEDULES if name in getattr(config, "rewards", SCHEDULES)]
        for learner, schedule, run in product(LEARNERS, schedules, range(config.runs)):
            group, seed = f"{learner}-{schedule}", config.seed + run
            self.runs[f"{group}-{seed}"] = run_config(learner, preset=schedule, seed=seed)
            self.groups.setdefault(group, []).append(f"{group}-{seed}")

    def train(self, folder: Path, console: Console, workers: Workers) -> dict[str, list[str]]:
        """Finish each run under `folder`/runs, and return the paths of each group's runs."""
        (runs := folder / "runs").mkdir(parents=True, exist_ok=True)
        console.print(f"Training {len(self.runs)} runs in {folder}")
        calls = [(config, runs / name) for name, config in self.runs.items()]
        if has_first_defaults(self.config):
            for call in calls:
                trainers.begin_unchecked(*call)
        for done, (index, _) in enumerate(workers.as_completed(_train, calls), 1):
            console.print(f"Trained {list(self.runs)[index]} ({done} of {len(calls)})")
        return {group: [str(runs / name) for name in names] for group, names in self.groups.items()}

    def compare(
        self, agents: Mapping[str, Sequence[str]], folder: Path, console: Console, workers: Workers
    ) -> Comparison:
        """Play each named group of agents on the evaluation seeds, unless `folder` already has the games."""
        scenario, seeds, entries = self.scenario, np.arange(1, self.config.final_games + 1), []
        journal = Journal(folder / JOURNAL)
        for name, members in agents.items():
            (entrant,) = agent_specs.load(scenario, [f"{name}={member}" for member in members])
            if older := _older_games(entrant, folder):
                entry = Entry(name, entrant.origins, older["scores"], older["ranks"], older["won"])
                map_measures = older.get("maps")
            else:  # the journal is told no paths, so that the folder may be moved
                unplaced = replace(entrant, origins=tuple(replace(of, agent=name) for of in entrant.origins))
                result = play_entrants(scenario, [unplaced], seeds, workers=workers, journal=journal)
                entry, map_measures = replace(result.entries[0], origins=entrant.origins), result.map_measures
            entries.append(entry)
            console.print(f"Played {name} on {len(seeds):,} seeds")
        opponents = agent_specs.opponents(scenario).origins
        return Comparison(scenario, seeds, tuple(entries), map_measures, opponents)


def _train(config: Any, folder: Path) -> None:
    with naming(f"the run {folder.name} of {config.env}"):
        trainers.complete(config, folder)


def _older_games(entrant: Entrant, folder: Path) -> checkpoint.State:
    """Version 0.2 kept each entrant's games in a file of its own, named by its weights and settings."""
    identity = repr([(origin.settings, origin.sha256) for origin in entrant.origins])
    path = folder / "games" / f"{entrant.name}-{zlib.crc32(identity.encode()):08x}.safetensors"
    return checkpoint.load(path) if path.exists() else {}
