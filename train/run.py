"""A run directory: its config, its TensorBoard log, its agents and its final evaluation."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import filelock
import numpy as np

import envs
from agents import store
from agents.files import write_json
from envs.core.agent import Agent
from envs.core.errors import InputError
from envs.core.files import read_text
from envs.core.kernel import Array
from envs.core.scenario import Scenario
from envs.core.settings import build, field_names
from eval import config_file, faults, folders
from eval.console import plain_console
from train.config import RunConfig

if TYPE_CHECKING:
    from torch.utils.tensorboard import SummaryWriter

CONFIG, EVALUATION = "config.json", "evaluation.json"
BASELINE = "rule"
_OF_THE_PROCESS = ("resume", "quiet", "jobs", "ray")
"""Flags that change no result, and may differ each time that a run is resumed."""

C = TypeVar("C", bound=RunConfig)


def read_config(folder: Path, trainer: str, kind: type[C]) -> C:
    """Read back the config of a run of this trainer."""
    path = folder / CONFIG
    if not path.is_file():
        raise InputError(f"{folder} is no run directory: it has no {CONFIG}")
    text = read_text(path, "config", config_file.MAX_BYTES)
    return build(kind, config_file.read_run(path, text, f"train.{trainer}") | {"out": folder})


def resumed_config(trainer: str, given: C, folder: Path, agents: tuple[str, ...]) -> C:
    """Return a run's own config, once no flag in `given` contradicts it.

    `agents` are the fields that name agents. A file alone never makes us import a module or run a
    command, so an agent that is one must be named again.
    """
    config, defaults = read_config(folder, trainer, type(given)), type(given)()
    check_unchanged(
        given, config, [n for n in field_names(config) if getattr(given, n) != getattr(defaults, n)]
    )
    for name in agents:
        saved, flag = getattr(config, name, None), name.replace("_", "-")
        if getattr(given, name, None) != saved:
            for agent in config_file.code_named([saved]):
                raise InputError(f"{folder} uses your own agent {agent}: name it again with --{flag}")
    own = {name: value for name, value in vars(given).items() if name in _OF_THE_PROCESS and name != "resume"}
    return replace(config, **own)


def check_unchanged(given: C, saved: C, names: Iterable[str]) -> None:
    for name in names:
        if name not in _OF_THE_PROCESS and getattr(given, name) != getattr(saved, name):
            flag, value = name.replace("_", "-"), getattr(saved, name)
            raise InputError(f"--{flag} cannot change when a run is resumed: it was {value}")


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
        self._lock = filelock.FileLock(folder / ".lock", blocking=False)

    @classmethod
    def create(cls, trainer: str, config: C, scenario: Scenario) -> "Run[C]":
        """Claim a folder and write the config. Check all input first, so that an error leaves nothing."""
        folder = folders.claim(config.out, f"{trainer}-{scenario.name}", CONFIG)
        settings = {
            name: value for name, value in asdict(config).items() if name not in ("out", "jobs", "ray")
        }
        write_json(folder / CONFIG, config_file.RunFile(config_file.FORMAT, trainer, settings))
        return cls(trainer, config, scenario, folder)

    @classmethod
    def opened(cls, trainer: str, config: C, scenario: Scenario, folder: Path | None) -> "Run[C]":
        """The run in `folder`, or without one a new run."""
        return cls(trainer, config, scenario, folder) if folder else cls.create(trainer, config, scenario)

    def __enter__(self) -> Self:
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise InputError(f"{self.folder} is in use by another process") from None
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if "writer" in vars(self):
            self.writer.close()
        self._lock.release()

    @property
    def command(self) -> str:
        """The command that makes this run again."""
        chosen = {
            name: value
            for name, value in vars(self.config).items()
            if value != getattr(self.defaults, name) and name not in ("out", *_OF_THE_PROCESS)
        }
        return shlex.join(["python", "-m", f"train.{self.trainer}", *flag_words(chosen)])

    @property
    def resume_command(self) -> str:
        return shlex.join(["python", "-m", f"train.{self.trainer}", "--resume", str(self.folder)])

    @contextmanager
    def resumable(self) -> Iterator[None]:
        """After Ctrl-C in the block, say how to go on."""
        try:
            yield
        except KeyboardInterrupt:
            self.console.print("Go on with:", self.resume_command)
            raise

    @cached_property
    def writer(self) -> "SummaryWriter":
        from torch.utils.tensorboard import SummaryWriter
        from torch.utils.tensorboard.summary import hparams

        writer = SummaryWriter(str(self.folder), purge_step=self.resumed_at, flush_secs=5)
        settings = {
            name: value if isinstance(value, int | float) else str(value)
            for name, value in asdict(self.config).items()
        }
        # `add_hparams` would open a second run in a subfolder, apart from the curves.
        for summary in hparams(settings, {"score/train": 0, "score/validation": 0}):
            writer._get_file_writer().add_summary(summary)
        return writer

    def log(self, step: int, scalars: Mapping[str, float]) -> None:
        self._step = step
        for tag, value in scalars.items():
            self.writer.add_scalar(tag, value, step)

    def log_faults(self, opponents: Iterable[Agent]) -> None:
        faults.write(faults.take(opponents), self.folder)

    def save_agent(self, name: str, kind: str, settings: dict[str, Any], arrays: dict[str, Array]) -> None:
        """Write `store.BEST`, which the run directory loads as, or `store.LAST`."""
        store.save(self.folder / name, store.Stored(kind, self.scenario.name, settings, self.command, arrays))

    def finish(self, opponents: Sequence[str] = ()) -> None:
        """Play the best agent beside the baseline on evaluation seeds, and say what to type next."""
        from eval import comparison, table
        from train import clip

        if "writer" in vars(self):
            self.writer.flush()
        agent = str(self.folder.absolute() if len(self.folder.parts) == 1 else self.folder)
        if self.config.final_games:
            if not (self.folder / EVALUATION).exists():  # a run that was finished before has its clip
                shown = clip.summary(envs.scenario(self.config.env), agent, opponents)
                self.writer._get_file_writer().add_summary(shown, self._step)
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
