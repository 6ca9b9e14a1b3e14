"""A run directory: its config, its TensorBoard log, its agents and its final evaluation."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import numpy as np

import envs
from agents import store
from agents.files import write_json
from envs.core.agent import Agent
from envs.core.errors import InputError
from envs.core.files import read_text
from envs.core.kernel import Array
from envs.core.scenario import Scenario
from envs.core.settings import Overridden, build, parse_spec
from eval import config_file, faults, folders
from eval.console import plain_console
from train.config import RunConfig

if TYPE_CHECKING:
    from train.events import EventFile

CONFIG, EVALUATION = "config.json", "evaluation.json"
BASELINE = "rule"

C = TypeVar("C", bound=RunConfig)


def read_config(folder: Path, trainer: str, kind: type[C]) -> C:
    """Read back the config of a run of this trainer."""
    path = folder / CONFIG
    if not path.is_file():
        raise InputError(f"{folder} is no run directory: it has no {CONFIG}")
    text = read_text(path, "config", config_file.MAX_BYTES)
    config = build(kind, config_file.read_run(path, text, f"train.{trainer}") | {"out": folder})
    return replace(config, env=_as_played(config.env))


def _as_played(spec: str) -> str:
    """A run of version 0.1 may name a setting that another replaced. It played without it."""
    name, settings = parse_spec(spec)
    try:
        if settings:
            envs.scenario(spec)
    except Overridden as error:
        del settings[error.setting]
        return _as_played(f"{name}:{','.join(map('='.join, settings.items()))}")
    return spec


def resumed_config(trainer: str, given: C, folder: Path) -> C:
    """Return a run's own config, once no flag in `given` contradicts it."""
    return given.resuming(read_config(folder, trainer, type(given)), folder)


def flag_words(settings: Mapping[str, Any]) -> list[str]:
    words = []
    for name, value in settings.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            words += [f"--{flag}", *map(str, value if isinstance(value, tuple) else [value])]
    return words


class Run(Generic[C]):
    """Holds a run directory for one process. Use it in a `with` block."""

    def __init__(self, trainer: str, config: C, scenario: Scenario, folder: Path) -> None:
        self.trainer, self.config, self.scenario, self.folder = trainer, config, scenario, folder
        self.console = plain_console(config.quiet)
        self.defaults = type(config)()
        """The config that the command gives with no flags but `--env` and `--preset`."""
        self.resumed_at: int | None = None
        """TensorBoard drops what an earlier process logged from this step on. Set it before logging."""
        self._step = 0
        self._hold = ExitStack()

    @classmethod
    def create(cls, trainer: str, config: C, scenario: Scenario) -> "Run[C]":
        """Claim a folder and write the config. Check all input first, so that an error leaves nothing."""
        settings = {
            name: value for name, value in asdict(config).items() if name not in ("out", "jobs", "ray")
        }
        with folders.claim(config.out, f"{trainer}-{config.env.partition(':')[0].strip()}") as folder:
            write_json(folder / CONFIG, config_file.RunFile(config_file.FORMAT, trainer, settings))
        return cls(trainer, config, scenario, folder)

    @classmethod
    def opened(cls, trainer: str, config: C, scenario: Scenario, folder: Path | None) -> "Run[C]":
        """The run in `folder`, or without one a new run."""
        return cls(trainer, config, scenario, folder) if folder else cls.create(trainer, config, scenario)

    def __enter__(self) -> Self:
        self._hold.enter_context(folders.held(self.folder))
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._hold.close()
        if isinstance(error, KeyboardInterrupt | OSError | MemoryError):
            command = ["python", "-m", f"train.{self.trainer}", "--resume", str(self.folder)]
            self.console.print("Go on with:", shlex.join(command))

    @property
    def command(self) -> str:
        """The command that makes this run again."""
        chosen = {
            name: value
            for name, value in vars(self.config).items()
            if value != getattr(self.defaults, name) and name not in ("out", *self.config.FREE)
        }
        return shlex.join(["python", "-m", f"train.{self.trainer}", *flag_words(chosen)])

    @cached_property
    def _events(self) -> "EventFile":
        from train.events import EventFile

        settings = {name: value for name, value in vars(self.config).items() if name not in self.config.FREE}
        return EventFile(self.folder, settings, self.resumed_at)

    def log(self, step: int, scalars: Mapping[str, float]) -> None:
        self._step = step
        self._events.add_scalars(step, scalars)

    def log_faults(self, opponents: Iterable[Agent]) -> None:
        faults.write(faults.take(opponents), self.folder)

    def save_agent(self, name: str, kind: str, settings: dict[str, Any], arrays: dict[str, Array]) -> None:
        """Write `store.BEST`, which the run directory loads as, or `store.LAST`."""
        store.save(self.folder / name, store.Stored(kind, self.scenario.name, settings, self.command, arrays))

    def finish(self, opponents: Sequence[str] = ()) -> None:
        """Play the best agent beside the baseline on evaluation seeds, and say what to type next."""
        from eval import comparison, table
        from train import clip

        agent = str(self.folder.absolute() if len(self.folder.parts) == 1 else self.folder)
        if self.config.final_games:
            if not (self.folder / EVALUATION).exists():  # a run that was finished before has its clip
                shown = clip.summary(envs.scenario(self.config.env), agent, opponents)
                self._events.add(self._step, shown)
            seeds = np.arange(1, self.config.final_games + 1)
            result = comparison.compare(
                envs.scenario(self.config.env), [f"this run={agent}", BASELINE], seeds, opponents=opponents
            )
            write_json(self.folder / EVALUATION, comparison.summary(result))
            faults.write(result.failures, self.folder)
            table.show(result, self.console)
        compare = ["python", "-m", "eval.compare", "--env", self.config.env, "--agents", agent, BASELINE]
        compare += ["--opponents", *opponents] if opponents else []
        self.console.print(f"\nThe run is in {self.folder}. Next:")
        self.console.print(" ", shlex.join(compare))
        watch = ["python", "-m", "eval.watch", "--env", self.config.env, "--agents", agent]
        self.console.print(" ", shlex.join([*watch, *opponents]))
        self.console.print(" ", shlex.join(["tensorboard", "--logdir", str(self.folder.parent)]))
