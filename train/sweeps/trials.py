"""The trials of a sweep: drawn, trained, scored and pruned.

Trials go in rounds, and a round trains one seed of all its trials before the next seed. Optuna is shown only
the rounds that are over. So neither the number of workers nor an interruption changes a result.
"""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median
from typing import Any, Literal

import msgspec
import numpy as np
import optuna
from optuna.trial import FrozenTrial, TrialState, create_trial

import envs
from agents import loading
from agents.networks import BODIES
from agents.store.atomic import write_json
from envs.core import seeds
from envs.core.errors import InputError, unknown
from envs.core.match.opponents import load_opponents
from envs.core.settings.files import read_stored
from eval.cli.folders import InUseError
from eval.games import faults, play
from eval.workers import Workers
from train import recipes
from train.config import NetworkConfig
from train.config.stored import has_first_defaults
from train.config.studies import SweepConfig
from train.studies import trainers
from train.sweeps.space import DEFAULTS, SearchSpace, Value

TRIALS, FORMAT = "trials.json", 1
FIRST_SEED = seeds.FIRST_VALIDATION_SEED + 100_000
"""The runs are scored on validation seeds that come after all those by which a run chooses its weights."""
RANDOM_TRIALS, UNPRUNED_TRIALS = 8, 4


class SweepTrial(msgspec.Struct):
    """One set of values and its results. The fields' names are the keys in `TRIALS`."""

    values: dict[str, Value]
    state: Literal["running", "complete", "pruned", "failed"] = "running"
    scores: list[float] = []
    """One for each training seed so far."""
    error: str | None = None

    @property
    def score(self) -> float:
        return fmean(self.scores)


class _File(msgspec.Struct):
    format: int
    trials: list[SweepTrial]


