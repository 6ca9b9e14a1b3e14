"""A run's folder: its config, its logs, its agents and its final evaluation."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

import envs
from agents import store
from agents.store.atomic import write_json
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match.opponents import DEFAULT
from envs.core.scenario import Scenario
from envs.core.wire import Failure
from eval import comparison
from eval.cli import folders
from eval.cli.console import plain_console
from eval.comparison import tables
from eval.games import faults
from eval.statistics import Estimate
from eval.statistics.text import decimals
from eval.workers import IN_PROCESS, Workers
from train import recipes
from train.config import BASELINE, OPTIONS, OnLog, RunConfig
from train.config.stored import read_config, read_file, write_config
from train.runs.cli import program_words, users_copy
from train.runs.progress import ProgressFile
from train.runs.tensorboard import EventFile

EVALUATION = "evaluation.json"

C = TypeVar("C", bound=RunConfig)


class Run(Generic[C]):
    """A run's folder while one process holds it. `open_run` makes one."""

    resumed_at: int | None = None
    """What an earlier process logged from this step on is dropped. Set it before logging."""

    def __init__(
        self, config: C, scenario: Scenario, folder: Path, command: str, on_log: OnLog | None = None
    ) -> None:
        self.config, self.scenario, self.folder = config, scenario, folder
        self.command = command
        """The command that makes this run again, followed by any that extended it."""
        self.console = plain_console(config.quiet)
        self._step, self._on_log = 0, on_log

    @cached_property
    def _events(self) -> EventFile:
        settings = {name: value for name, value in vars(self.config).items() if name not in self.config.FREE}
        implied = {name for name in OPTIONS & settings.keys() if settings[name] is None}
        settings |= {name: self.scenario.settings[name] for name in implied}
        return EventFile(self.folder, {"trainer": self.config.TRAINER, **settings}, self.resumed_at)

    @cached_property
    def _progress(self) -> ProgressFile:
        return ProgressFile(self.folder, self.resumed_at)

    def log(self, step: int, metrics: Mapping[str, float]) -> None:
        """Give numbers, by their tags, to TensorBoard, progress.csv and `on_log`."""
        self._step = step
        self._events.add_metrics(step, metrics)
        self._progress.add(step, metrics)
        if self._on_log:
            self._on_log({tag: float(value) for tag, value in metrics.items()}, int(step))

    def save_agent(self, name: str, kind: str, settings: dict[str, Any], arrays: dict[str, Array]) -> None:
        """Write the weights file `store.BEST`, which the folder loads as, or `store.LAST`."""
        (path := self.folder / name).parent.mkdir(exist_ok=True)
        store.save(path, store.Stored(kind, self.scenario.name, settings, self.command, arrays))

    def add_faults(self, failures: Sequence[Failure]) -> None:
        """Add the faults of contest bots to the run's log of them."""
        faults.write(failures, self.folder)

    def finish(self, opponents: Sequence[str] = (), workers: Workers = IN_PROCESS) -> None:
        """Play the best agent and the baseline on evaluation seeds, and say what to type next."""
        env = self.config.env
        agent = str(self.folder.absolute() if len(self.folder.parts) == 1 else self.folder)
        if self.config.final_games:
            has_clip = (self.folder / EVALUATION).exists()
            seeds = np.arange(1, self.config.final_games + 1)
            names = [f"this run={agent}", BASELINE]
            result = comparison.compare(
                envs.scenario(env), names, seeds, opponents=opponents, workers=workers
            )
            write_json(self.folder / EVALUATION, comparison.summary(result))
            self.add_faults(result.failures)
            tables.show(result, self.console)
            if not has_clip:
                self._add_clip(agent, opponents)
        against = ["--opponents", *opponents] if opponents else []
        self.console.print(f"\nThe run is in {self.folder}. Next:")
        for words in (
            ["python", "-m", "eval.compare", "--env", env, "--agents", agent, BASELINE, *against],
            ["python", "-m", "eval.watch", "--env", env, "--agents", agent, *opponents],
            ["tensorboard", "--logdir", str(self.folder.parent)],
        ):
            self.console.print(" ", shlex.join(words))

    def _add_clip(self, agent: str, opponents: Sequence[str]) -> None:
        """The results are already written, so a failure here must not fail the run."""
        try:
            from train.runs import video

            self._events.add(self._step, video.summary(envs.scenario(self.config.env), agent, opponents))
        except Exception as error:
            self.console.print(f"\nTensorBoard gets no clip of this run: {error!r}")


