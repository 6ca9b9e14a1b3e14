"""Check that time and memory grow no faster than the work, at ten times the games, turns or seeds."""

import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np

from envs.core.scenario import Scenario
from envs.core.seeds import FIRST_VALIDATION_SEED
from eval import comparison, league, league_file, report, standings, trial, viewer
from eval.standings import leaderboard
from eval.timing import interfaces
from eval.timing.clock import peak_bytes
from eval.timing.recorded import ActionLog, first_seeds, record
from eval.timing.stepping import usual_games
from eval.viewer.playback import Playback

FACTOR = 10
SEEDS, TEST_SEEDS = 500, 2000

_FEW_GAMES = 8

Job: TypeAlias = Callable[[], int]
"""Does some work, and returns how much: steps or games."""


@dataclass(frozen=True)
class Growth:
    """A job at its usual size, compared with a larger one."""

    scenario: str
    task: str
    work: float
    """The larger job's steps or games, divided by the usual job's."""
    time_over_work: float
    """The ratio of their CPU times, divided by `work`. Above 1, time grows faster than the work."""
    memory_over_work: float
    """The ratio of their peak memory, divided by `work`."""
    seconds: float
    """The larger job's CPU time."""
    peak_bytes: int
    """The larger job's peak memory."""


def measure(
    scenario: Scenario, large: Scenario | None, games: int | None, player: str, repeats: int
) -> Iterator[Growth]:
    """Yield a comparison for more games, more units, longer games and more seeds.

    The arguments are those of `plan.of_scenario`. Seeds are grown only in games with one seat.
    """
    compared = partial(_compared, scenario, repeats)
    few = record(scenario, _FEW_GAMES, player)
    games = games or usual_games(few.steps // _FEW_GAMES)
    log = record(scenario, games, player)
    usual, tenfold = (_stepping(scenario, log, games, copies) for copies in (1, FACTOR))
    yield compared(f"batch, {games:,} to {FACTOR * games:,} games", usual, tenfold)

    def beside(task: str, other: Scenario, log: ActionLog) -> Growth:
        return compared(task, _stepping(scenario, few, _FEW_GAMES), _stepping(other, log, _FEW_GAMES))

    if large and _units(crowded := record(large, _FEW_GAMES, player)) > 2 * _units(few):
        yield beside(f"batch, {_units(few):,.0f} to {_units(crowded):,.0f} units", large, crowded)
    if "turns" in scenario.settings:
        turns = scenario.settings["turns"] or len(few.actions)
        long, span = scenario.replace(turns=FACTOR * turns), f"{turns:,} to {FACTOR * turns:,} turns"
        yield beside(f"batch, {span}", long, record(long, _FEW_GAMES, player))
        yield compared(f"replay, {span}", *(partial(_replay, one, player) for one in (scenario, long)))
    if scenario.seats == 1:
        commands = ("compare", _compare, SEEDS), ("arena", _arena, SEEDS), ("ab", _ab, TEST_SEEDS)
        for name, job, seeds in commands:
            jobs = (partial(job, scenario, player, count) for count in (seeds, FACTOR * seeds))
            yield compared(f"eval.{name}, {seeds:,} to {FACTOR * seeds:,} seeds", *jobs)


def _compared(scenario: Scenario, repeats: int, task: str, usual: Job, larger: Job) -> Growth:
    """Time both jobs. They take turns, so that a busy machine slows both alike."""
    usual()  # it may compile and import
    memory = [peak_bytes(job) for job in (usual, larger)]
    work, seconds = np.zeros(2), np.zeros((repeats, 2))
    for repeat in range(repeats):
        for at, job in enumerate((usual, larger)):
            started = time.process_time()
            work[at] = job()
            seconds[repeat, at] = time.process_time() - started
    ratio, (short, long) = float(work[1] / work[0]), np.median(seconds, axis=0).clip(1e-9).tolist()
    time_ratio, memory_ratio = long / short, memory[1] / memory[0]
    return Growth(scenario.spec, task, ratio, time_ratio / ratio, memory_ratio / ratio, long, memory[1])


def _units(log: ActionLog) -> float:
    """Return the mean number of units that decide in one step of one game."""
    return log.steps / len(log.actions) / _FEW_GAMES


def _stepping(scenario: Scenario, log: ActionLog, games: int, copies: int = 1) -> Job:
    """Play several copies of a log's games side by side."""
    log = log.repeated(copies)
    return lambda: interfaces.batch(scenario, log, games, threads=1, copies=copies).run_once()


def _replay(scenario: Scenario, player: str) -> int:
    """Record a game, and check the record by playing it again."""
    replay = viewer.record(scenario, [player] * scenario.seats, int(first_seeds(1)[0]))
    Playback.of(replay).finish()
    return len(replay.actions)


def _compare(scenario: Scenario, player: str, seeds: int) -> int:
    """Compare agents and write the report. The group makes the statistics use the slower bootstrap."""
    names = ["random", "group=random", f"group={player}"]
    result = comparison.compare(scenario, names, FIRST_VALIDATION_SEED + np.arange(seeds), threads=1)
    with tempfile.TemporaryDirectory() as folder:
        report.write(result, Path(folder))
    return seeds


def _arena(scenario: Scenario, player: str, seeds: int) -> int:
    span = f"{FIRST_VALIDATION_SEED}-{FIRST_VALIDATION_SEED + seeds - 1}"
    setup = league.found(scenario, ["random", f"player={player}"], span)
    with tempfile.TemporaryDirectory() as folder, league_file.opened(Path(folder), is_new=True) as file:
        results = league.play(file, setup, threads=1)
        leaderboard.write(setup, results, standings.table(setup, results), Path(folder))
    return len(results)


def _ab(scenario: Scenario, player: str, seeds: int) -> int:
    """Test an agent against itself. With no margin, such a test uses all its seeds."""
    games = FIRST_VALIDATION_SEED + np.arange(seeds)
    return trial.run(scenario, player, player, games, margin="0", threads=1).games
