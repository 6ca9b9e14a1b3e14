"""A run directory: its config, its TensorBoard log, its agents and its final evaluation."""

import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import numpy as np

import envs
from agents import store
from agents.store.atomic import write_json
from envs.core.agent import Agent
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match.opponents import DEFAULT
from envs.core.scenario import Scenario
from envs.core.settings import Overridden, build, parse_spec
from envs.core.settings.files import read_text
from eval.cli import config_file, folders
from eval.cli.console import plain_console
from eval.games import faults
from train import recipes
from train.config import OPTIONS, NetworkConfig, RunConfig

if TYPE_CHECKING:
    from train.runs.tensorboard import EventFile

CONFIG, EVALUATION = "config.json", "evaluation.json"
BASELINE = "rule"
CHOICES = {"best": "its best action", "sample": "sampled actions"}

C = TypeVar("C", bound=RunConfig)


def read_config(folder: Path, trainer: str, kind: type[C]) -> C:
    """Read back the config of a run of this trainer."""
    path = folder / CONFIG
    if not path.is_file():
        raise InputError(f"{folder} is no run directory: it has no {CONFIG}")
    text = read_text(path, "config", config_file.MAX_BYTES)
    config = build(kind, config_file.read_run(path, text, f"train.{trainer}") | {"out": folder})
    return replace(config, env=_as_played(config.env))


def _write_config(folder: Path, trainer: str, config: RunConfig) -> None:
    settings = {name: value for name, value in asdict(config).items() if name not in ("out", "jobs", "ray")}
    write_json(folder / CONFIG, config_file.RunFile(config_file.FORMAT, trainer, settings))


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


def resumed_config(trainer: str, given: C, folder: Path, named: Collection[str] = ()) -> C:
    """Return a run's own config with what `given` adjusts, once nothing else in `given` contradicts it.

    A setting counts as given if it is `named` or is no default. In a copy of the run's config they all do.
    """
    kind, values = type(given), vars(given)
    saved = read_config(folder, trainer, kind)
    is_copy = all(
        values[name] == vars(saved)[name] for name in values.keys() - {*kind.ADJUSTABLE, *kind.FREE}
    )
    changes = {
        name: values[name]
        for name in kind.ADJUSTABLE
        if name in named or values[name] != getattr(kind, name) or (is_copy and not named)
    }
    if (length := kind.LENGTH) in changes and changes[length] < (before := getattr(saved, length)):
        raise InputError(f"--{length} cannot change to less than the run's {before}: it is the whole length")
    saved = replace(saved, **changes)
    if isinstance(given, NetworkConfig) and isinstance(saved, NetworkConfig):
        given = replace(given, **_repeated(given, saved))
    given.check_unchanged(saved, named)
    return given.resuming(saved, folder)


def _repeated(given: NetworkConfig, saved: NetworkConfig) -> dict[str, Any]:
    """The run's own words for the settings that `given` repeats in other words."""
    played = envs.scenario(saved.env).settings
    same = {"env": saved.env} if recipes.weighted(given.env, saved.bonuses) == saved.env else {}
    implied = {"reward"} if saved.init else OPTIONS
    return same | {n: None for n in implied if getattr(saved, n) is None and getattr(given, n) == played[n]}


def opponent_names(names: Sequence[str], scenario: Scenario) -> str:
    return " ".join(names) or (DEFAULT if scenario.seats > 1 else "none")


