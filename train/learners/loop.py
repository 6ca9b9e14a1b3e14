"""What happens around a trainer's iterations: when to log, validate and save, and how to stop and resume."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from torch import Tensor

from agents import store
from agents.networks.agent import KIND, NetworkAgent
from envs.core.agent import Agent, ExternalAgent
from envs.core.errors import InputError, naming
from eval.games import faults
from train.config import SELF, OnLog
from train.learners.collector import Collector, opponents_in
from train.learners.device import device_memory
from train.learners.group_workers import group_workers
from train.learners.learner import Learner, torch_settings
from train.learners.opponent_pool import OpponentPool
from train.learners.validation import Validation, play_validation
from train.runs import checkpoint
from train.runs.run import FollowedRun, format_score, open_run

LOGS = 200
"""How many times a run logs its metrics."""
FIRST_LINE_SECONDS, LINE_SECONDS = 2.0, 30.0
"""A run prints its progress this long after its start, and then at least this often."""
VERSIONS = "versions"
"""The folder in which a run of self-play keeps the network of each validation."""
_COMMON = ("network", "optimiser")
"""The parts of a checkpoint that are the same in all processes of a group."""

Callback: TypeAlias = Callable[["TrainingLoop"], object]


class TrainingLoop:
    """Keeps the books of a training run. The trainer's own loop drives it::

        with loop.running() as folder:
            while not loop.is_finished:
                rng = loop.start_iteration()
                ...
                loop.end_iteration(metrics)

    Args:
        learner: The network and its optimiser.
        collector: The training games. Without any, each iteration counts as one batch of steps.
        script: The trainer's `__file__`, which the run's commands name.
        checkpointed: By its key in the checkpoint, all else that the trainer needs in order to resume.
        validation_metrics: Returns fractions, by TensorBoard tag, to log and print with each validation.
        callback: Called with the loop after every iteration.
        on_log: Called with the metrics and the step, whenever the run logs any.
    """

    started_from_weights = False
    """Whether there was no checkpoint and only the network was restored, as in an extended run."""

    def __init__(
        self,
        learner: Learner,
        collector: Collector | None,
        script: str,
        checkpointed: checkpoint.Parts,
        validation_metrics: Callable[[], dict[str, float]] = dict,
        callback: Callback | None = None,
        on_log: OnLog | None = None,
    ) -> None:
        self.learner, self.collector, self.config = learner, collector, learner.config
        self._script, self._validation_metrics, self._callback = script, validation_metrics, callback
        self._on_log, self._group = on_log, learner.group
        self._others_steps = 0  # those of the group's other processes, as of the last iteration
        playing = [opponents_in(match) for match in collector.matches] if collector else []
        opponents = list(
            {id(agent): agent for agent in chain(*playing, *learner.validation_opponents)}.values()
        )
        self._external_agents: list[Any] = [agent for agent in opponents if isinstance(agent, ExternalAgent)]
        self._pools = [agent for agent in opponents if isinstance(agent, OpponentPool)]
        self._parts = {"network": learner.network, "optimiser": learner.optimiser, **checkpointed}
        if collector:
            self._parts["collector"] = collector
        self._pool_networks = [member.network for pool in self._pools for member in pool.members]
        self._parts |= {f"pool{index}": network for index, network in enumerate(self._pool_networks)}
        self._iterations, self._validations, self._best_score = 0, 0, -np.inf
        self._samples = False  # whether sampling beat the best action in the latest validation
        self._was_finished = False
        self._metrics: dict[str, float] = {}

    @property
    def steps(self) -> int:
        """The number of rows used so far, which `--steps` limits."""
        if self.collector:
            return self.collector.steps + self._others_steps
        return self._iterations * self.config.batch_size

    @property
    def progress(self) -> float:
        """The share of the run that is done, from 0 to 1."""
        return min(1.0, self.steps / self.config.steps)

    @property
    def is_finished(self) -> bool:
        return self._was_finished or self.progress == 1

    @contextmanager
    def running(self, teacher: Agent | None = None, source: str = "{reward}") -> Iterator[Path]:
        """Create or resume the run, and yield its folder. After the block, evaluate the best weights.

        Args:
            teacher: The agent that gives new games their head starts, in place of `rule`.
            source: What is learnt from, for the first line of output. `{reward}` stands for the reward.
        """
        config, learner, group = self.config, self.learner, self._group
        opened = open_run(config, learner.scenario, self._script, self._on_log)
        with (
            nullcontext(FollowedRun(config, learner.scenario)) if group.index else opened as self._run,
            device_memory(),
            torch_settings(config.threads, convolutions=learner.network.body is not None),
        ):
            folder = self._run.folder
            self._run.console.print(learner.describe_task(source))
            self._checkpoint, last = folder / checkpoint.CHECKPOINT, folder / store.LAST
            if config.resume and self._checkpoint.exists():
                self._load_checkpoint()
            elif (has_weights := bool(config.resume) and last.exists()) and _steps_of(last) >= config.steps:
                self._was_finished = True
            else:
                if has_weights:
                    self._load_weights(last)
                if self.collector:
                    self.collector.start(config.seed, teacher, group)
            self._agree()
            with nullcontext() if self._was_finished else self._training():
                yield folder
            with group_workers(group) as workers:
                self._run.finish(config.validation_opponents, workers)

    def start_iteration(self) -> np.random.Generator:
        """Return an RNG that depends only on the seed and the iteration, so that no checkpoint holds one."""
        seed = np.random.SeedSequence([self.config.seed, self._iterations, self._group.index])
        if self.learner.network.body is not None:  # a user's dropout draws from torch's global generators
            torch.default_generator.manual_seed(torch_seed := int(seed.generate_state(1)[0]))
            if self.learner.device.type == "cuda":
                torch.cuda.manual_seed_all(torch_seed)
        return np.random.default_rng(seed)

    def end_iteration(self, metrics: Mapping[str, Tensor | float]) -> None:
        """Take metrics, which are logged under `train/`. Then log, validate and save, where that is due."""
        config, optimiser = self.config, self.learner.optimiser
        if optimiser.has_diverged:
            raise InputError(f"training diverged at step {self.steps:,}: try a lower --learning-rate")
        self._iterations += 1
        is_interrupted, is_due = self._agree(
            self._interrupt.is_set(), time.monotonic() - self._saved_at >= config.checkpoint_seconds
        )
        if "loss" in metrics:
            metrics = {**metrics, "gradient_norm": optimiser.gradient_norm}
        for name, value in {**metrics, "learning_rate": optimiser.learning_rate}.items():
            self._metrics[f"train/{name}"] = value.item() if isinstance(value, Tensor) else value
        if self._callback and not self._group.index:
            self._callback(self)
        now = time.monotonic()
        if self.steps * LOGS // config.steps > self._logged_steps * LOGS // config.steps:
            self._log(now)
        if self.progress * config.validations >= self._validations + 1:
            self._validate()
        elif now >= self._next_line:
            self._print(self._status())
        self._run.add_faults(faults.take(self._external_agents))
        if (is_due or is_interrupted) and not self.is_finished:
            self._save_checkpoint()
            if is_interrupted:
                self._run.console.print(f"Saved at step {self.steps:,}.")
                raise KeyboardInterrupt

    def state(self) -> checkpoint.State:
        """Return all that a checkpoint holds."""
        return checkpoint.state_of(self._parts) | {
            "iterations": np.array([self._iterations]),
            "validation": np.array([self._validations, self._best_score, self._samples]),
        }

    def _agree(self, *flags: bool) -> list[bool]:
        """Learn how far the group's other processes are, and for each flag whether any process has it set."""
        own = self.collector.steps if self.collector else 0
        steps, *counts = self._group.gathered([own, *flags]).sum(0).tolist()
        self._others_steps = int(steps) - own
        return [count > 0 for count in counts]

    @contextmanager
    def _training(self) -> Iterator[None]:
        run = self._run
        self._validations = int(self.progress * self.config.validations)
        self._logged_steps, run.resumed_at = self.steps, self.steps + 1
        self._saved_at = self._logged_at = time.monotonic()
        self._next_line = self._saved_at + FIRST_LINE_SECONDS
        run.console.print(f"Training in {run.folder}" + f", from step {self.steps:,}" * (self.steps > 0))
        status = TextColumn("{task.percentage:3.0f}% {task.description}")
        self._bar = Progress(BarColumn(), status, TimeRemainingColumn(), console=run.console, transient=True)
        self._bar_task = self._bar.add_task("", total=self.config.steps, completed=self.steps)
        with (
            self._bar,
            _deferred_interrupt() as self._interrupt,
            np.errstate(invalid="ignore", over="ignore"),  # divergence gets one line, and no warnings
        ):
            yield
            self._save_agent(store.LAST)
            if not self._group.index:
                self._checkpoint.unlink(missing_ok=True)
        if self._interrupt.is_set():
            raise KeyboardInterrupt

    def _log(self, now: float) -> None:
        speed = self._speed(now)
        self._logged_at, self._logged_steps = now, self.steps
        self._metrics |= self.collector.metrics() if self.collector else {}
        self._metrics["speed/steps_per_second"] = speed
        self._run.log(self.steps, self._metrics)
        for name, value in self._metrics.items():
            if not math.isfinite(value):  # the gradient of an infinite Huber loss is still finite
                raise InputError(f"training diverged at step {self.steps:,}: {name} is {value}")
        self._bar.update(self._bar_task, completed=self.steps, description=self._status())

    def _print(self, text: str) -> None:
        self._run.console.print(f"step {self.steps:>11,}: {text}")
        self._next_line = time.monotonic() + LINE_SECONDS

    def _speed(self, now: float) -> float:
        return (self.steps - self._logged_steps) / max(now - self._logged_at, 1e-9)

    def _status(self) -> str:
        speed = f"{self._metrics.get('speed/steps_per_second') or self._speed(time.monotonic()):,.0f} steps/s"
        score = self._metrics.get("score/train")
        return speed if score is None else f"training score {format_score(score)}, {speed}"

    def _validate(self) -> None:
        validation = Validation(self.learner, self._validation_metrics())
        self._samples = validation.samples
        self._run.log(self.steps, validation.metrics)
        self._print(f"{validation.text} ({self._status()})")
        if validation.score > self._best_score:
            self._best_score = validation.score
            self._save_agent(store.BEST)
        self._validations = int(self.progress * self.config.validations)
        for pool in self._pools:
            pool.admit(self.learner.network, self._validations)
        if SELF in self.config.opponents:
            self._save_agent(f"{VERSIONS}/{self.steps:011}.safetensors")

    def _save_agent(self, name: str) -> None:
        self._run.save_agent(name, KIND, *self.learner.agent(self._samples).to_stored(self.steps))

    def _save_checkpoint(self) -> None:
        """Process 0 writes one file, so that it never holds two different moments."""
        own = {name: part for name, part in self._parts.items() if name not in _COMMON}
        states = self._group.collected(checkpoint.state_of(own) if self._group.index else self.state())
        if states:
            for index, other in enumerate(states[1:], 1):
                states[0] |= checkpoint.nested(f"process{index}", other)
            checkpoint.save(self._checkpoint, states[0])
        self._save_agent(store.LAST)
        if self._best_score == -np.inf:  # so that the run loads as an agent from its first checkpoint on
            self._save_agent(store.BEST)
        self._saved_at = time.monotonic()

    def _load_checkpoint(self) -> None:
        try:
            saved = checkpoint.load(self._checkpoint)
        except InputError as error:
            raise InputError(f"{error}; delete it to go on from the last weights") from None
        try:
            common = {name: array for name, array in saved.items() if name.split("/")[0] in _COMMON}
            own = checkpoint.part(f"process{self._group.index}", saved) if self._group.index else saved
            checkpoint.restore(self._parts, common | own)
            self._iterations, validation = int(saved["iterations"][0]), saved["validation"]
            self._best_score, self._samples = float(validation[1]), bool(validation[2:].any())
        except (KeyError, ValueError, RuntimeError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"{self._checkpoint} does not fit the run's config: {cause}") from None

    def _load_weights(self, path: Path) -> None:
        """Go on from a run's last weights alone. Later weights must beat its best ones."""
        learner, stored = self.learner, store.load(path)
        with naming(path):
            last = NetworkAgent.from_stored(learner.scenario, stored)
            if last.network.spec != learner.network.spec:
                raise InputError("it does not fit the run's config")
        for network in learner.network, *self._pool_networks:
            network.restore(last.network.state())
        steps = stored.settings["steps"]
        if self.collector:
            self._iterations = steps  # so that no iteration's RNG is used again
            self.collector.steps = self._group.share(steps)
        else:
            self._iterations = steps // self.config.batch_size
        self._samples, self.started_from_weights = last.temperature is not None, True
        if (path := path.with_name(store.BEST)).exists():
            best = NetworkAgent.from_stored(learner.scenario, store.load(path))
            self._best_score = play_validation(learner, best)[0].merit


def _steps_of(weights: Path) -> int:
    return store.load(weights).settings.get("steps", 0)


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into an event, so that training stops between two iterations."""
    asked = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, lambda *_: asked.set()) for number in numbers}
    try:
        yield asked
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