class Sweep:
    """Checks a config, and holds its trials."""

    def __init__(self, config: SweepConfig) -> None:
        self.config, self.scenario = config, envs.scenario(config.env)
        kind = trainers.CONFIGS[config.trainer]
        self.first_defaults = has_first_defaults(config)
        short = [f"{name}={value}" for name in ("steps", "reward") if (value := getattr(config, name))]
        search = config.search or DEFAULTS[config.trainer]
        self.space = SearchSpace(kind, search, [*config.set, *short], is_default=not config.search)
        self.validation_opponents = config.opponents
        for values in self.space.extremes():
            last = self.run_config(values, config.runs - 1)
            if isinstance(last, NetworkConfig):
                if not config.resume:
                    recipes.check_used(last, self.space.settings(values))
                self.scenario.replace(view=last.view or self.scenario.options.view)
                if last.network not in (networks := ["auto", *BODIES]):
                    raise unknown("network", last.network, networks)
                self.validation_opponents = last.validation_opponents
        load_opponents(self.validation_opponents or None, self.scenario)
        self.trials: list[SweepTrial] = []

    def run_config(self, values: dict[str, Value], run: int) -> Any:
        """Return the trainer's config for a trial's values and its run number `run`."""
        flags = self.flags(values) | {"seed": self.config.seed + run}
        return trainers.configure(self.config.trainer, first_defaults=self.first_defaults, **flags)

    def flags(self, values: dict[str, Value]) -> dict[str, Any]:
        """Return the settings that the sweep gives to the runs of a trial with these values."""
        opponents = {"opponents": self.config.opponents} if self.config.opponents else {}
        return {"env": self.config.env, **opponents, **self.space.settings(values)}

    def run_folder(self, folder: Path, number: int, run: int) -> Path:
        return folder / "runs" / f"trial-{number}-seed-{self.config.seed + run}"

    def run_trials(self, folder: Path, workers: Workers) -> Iterator[tuple[int, SweepTrial]]:
        """Run the trials that `folder` still lacks, and yield each one with its number as it ends."""
        config, path = self.config, folder / TRIALS
        self.trials = self._read(path) if path.exists() else []
        (folder / "runs").mkdir(exist_ok=True)
        for first in range(0, config.trials, config.together):
            numbers = range(first, min(first + config.together, config.trials))
            if len(self.trials) == first:
                self.trials += self._draw(numbers)
                write_json(path, _File(FORMAT, self.trials))
            for run in range(config.runs):
                due = [n for n in numbers if self.trials[n].state == "running"]
                due = [n for n in due if len(self.trials[n].scores) == run]
                calls = [self._call(folder, number, run) for number in due]
                for index, outcome in workers.as_completed(train_and_score, calls):
                    self._record(trial := self.trials[due[index]], outcome, first)
                    write_json(path, _File(FORMAT, self.trials))
                    if trial.state != "running":
                        yield due[index], trial
            has_tried = len(self.trials) == numbers.stop >= min(config.trials, RANDOM_TRIALS)
            if has_tried and all(trial.error for trial in self.trials):
                raise InputError(f"every trial failed, the first with: {self.trials[0].error}")

    def _call(self, folder: Path, number: int, run: int) -> tuple[Any, ...]:
        config = self.run_config(self.trials[number].values, run)
        folder = self.run_folder(folder, number, run)
        if self.first_defaults:
            trainers.begin_unchecked(config, folder)
        return config, folder, self.validation_opponents, self.config.validation_games

    def _draw(self, numbers: range) -> list[SweepTrial]:
        """Ask a new Optuna study, which is shown the trials so far and seeded by their number."""
        seed = int(np.random.SeedSequence([self.config.seed, numbers.start]).generate_state(1)[0])
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=RANDOM_TRIALS)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        study.add_trials(map(self._frozen, self.trials))
        return [SweepTrial(self.space.rounded(study.ask(self.space.distributions).params)) for _ in numbers]

    def _record(self, trial: SweepTrial, outcome: float | str, first: int) -> None:
        if isinstance(outcome, str):
            trial.state, trial.error = "failed", outcome
            return
        trial.scores.append(outcome)
        if len(trial.scores) == self.config.runs:
            trial.state = "complete"
        elif self.config.prune and _lags(trial, self.trials[:first]):
            trial.state = "pruned"

    def _frozen(self, trial: SweepTrial) -> FrozenTrial:
        """A failed trial passes as pruned, which the sampler keeps away from. It would ignore a failure."""
        return create_trial(
            state=TrialState.PRUNED if trial.state == "failed" else TrialState[trial.state.upper()],
            value=trial.score if trial.state == "complete" else None,
            params=trial.values,
            distributions=self.space.distributions,
            intermediate_values={run: fmean(trial.scores[: run + 1]) for run in range(len(trial.scores))},
        )

    def _read(self, path: Path) -> list[SweepTrial]:
        config, saved = self.config, read_stored(path, _File, "a sweep's trials", FORMAT)
        try:
            if (count := len(saved.trials)) != min(count + -count % config.together, config.trials):
                raise ValueError(f"{count} trials are no whole rounds of this sweep")
            for trial in saved.trials:
                self._frozen(trial)
        except ValueError as error:
            raise InputError(f"cannot go on with {path}: {error}") from None
        return saved.trials


def _lags(trial: SweepTrial, earlier: list[SweepTrial]) -> bool:
    """Optuna's `MedianPruner` would judge a trial's best mean so far, and so keep one for a lucky run."""
    means = [fmean(other.scores[: len(trial.scores)]) for other in earlier if other.state == "complete"]
    return len(means) >= UNPRUNED_TRIALS and trial.score < median(means)


def train_and_score(config: Any, folder: Path, opponent_names: tuple[str, ...], games: int) -> float | str:
    """Finish a run. Return its mean score or its percentage of all scores, or else why it failed."""
    scenario = envs.scenario(config.env)
    try:
        trainers.complete(config, folder)
        agent = loading.load(str(folder), scenario)
        opponents = load_opponents(opponent_names or None, scenario)
        outcomes = play(scenario, agent, FIRST_SEED + np.arange(games), opponents=opponents, threads=1)
    except InUseError:  # a worker of the command before this one, and no fault of the trial
        raise
    except InputError as error:
        return str(error)
    faults.write(faults.take(opponents), folder)
    return float((100 * outcomes.shares if opponents else outcomes.scores).mean())
