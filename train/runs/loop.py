"""Runs a learner to its end: logs, validation, checkpoints, Ctrl-C and resuming."""

import math
import re
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from agents import store
from agents.networks import agent as network
from agents.networks.agent import NetworkAgent
from envs.core import seeds
from envs.core.agent import ExternalAgent
from envs.core.errors import InputError, naming
from envs.core.settings import validated
from eval.games import Outcomes, play
from train import recipes
from train.config import TRAINERS
from train.learners.base import C, Learner, rival_names
from train.runs import checkpoint
from train.runs.run import CHOICES, Run, resumed_config, written

LOGS = 200
"""How often a run logs its scalars."""


def fit(make_learner: Callable[[C], Learner[C]], config: C) -> Path:
    """Train as `config` says, or go on with `config.resume`, and return the run directory."""
    config, trainer = validated(config), TRAINERS[type(config)]
    if folder := config.resume:
        config = resumed_config(trainer, config, folder)
    else:
        recipes.check_used(config)
    learner = make_learner(config)
    scenario = learner.scenario
    run = Run.opened(trainer, config, scenario, folder)
    with run, _torch_settings(config.threads, convolutions=learner.network.planes is not None):
        run.console.print(learner.task())
        if (run.folder / checkpoint.CHECKPOINT).exists() or not _is_complete(run):
            Training(run, learner).go_on()
        run.finish(rival_names(config))
    return run.folder