def written(score: float) -> str:
    """A score with at least three figures, as in the closing table."""
    from eval.statistics import Estimate
    from eval.statistics.text import decimals

    return f"{score:z,.{decimals([Estimate(score, None, None)])}f}"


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
        self.resumed_at: int | None = None
        """TensorBoard drops what an earlier process logged from this step on. Set it before logging."""
        self._step = 0
        self._extending_command: str | None = None
        self._hold = ExitStack()

    @classmethod
    def create(cls, trainer: str, config: C, scenario: Scenario) -> "Run[C]":
        """Claim a folder and write the config. Check all input first, so that an error leaves nothing."""
        with folders.claim(config.out, f"{trainer}-{config.env.partition(':')[0].strip()}") as folder:
            _write_config(folder, trainer, config)
        return cls(trainer, config, scenario, folder)

    @classmethod
    def opened(cls, trainer: str, config: C, scenario: Scenario, folder: Path | None) -> "Run[C]":
        """The run in `folder`, or without one a new run."""
        return cls(trainer, config, scenario, folder) if folder else cls.create(trainer, config, scenario)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(folders.held(self.folder))
            if self.config.ADJUSTABLE and vars(self.config)["resume"]:
                self._adjust()
            self._hold = stack.pop_all()
        return self

    def _adjust(self) -> None:
        """Record what this resumption changes. A run that grows keeps its evaluation under another name."""
        config, earlier = self.config, ""
        saved = read_config(self.folder, self.trainer, type(config))
        with suppress(InputError):
            earlier = store.load(self.folder / store.LAST).command
        resuming = f" && python -m train.{self.trainer} --resume RUN"
        if (length := config.LENGTH) and (now := getattr(config, length)) != (was := getattr(saved, length)):
            earlier = earlier and f"{earlier}{resuming} --{length} {now}"
            with suppress(FileNotFoundError):
                (self.folder / EVALUATION).replace(self.folder / f"evaluation-{was}.json")
        self._extending_command = earlier if resuming in earlier else None
        if changes := {n: vars(config)[n] for n in config.ADJUSTABLE if vars(config)[n] != vars(saved)[n]}:
            _write_config(self.folder, self.trainer, replace(saved, **changes))

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._hold.close()
        if isinstance(error, KeyboardInterrupt | OSError | MemoryError):
            command = ["python", "-m", f"train.{self.trainer}", "--resume", str(self.folder)]
            self.console.print("Go on with:", shlex.join(command))

    @cached_property
    def command(self) -> str:
        """The command that makes this run again, and then any that extended it."""
        config = self.config
        if isinstance(config, NetworkConfig):
            flags = recipes.flags_of(config)
        else:
            flags = {
                name: value for name, value in vars(config).items() if value != vars(self.defaults)[name]
            }
        words = flag_words({name: flags[name] for name in flags if name not in ("out", *config.FREE)})
        return self._extending_command or shlex.join(["python", "-m", f"train.{self.trainer}", *words])

    @cached_property
    def _events(self) -> "EventFile":
        from train.runs.tensorboard import EventFile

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
        from eval import comparison
        from eval.comparison import tables

        agent = str(self.folder.absolute() if len(self.folder.parts) == 1 else self.folder)
        if self.config.final_games:
            has_clip = (self.folder / EVALUATION).exists()
            seeds = np.arange(1, self.config.final_games + 1)
            result = comparison.compare(
                envs.scenario(self.config.env), [f"this run={agent}", BASELINE], seeds, opponents=opponents
            )
            write_json(self.folder / EVALUATION, comparison.summary(result))
            faults.write(result.failures, self.folder)
            tables.show(result, self.console)
            if choice := store.load(self.folder).settings.get("choice"):
                self.console.print(f"\nThis run plays {CHOICES[choice]}, as validation chose.")
            if not has_clip:
                self._add_clip(agent, opponents)
        compare = ["python", "-m", "eval.compare", "--env", self.config.env, "--agents", agent, BASELINE]
        compare += ["--opponents", *opponents] if opponents else []
        self.console.print(f"\nThe run is in {self.folder}. Next:")
        self.console.print(" ", shlex.join(compare))
        watch = ["python", "-m", "eval.watch", "--env", self.config.env, "--agents", agent]
        self.console.print(" ", shlex.join([*watch, *opponents]))
        self.console.print(" ", shlex.join(["tensorboard", "--logdir", str(self.folder.parent)]))

    def _add_clip(self, agent: str, opponents: Sequence[str]) -> None:
        """It comes after every result, and whatever goes wrong with it, the run has succeeded."""
        try:
            from train.runs import video

            self._events.add(self._step, video.summary(envs.scenario(self.config.env), agent, opponents))
        except Exception as error:
            self.console.print(f"\nTensorBoard gets no clip of this run: {error!r}")
