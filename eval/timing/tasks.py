"""How long a scenario's other work takes: bots, evaluation, drawing, replays, training and starting up."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import agents
from agents.loading import built_in
from envs.core.batch import Batch
from envs.core.errors import InputError
from envs.core.match import Match
from envs.core.scenario import Scenario
from envs.core.scene.painter import paint
from eval import viewer
from eval.games import play
from eval.timing.clock import median_seconds
from eval.timing.scripts import RIVALS, first_seeds, record

_BOT_GAMES, _EVALUATION_GAMES, _TRAINING_STEPS = 4, 16, 100_000


@dataclass(frozen=True)
class TaskTiming:
    scenario: str
    task: str
    seconds: float


def in_process(scenario: Scenario, repeats: int) -> Iterator[TaskTiming]:
    """CPU time."""
    spec, seeds = scenario.spec, first_seeds(_EVALUATION_GAMES)
    for name in built_in(scenario):
        yield TaskTiming(spec, f"{name}, one turn of one player", _turn_seconds(scenario, name))

    bot = agents.load("rule", scenario)
    seconds = median_seconds(lambda: play(scenario, bot, seeds, threads=1), repeats)
    yield TaskTiming(spec, "evaluating rule, one game", seconds / len(seeds) / scenario.seats)

    batch, actions = Batch(scenario, 1, observe=False), record(scenario, 1).actions
    batch.reset(seeds[:1])
    for step in actions[: len(actions) // 2]:
        batch.step(step)
    seconds = median_seconds(lambda: paint(scenario.game.scene(batch.state, 0)), repeats)
    yield TaskTiming(spec, "drawing a frame in mid-game", seconds)

    with tempfile.TemporaryDirectory() as folder:
        viewer.record(scenario, seed=int(seeds[0])).save(path := Path(folder, "game.cgr"))
        seconds = median_seconds(lambda: viewer.Replay.load(path), repeats)
    yield TaskTiming(spec, "loading and verifying a replay", seconds)


def in_new_processes(scenario: Scenario, repeats: int) -> Iterator[TaskTiming]:
    """Wall-clock time, from the start of Python."""
    spec = scenario.spec
    step = ["-c", "import sys, envs; b = envs.batch(sys.argv[1]); b.step(b.rows.mask.argmax(1))", spec]
    yield TaskTiming(spec, "the first step, compiled before", _process_seconds(step, repeats))
    with tempfile.TemporaryDirectory() as folder:
        yield TaskTiming(
            spec, "the first step, with compilation", _process_seconds(step, 1, NUMBA_CACHE_DIR=folder)
        )
        for trainer in "dqn", "ppo":
            flags = [
                "--env",
                spec,
                "--steps",
                str(_TRAINING_STEPS),
                "--validations",
                "1",
                "--validation-games",
                "1",
            ]
            command = [
                "-m",
                f"train.{trainer}",
                *flags,
                "--final-games",
                "0",
                "--out",
                str(Path(folder, trainer)),
            ]
            yield TaskTiming(
                spec, f"train.{trainer}, {_TRAINING_STEPS:,} steps", _process_seconds(command, 1)
            )
    yield TaskTiming(spec, "train.dqn --help", _process_seconds(["-m", "train.dqn", "--help"], repeats))


def _turn_seconds(scenario: Scenario, name: str) -> float:
    """The agent's own time in whole games, without that of its observations."""
    agent = agents.load(name, scenario)
    opponents = RIVALS if scenario.seats > 1 else None
    match = Match(
        scenario.seen_by(agent.options),
        _BOT_GAMES,
        opponents,
        threads=1,
        autoreset=False,
        observe=bool(agent.options),
    )
    for is_trial in True, False:  # the first decision may compile
        agent.start(match.games)
        rows, seconds, turns = match.reset(first_seeds(match.games))[0], 0.0, 0
        while match.live.any() and not (is_trial and turns):
            started = time.process_time()
            actions: Any = agent.act(match.sight, rows) if len(rows) else []
            seconds += time.process_time() - started
            turns += len(set(rows.game.tolist()))
            rows = match.step(actions)[0]
    return seconds / turns


def _process_seconds(arguments: list[str], repeats: int, **environment: str) -> float:
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        done = subprocess.run(
            [sys.executable, *arguments], env=os.environ | environment, capture_output=True, text=True
        )
        if done.returncode:
            raise InputError(f"python {' '.join(arguments)} failed: {done.stderr.strip().splitlines()[-1:]}")
        seconds.append(time.perf_counter() - started)
    return min(seconds)
