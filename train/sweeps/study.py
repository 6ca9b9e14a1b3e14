"""The trials of a sweep: drawn, trained, scored and pruned.

Trials go in rounds, and a round trains one seed of all its trials before the next seed. Optuna is shown only
the rounds that are over. So neither the number of workers nor an interruption changes a result.
"""

from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median
from typing import TYPE_CHECKING, Any, Literal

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
from train.learners.base import rival_names
from train.studies import trainers
from train.sweeps.space import DEFAULTS, Space, Value

if TYPE_CHECKING:
    from train.sweep import SweepConfig

TRIALS, FORMAT = "trials.json", 1
FIRST_SEED = seeds.FIRST_VALIDATION_SEED + 100_000
"""The validation seeds that score the runs come after all that a run may have chosen its weights by."""
RANDOM_TRIALS, UNPRUNED_TRIALS = 8, 4


class Trial(msgspec.Struct):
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
    trials: list[Trial]


class Study:
    """Checks a config, and holds its trials."""

    def __init__(self, config: "SweepConfig") -> None:
        self.config, self.scenario = config, envs.scenario(config.env)
        kind = trainers.TRAINERS[config.trainer][0]
        short = [f"{name}={value}" for name in ("steps", "reward") if (value := getattr(config, name))]
        search = config.search or DEFAULTS[config.trainer]
        self.space = Space(kind, search, [*config.set, *short], is_default=not config.search)
        for values in self.space.extremes():
            last = self.run_config(values, config.runs - 1)
            if isinstance(last, NetworkConfig):
                recipes.check_used(last, self.space.settings(values))
                self.scenario.replace(view=last.view or self.scenario.options.view)
                if last.network not in (networks := ["auto", *BODIES]):
                    raise unknown("network", last.network, networks)
        self.rivals = rival_names(last) if isinstance(last, NetworkConfig) else config.opponents
        load_opponents(self.rivals or None, self.scenario)
        self.trials: list[Trial] = []

    def run_config(self, values: dict[str, Value], run: int) -> Any:
        config = self.config
        common = {"env": config.env, "seed": config.seed + run}
        opponents = {"opponents": config.opponents} if config.opponents else {}
        return trainers.configure(config.trainer, **self.space.settings(values), **common, **opponents)

    def run_folder(self, folder: Path, number: int, run: int) -> Path:
        return folder / "runs" / f"trial-{number}-seed-{self.config.seed + run}"

    def carry_out(self, folder: Path, workers: Workers, ended: Callable[[int, Trial], None]) -> None:
        """Go on from what `folder` holds. `ended` is told of each trial as it ends."""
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
                for place, outcome in workers.as_completed(_train_and_score, calls):
                    self._settle(trial := self.trials[due[place]], outcome, first)
                    write_json(path, _File(FORMAT, self.trials))
                    if trial.state != "running":
                        ended(due[place], trial)
            has_tried = len(self.trials) == numbers.stop >= min(config.trials, RANDOM_TRIALS)
            if has_tried and all(trial.error for trial in self.trials):
                raise InputError(f"every trial failed, the first with: {self.trials[0].error}")

    def _call(self, folder: Path, number: int, run: int) -> tuple[Any, ...]:
        config, place = self.run_config(self.trials[number].values, run), self.run_folder(folder, number, run)
        return self.config.trainer, config, place, self.rivals, self.config.validation_games

    def _draw(self, numbers: range) -> list[Trial]:
        study = self._history(numbers.start)
        return [Trial(self.space.rounded(study.ask(self.space.distributions).params)) for _ in numbers]

    def _settle(self, trial: Trial, outcome: float | str, first: int) -> None:
        if isinstance(outcome, str):
            trial.state, trial.error = "failed", outcome
            return
        trial.scores.append(outcome)
        if len(trial.scores) == self.config.runs:
            trial.state = "complete"
        elif self.config.prune and _lags(trial, self.trials[:first]):
            trial.state = "pruned"

    def _history(self, trials: int) -> optuna.Study:
        """The first trials as an Optuna study, whose random stream depends on their number."""
        seed = int(np.random.SeedSequence([self.config.seed, trials]).generate_state(1)[0])
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        study = optuna.create_study(
            direction="maximize",
            sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=RANDOM_TRIALS),
        )
        study.add_trials(map(self._frozen, self.trials[:trials]))
        return study

    def _frozen(self, trial: Trial) -> FrozenTrial:
        """A failed trial passes as pruned, which the sampler keeps away from. It would ignore a failure."""
        return create_trial(
            state=TrialState.PRUNED if trial.state == "failed" else TrialState[trial.state.upper()],
            value=trial.score if trial.state == "complete" else None,
            params=trial.values,
            distributions=self.space.distributions,
            intermediate_values={run: fmean(trial.scores[: run + 1]) for run in range(len(trial.scores))},
        )

    def _read(self, path: Path) -> list[Trial]:
        config, saved = self.config, read_stored(path, _File, "a sweep's trials", FORMAT)
        try:
            if (count := len(saved.trials)) != min(count + -count % config.together, config.trials):
                raise ValueError(f"{count} trials are no whole rounds of this sweep")
            for trial in saved.trials:
                self._frozen(trial)
        except ValueError as error:
            raise InputError(f"cannot go on with {path}: {error}") from None
        return saved.trials


def _lags(trial: Trial, earlier: list[Trial]) -> bool:
    """Optuna's `MedianPruner` would judge a trial's best mean so far, and so keep one for a lucky run."""
    means = [fmean(other.scores[: len(trial.scores)]) for other in earlier if other.state == "complete"]
    return len(means) >= UNPRUNED_TRIALS and trial.score < median(means)


def _train_and_score(
    trainer: str, config: Any, folder: Path, rivals: tuple[str, ...], games: int
) -> float | str:
    """The mean score, or against others the percentage of all scores; or why the run failed."""
    scenario = envs.scenario(config.env)
    try:
        trainers.complete(trainer, config, folder)
        agent, opponents = loading.load(str(folder), scenario), load_opponents(rivals or None, scenario)
        outcomes = play(scenario, agent, FIRST_SEED + np.arange(games), opponents=opponents, threads=1)
    except InUseError:  # a worker of the command before this one, and no fault of the trial
        raise
    except InputError as error:
        return str(error)
    faults.write(faults.take(opponents), folder)
    return float((100 * outcomes.shares if opponents else outcomes.scores).mean())
