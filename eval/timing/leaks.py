"""Look for leaks: watch the resident memory during long runs of ever new games."""

import gc
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass

import gymnasium
import numpy as np
import psutil

import agents
import envs
from envs.core.batch import Batch
from envs.core.errors import InputError
from envs.core.match import Match
from envs.core.scenario import Scenario
from envs.registry import gym_id
from eval.timing.interfaces import gym_keywords
from eval.timing.recorded import first_seeds

STEPS = {
    "batch": 10_000_000,
    "Match": 1_000_000,
    "make_vec": 2_000_000,
    "gym": 200_000,
    "parallel": 200_000,
    "train.ppo": 500_000,
}
"""The steps that are watched, by interface. A quarter as many come first, while buffers reach their size."""

_GAMES, _VALIDATIONS = 64, 10


@dataclass(frozen=True)
class Leak:
    """The memory that one interface gained in a long run."""

    scenario: str
    interface: str
    steps: int
    resident_bytes: int
    """The memory of the whole process before those steps."""
    gained_bytes: int
    """Its growth during those steps."""


def measure(scenario: Scenario, player: str) -> Iterator[Leak]:
    """Yield the result for each interface in `STEPS`."""
    runs = {
        "batch": _packed(Batch, scenario, player),
        "Match": _packed(Match, scenario, player),
        "make_vec": _vector(scenario),
        "gym": _single(scenario),
        "parallel": _parallel(scenario),
    }
    for interface, run in runs.items():
        _advance(run, STEPS[interface] // 4)
        before, steps = _resident(), _advance(run, STEPS[interface])
        yield Leak(scenario.spec, interface, steps, before, _resident() - before)
    yield _training(scenario)


def _advance(run: Iterator[int], steps: int) -> int:
    made = 0
    while made < steps:
        made += next(run)
    return made


def _resident() -> int:
    gc.collect()
    return psutil.Process().memory_info().rss


def _packed(kind: type[Batch], scenario: Scenario, player: str) -> Iterator[int]:
    """Step for ever, and yield the number of decisions in each call. The next three functions do the same."""
    agent, batch = agents.load(player, scenario), kind(scenario, _GAMES, threads=1)
    agent.start(_GAMES)
    rows = batch.reset(first_seeds(_GAMES))[0]
    while True:
        yield len(rows)
        rows = batch.step(agent.act(batch.sight, rows) if len(rows) else [])[0]


def _vector(scenario: Scenario) -> Iterator[int]:
    env = gymnasium.make_vec(gym_id(scenario.name), _GAMES, threads=1, **gym_keywords(scenario))
    env.reset(seed=int(first_seeds(1)[0]))
    for actions in _random_actions(scenario, _GAMES):
        env.step(actions)
        yield _GAMES


def _single(scenario: Scenario) -> Iterator[int]:
    env = gymnasium.make(gym_id(scenario.name), **gym_keywords(scenario))
    env.reset(seed=int(first_seeds(1)[0]))
    for action in _random_actions(scenario):
        if any(env.step(action)[2:4]):
            env.reset()
        yield 1


def _parallel(scenario: Scenario) -> Iterator[int]:
    env, draws = envs.parallel_env(scenario.spec), _random_actions(scenario)
    env.reset(int(first_seeds(1)[0]))
    while True:
        if not env.agents:
            env.reset()
        env.step(actions := dict(zip(env.deciding, draws, strict=False)))
        yield len(actions)


def _random_actions(scenario: Scenario, *shape: int) -> Iterator[np.ndarray]:
    rng = np.random.default_rng(0)
    while True:
        yield from rng.integers(len(scenario.game.actions), size=(1000, *shape))


def _training(scenario: Scenario) -> Leak:
    """Run `train.ppo` in its own process, and read its memory each time that it prints a validation."""
    first, last = 2, _VALIDATIONS - 2
    flags = {
        "env": scenario.spec,
        "steps": STEPS["train.ppo"] * _VALIDATIONS // (last - first),
        "games": _GAMES,
        "rollout": min(8192, STEPS["train.ppo"] // 20),
        "validations": _VALIDATIONS,
        "validation-games": 1,
        "checkpoint-seconds": 1,
        "final-games": 0,
    }
    command = [sys.executable, "-m", "train.ppo", *(f"--{name}={value}" for name, value in flags.items())]
    samples: list[tuple[int, int]] = []
    with tempfile.TemporaryDirectory() as folder:
        with psutil.Popen([*command, "--out", folder], stdout=subprocess.PIPE, text=True) as process:
            for line in process.stdout:
                if line.startswith("step") and len(samples) <= last:
                    step = int(line.split()[1].strip(":").replace(",", ""))
                    samples.append((step, process.memory_info().rss))
        if process.returncode or len(samples) <= last:
            raise InputError(f"train.ppo did not make {_VALIDATIONS} validations in {scenario.spec}")
    steps, gained = np.subtract(samples[last], samples[first]).tolist()
    return Leak(scenario.spec, "train.ppo", steps, samples[first][1], gained)
