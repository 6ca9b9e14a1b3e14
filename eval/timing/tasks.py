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
from envs.core.painter import paint
from envs.core.scenario import Scenario
from eval import viewer
from eval.games import play
from eval.timing.clock import Work, median_seconds
from eval.timing.recorded import OPPONENTS, first_seeds, record

_BOT_GAMES, _EVALUATION_GAMES, _TRAINING_STEPS = 4, 16, 100_000
_BOARD_GAMES, _BOARD_STEPS = 64, 100
_TRAINING_FLAGS = f"--steps {_TRAINING_STEPS} --validations 1 --validation-games 1 --final-games 0".split()


@dataclass(frozen=True)
class TaskTiming:
    """The time that one task takes."""

    scenario: str
    task: str
    seconds: float


def in_process(scenario: Scenario, repeats: int) -> Iterator[TaskTiming]:
    """Yield the CPU times of each built-in agent, of an evaluation, of drawing, of a replay and of boards."""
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
    if scenario.game.boards is not None:
        yield from with_boards(scenario, repeats)


def with_boards(scenario: Scenario, repeats: int) -> Iterator[TaskTiming]:
    """Yield the CPU time of a batch's step in mid-game, alone and with each call that draws whole games."""
    batch, actions = Batch(scenario, _BOARD_GAMES, threads=1), record(scenario, _BOARD_GAMES).actions
    batch.reset(first_seeds(_BOARD_GAMES))
    for step in actions[: len(actions) // 2]:
        batch.step(step)
    middle, later = batch.snapshot(), actions[len(actions) // 2 :][:_BOARD_STEPS]

    def seconds(draw: Work) -> float:
        def prepare() -> None:
            batch.restore(middle)
            draw()

        def run() -> None:
            for step in later:
                batch.step(step)
                draw()

        return median_seconds(run, repeats, prepare) / len(later)

    task = f"a step of {_BOARD_GAMES} games in mid-game"
    yield TaskTiming(scenario.spec, f"{task}, alone", seconds(lambda: None))
    for draw in batch.states, batch.boards:
        yield TaskTiming(scenario.spec, f"{task}, with {draw.__name__}()", seconds(draw))


def in_new_processes(scenario: Scenario, repeats: int) -> Iterator[TaskTiming]:
    """Yield the wall-clock times of start-up and of short training runs, from the start of Python."""
    spec = scenario.spec
    step = ["-c", "import sys, envs; b = envs.batch(sys.argv[1]); b.step(b.rows.mask.argmax(1))", spec]
    yield TaskTiming(spec, "the first step, compiled before", _process_seconds(step, repeats))
    with tempfile.TemporaryDirectory() as folder:
        seconds = _process_seconds(step, 1, NUMBA_CACHE_DIR=folder)
        yield TaskTiming(spec, "the first step, with compilation", seconds)
        for trainer in "dqn", "ppo":
            flags = [*_TRAINING_FLAGS, "--env", spec, "--out", str(Path(folder, trainer))]
            seconds = _process_seconds(["-m", f"train.{trainer}", *flags], 1)
            yield TaskTiming(spec, f"train.{trainer}, {_TRAINING_STEPS:,} steps", seconds)
    yield TaskTiming(spec, "train.dqn --help", _process_seconds(["-m", "train.dqn", "--help"], repeats))


def _turn_seconds(scenario: Scenario, name: str) -> float:
    """Return an agent's time for one player's turn, over whole games and without its observations."""
    agent = agents.load(name, scenario)
    viewed, opponents = scenario.seen_by(agent.options), OPPONENTS if scenario.seats > 1 else None
    match = Match(viewed, _BOT_GAMES, opponents, threads=1, autoreset=False, observe=bool(agent.options))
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
    """Return the shortest wall-clock time of `python ARGUMENTS`."""
    command, seconds = [sys.executable, *arguments], []
    for _ in range(repeats):
        started = time.perf_counter()
        done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
        if done.returncode:
            raise InputError(f"python {' '.join(arguments)} failed: {done.stderr.strip().splitlines()[-1:]}")
        seconds.append(time.perf_counter() - started)
    return min(seconds)