class Training:
    def __init__(self, run: Run[C], learner: Learner[C]) -> None:
        self.run, self.learner, self.config = run, learner, learner.config
        self.checkpoint = run.folder / checkpoint.CHECKPOINT
        self.validations, self.best = 0, -np.inf
        self.samples = False
        """Whether sampling did better than the best action in the latest validation."""
        self.scalars: dict[str, float] = {}

    def go_on(self) -> None:
        run, learner, config = self.run, self.learner, self.config
        if self.checkpoint.exists():
            self.load()
        elif (run.folder / store.LAST).exists():
            self.load_weights()
        else:
            learner.start()
        self.validations = int(learner.progress * config.validations)
        run.resumed_at = learner.steps + 1
        run.console.print(
            f"Training in {run.folder}" + (f", from step {learner.steps:,}" if learner.steps else "")
        )
        saved_at = logged_at = time.monotonic()
        logged_steps = learner.steps
        guests = [
            agent for agent in (*learner.opponents, *learner.rivals) if isinstance(agent, ExternalAgent)
        ]
        columns = (
            BarColumn(),
            TextColumn("{task.percentage:3.0f}% {task.description}"),
            TimeRemainingColumn(),
        )
        with (
            Progress(*columns, console=run.console, transient=True) as bar,
            _deferred_interrupt() as interrupt,
            np.errstate(invalid="ignore", over="ignore"),  # divergence gets one line, and no warnings
        ):
            task = bar.add_task("", total=config.steps, completed=learner.steps)
            while learner.progress < 1:
                self.scalars |= learner.iterate()
                now = time.monotonic()
                if learner.steps * LOGS // config.steps > logged_steps * LOGS // config.steps:
                    self.scalars |= learner.scalars()
                    self.scalars["speed/steps_per_second"] = (learner.steps - logged_steps) / max(
                        now - logged_at, 1e-9
                    )
                    run.log(learner.steps, self.scalars)
                    self.check_finite()
                    bar.update(task, completed=learner.steps, description=self.status())
                    logged_at, logged_steps = now, learner.steps
                if learner.progress * config.validations >= self.validations + 1:
                    self.validate()
                run.log_faults(guests)
                if learner.progress < 1 and (
                    interrupt.is_set() or now - saved_at >= config.checkpoint_seconds
                ):
                    self.save()
                    saved_at = time.monotonic()
                    if interrupt.is_set():
                        run.console.print(f"Saved at step {learner.steps:,}.")
                        raise KeyboardInterrupt
            self.save_agent(store.LAST)
            self.checkpoint.unlink(missing_ok=True)
        if interrupt.is_set():
            raise KeyboardInterrupt

    def check_finite(self) -> None:
        """The learner watches its gradients, but those of a Huber loss stay finite when it does not."""
        for name, value in self.scalars.items():
            if not math.isfinite(value):
                raise InputError(f"training diverged at step {self.learner.steps:,}: {name} is {value}")

    def status(self) -> str:
        speed = f"{self.scalars.get('speed/steps_per_second', 0):,.0f} steps/s"
        score = self.scalars.get("score/train")
        return speed if score is None else f"training score {written(score)}, {speed}"

    def try_out(self, agent: NetworkAgent) -> tuple[float, Outcomes]:
        """Alone the measure is the score; against others it is the share of all scores."""
        learner, games = self.learner, seeds.validation_seeds(self.config.validation_games)
        outcomes = play(learner.scenario, agent, games, opponents=learner.rivals, threads=self.config.threads)
        return float((outcomes.shares if learner.rivals else outcomes.scores).mean()), outcomes

    def validate(self) -> None:
        """Try both ways to choose actions, since the best action alone can walk in circles."""
        learner, config = self.learner, self.config
        best, sampled = (self.try_out(learner.agent(samples)) for samples in (False, True))
        self.samples = sampled[0] > best[0]
        measure, outcomes = sampled if self.samples else best
        scalars = {
            "score/validation": outcomes.scores.mean(),
            "score/validation_best_action": best[1].scores.mean(),
            "score/validation_sampled": sampled[1].scores.mean(),
        }
        choice = CHOICES["sample" if self.samples else "best"]
        text = f"validation score {written(outcomes.scores.mean())} with {choice}"
        if learner.rivals:
            scalars |= {
                "score/validation_share": outcomes.shares.mean(),
                "score/validation_win_rate": outcomes.won.mean(),
            }
            text += f", {outcomes.shares.mean():.1%} of all scores, {outcomes.won.mean():.0%} won"
        for name, rate in learner.rates().items():
            scalars[name] = rate
            text += f", {re.sub('[/_]', ' ', name)} {rate:.1%}"
        self.run.log(learner.steps, scalars)
        self.run.console.print(f"step {learner.steps:>11,}: {text} ({self.status()})")
        if measure > self.best:
            self.best = measure
            self.save_agent(store.BEST)
        self.validations = int(learner.progress * config.validations)
        learner.validated(self.validations)

    def save_agent(self, name: str) -> None:
        self.run.save_agent(
            name, network.KIND, *self.learner.agent(self.samples).to_stored(self.learner.steps)
        )

    def save(self) -> None:
        validation = np.array([self.validations, self.best, self.samples])
        checkpoint.save(self.checkpoint, self.learner.state() | {"validation": validation})
        self.save_agent(store.LAST)
        if self.best == -np.inf:  # so that the run loads as an agent from its first checkpoint on
            self.save_agent(store.BEST)

    def load(self) -> None:
        try:
            saved = checkpoint.load(self.checkpoint)
        except InputError as error:
            raise InputError(f"{error}; delete it to go on from the last weights") from None
        try:
            self.learner.restore(saved)
            self.best, self.samples = float(saved["validation"][1]), bool(saved["validation"][2:].any())
        except (KeyError, ValueError, RuntimeError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"{self.checkpoint} does not fit the run's config: {cause}") from None

    def load_weights(self) -> None:
        """Go on without a checkpoint, as a finished run does. Later weights must beat its best ones."""
        folder, learner = self.run.folder, self.learner
        stored = store.load(folder / store.LAST)
        with naming(folder / store.LAST):
            last = NetworkAgent.from_stored(learner.scenario, stored)
            if last.network.design != learner.network.design:
                raise InputError("it does not fit the run's config")
        learner.start_from(last.network, stored.settings["steps"])
        self.samples = last.temperature is not None
        if (folder / store.BEST).exists():
            self.best = self.try_out(NetworkAgent.from_stored(learner.scenario, store.load(folder)))[0]


def _is_complete(run: Run[C]) -> bool:
    last = run.folder / store.LAST
    return last.exists() and store.load(last).settings.get("steps", 0) >= run.config.steps


@contextmanager
def _torch_settings(threads: int, convolutions: bool) -> Iterator[None]:
    """oneDNN speeds up convolutions, but its cost per call halves the speed of small dense layers."""
    before = torch.get_num_threads(), torch.backends.mkldnn.enabled
    torch.set_num_threads(threads)
    torch.backends.mkldnn.enabled = convolutions  # type: ignore[assignment]
    try:
        yield
    finally:
        torch.set_num_threads(before[0])
        torch.backends.mkldnn.enabled = before[1]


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
