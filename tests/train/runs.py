"""Tiny training runs, and ways to break them off."""

import csv
import importlib
import runpy
import signal
import sys
from contextlib import contextmanager
from dataclasses import replace
from unittest import mock

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from agents import store
from tests.envs import toy
from train import dqn, imitate, ppo
from train.config import DQNConfig, ImitateConfig, PPOConfig
from train.learners.loop import TrainingLoop
from train.recipes import configure

AGENTS = {"rule": "agents.random:RandomAgent"}
GRAZING = replace(toy.GAME, actions=("eat",), score_unit=25.0, agents="tests.train.runs:AGENTS")
"""Its one action pays a learner 1 a step, on average."""

SOLO, FLEETS = "halite-solo:turns=30", "halite:turns=20"
TRAINERS = {"dqn": (dqn, DQNConfig), "ppo": (ppo, PPOConfig), "imitate": (imitate, ImitateConfig)}

_TINY = {"env": SOLO, "steps": 1280, "batch_size": 64, "validations": 4, "validation_games": 4}
_OWN = {"dqn": {"learning_starts": 100, "buffer_size": 1000, "target_every": 3}}


class Crash(BaseException):
    """Ends a run with nothing saved."""


def config(trainer, **settings):
    tiny = _TINY | {"final_games": 0, "quiet": True, "checkpoint_seconds": 1e6}
    if "replays" not in settings:
        tiny |= {"games": 16} | _OWN.get(trainer, {"rollout": 64})
    if "init" not in settings:
        tiny["hidden"] = (16,)
    return configure(TRAINERS[trainer][1], **tiny | settings)


def train(trainer, out, **settings):
    return TRAINERS[trainer][0].train(config(trainer, out=out, **settings))


def resume(trainer, folder, **settings):
    module, kind = TRAINERS[trainer]
    return module.train(kind(resume=folder, quiet=True, **settings))


@contextmanager
def stopped(at, how=KeyboardInterrupt):
    """Press Ctrl-C, or crash, in the first iteration that gets a run this far, from 0 to 1."""
    end_iteration = TrainingLoop.end_iteration

    def stopping(loop, metrics):
        if loop.progress >= at:
            if how is Crash:
                raise Crash
            signal.raise_signal(signal.SIGINT)
        end_iteration(loop, metrics)

    with mock.patch.object(TrainingLoop, "end_iteration", stopping), pytest.raises(how):
        yield


def files(folder):
    return [(folder / name).read_bytes() for name in (store.BEST, store.LAST)]


def weights(folder):
    return {name: array.tobytes() for name, array in store.load(folder / store.LAST).arrays.items()}


def events(folder):
    return EventAccumulator(str(folder)).Reload()


def curve(folder, tag):
    return [(event.step, event.value) for event in events(folder).Scalars(tag)]


def progress(folder):
    """The rows of progress.csv, without their empty cells."""
    with (folder / "progress.csv").open(newline="") as file:
        return [{tag: float(cell) for tag, cell in row.items() if cell} for row in csv.DictReader(file)]


def scores(folder):
    return [
        (row["step"], tag, row[tag]) for row in progress(folder) for tag in row if tag.startswith("score/")
    ]


def command(trainer, *flags):
    """Run a command in this process, and return its exit status."""
    name = f"train.{trainer}"
    with mock.patch.object(sys, "argv", [name, *map(str, flags)]):
        try:
            runpy.run_path(importlib.import_module(name).__file__, run_name="__main__")
        except SystemExit as stop:
            return stop.code
    return 0