class FollowedRun(Run[C]):
    """A run that another process of the group holds. This one may read its folder, and writes nothing."""

    def __init__(self, config: C, scenario: Scenario) -> None:
        super().__init__(config, scenario, config.resume or config.out or Path(), "")
        self.console.quiet = True

    def _ignore(self, *_: Any, **__: Any) -> None:
        pass

    log = save_agent = add_faults = finish = _ignore


@contextmanager
def open_run(
    config: C, scenario: Scenario, script: str | None = None, on_log: OnLog | None = None
) -> Iterator[Run[C]]:
    """Hold the folder of `config.resume`, or a new one. Check all input first, so that errors leave nothing.

    Args:
        config: What `train.recipes.checked` returns.
        scenario: The scenario that the run's agents play.
        script: The trainer's `__file__`. If it is a user's copy, the run's commands name that file, and only
            a file of that name can resume the run.
        on_log: Called with all that the run logs.
    """
    copy = users_copy(type(config), script)
    program = program_words(type(config), copy)
    flags = {
        name: value for name, value in recipes.flags_of(config).items() if name not in ("out", *config.FREE)
    }
    command, copy_name = shlex.join(program + flag_words(flags)), copy.name if copy else None
    if config.resume:
        folders.check_run_name(config.resume)
        if (maker := read_file(config.resume).script) != copy_name:
            maker = maker or f"train.{config.TRAINER}"
            raise InputError(f"{config.resume} was trained by {maker}, which alone can go on with it")
    label = f"{config.TRAINER}-{config.env.partition(':')[0].strip()}"
    with folders.held(config.resume) if config.resume else folders.claim(config.out, label) as folder:
        if not config.resume:
            write_config(folder, config, copy_name)
        elif config.ADJUSTABLE:
            command = _adjust(folder, config, copy_name, program) or command
        run = Run(config, scenario, folder, command, on_log)
        try:
            yield run
        except (KeyboardInterrupt, OSError, MemoryError):
            run.console.print("Go on with:", shlex.join([*program, "--resume", str(folder)]))
            raise


def opponent_names(names: Sequence[str], scenario: Scenario) -> str:
    return " ".join(names) or (DEFAULT if scenario.seats > 1 else "none")


def format_score(score: float) -> str:
    """Show at least three significant digits, as the final table does."""
    return f"{score:z,.{decimals([Estimate(score, None, None)])}f}"


def flag_words(settings: Mapping[str, Any]) -> list[str]:
    """Return the command-line words that give these settings."""
    words = []
    for name, value in settings.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            words += [f"--{flag}", *map(str, value if isinstance(value, tuple) else [value])]
    return words


def _adjust(folder: Path, config: RunConfig, script: str | None, program: list[str]) -> str | None:
    """Store the settings that a resumption changes. Return the run's commands if it was ever extended.

    A run that grows keeps its earlier evaluation under another name.
    """
    saved, commands = read_config(folder, type(config)), ""
    with suppress(InputError):
        commands = store.load(folder / store.LAST).command
    if (length := config.LENGTH) and (now := getattr(config, length)) != (was := getattr(saved, length)):
        commands = commands and f"{commands} && {shlex.join(program)} --resume RUN --{length} {now}"
        with suppress(FileNotFoundError):
            (folder / EVALUATION).replace(folder / f"evaluation-{was}.json")
    if (adjusted := replace(saved, **{name: getattr(config, name) for name in config.ADJUSTABLE})) != saved:
        write_config(folder, adjusted, script)
    return commands if " --resume RUN " in commands else None
