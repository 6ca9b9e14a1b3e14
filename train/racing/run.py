"""Runs a race's entrants in turn, each in a new process, and reports their times."""

import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from importlib import import_module
from typing import TypeVar

import msgspec

import envs
from agents.store.atomic import write_json
from envs.core.errors import InputError
from eval.cli import folders
from eval.cli.console import plain_console
from eval.statistics.text import TextTable, print_table
from train.config.studies import RaceConfig
from train.racing.clock import Measurement, RaceClock, RaceOver

T = TypeVar("T")

FORMAT = 1
SB3 = "sb3-"


class RaceResult(msgspec.Struct):
    """How one entrant did from one seed, as the JSON file has it."""

    entrant: str
    seed: int
    reached: bool
    start_up_cpu_seconds: float
    """Python and the imports, before the clock starts."""
    measurements: list[Measurement] = msgspec.field(name="laps")


def run_race(config: RaceConfig) -> list[RaceResult]:
    """Time each entrant from each seed, print a table, and return the results."""
    envs.scenario(config.env)
    if not config.entrants or not config.seeds:
        raise InputError("a race needs at least one of --entrants and one of --seeds")
    folders.check_new_file(config.json)
    console, results, at_peak = plain_console(), [], {}
    for entrant in dict.fromkeys(config.entrants):
        with console.status(f"Timing {entrant}"):
            # A short run first, so that no compiling is timed, and another to count its arithmetic.
            short = replace(config, seconds=min(config.seconds, 2), validation_games=1)
            _in_new_process(run_entrant, short, entrant, 0)
            at_peak[entrant] = _in_new_process(_seconds_at_peak, short, entrant, 0)
            for seed in config.seeds:
                results.append(_in_new_process(run_entrant, config, entrant, seed))
                if config.json:
                    settings = asdict(replace(config, json=None))
                    write_json(config.json, {"format": FORMAT, "settings": settings, "results": results})
    console.print(f"Time to a validation score of {config.score:,g} on {config.env}")
    print_table(_table(results), console)
    console.print("\nThe times leave out validations, and the start-up: CPU seconds for imports.")
    console.print(*ratios(results), sep="\n")
    for entrant, seconds in at_peak.items():
        ends = [result.measurements[-1] for result in results if result.entrant == entrant]
        share = seconds * sum(end.steps for end in ends) / sum(end.cpu_seconds for end in ends)
        console.print(f"{entrant} reaches {share:.0%} of the core's peak in matrix products.")
    return results


def _table(results: list[RaceResult]) -> TextTable:
    rows = []
    for result in results:
        last, best = result.measurements[-1], max(measurement.score for measurement in result.measurements)
        rows.append(
            [
                *(result.entrant, result.seed, "yes" if result.reached else "no"),
                *(f"{last.cpu_seconds:,.1f}", f"{last.wall_seconds:,.1f}", f"{last.steps:,}"),
                *(f"{best:,.0f}", f"{result.start_up_cpu_seconds:.1f}"),
            ]
        )
    return TextTable(["Entrant", "Seed", "Reached", "CPU s", "Wall s", "Steps", "Best", "Start-up"], rows)


def ratios(results: list[RaceResult]) -> list[str]:
    """Give each entrant's median CPU time, and how many times as long SB3's best takes as our best.

    A run that did not reach the score counts as slower than all that did.
    """
    medians, lines = {}, []
    for entrant in dict.fromkeys(result.entrant for result in results):
        own = sorted(
            (not one.reached, one.measurements[-1].cpu_seconds) for one in results if one.entrant == entrant
        )
        medians[entrant] = missed, seconds = own[len(own) // 2]
        lines.append(f"The median of {entrant} is {'over ' * missed}{seconds:.1f} CPU seconds.")
    ours, theirs = (
        min(
            (name for name in medians if name.startswith(SB3) == is_rival),
            key=medians.__getitem__,
            default=None,
        )
        for is_rival in (False, True)
    )
    if ours and theirs and not medians[ours][0]:
        missed, seconds = medians[theirs]
        lines.append(
            f"{theirs} takes {'over ' * missed}{seconds / medians[ours][1]:.1f} times as long as {ours}."
        )
    return lines


def _in_new_process(
    function: Callable[[RaceConfig, str, int], T], config: RaceConfig, entrant: str, seed: int
) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, config, entrant, seed).result()


def _seconds_at_peak(config: RaceConfig, entrant: str, seed: int) -> float:
    """Return the time that the matrix products of an entrant's average step would take at the core's peak."""
    from train.racing import arithmetic

    result, operations = arithmetic.counted(partial(run_entrant, config, entrant, seed))
    return operations / result.measurements[-1].steps / arithmetic.peak()


def run_entrant(config: RaceConfig, entrant: str, seed: int) -> RaceResult:
    """Time one entrant in this process."""
    side = import_module("train.racing.sb3_baseline" if entrant.startswith(SB3) else "train.racing.ours")
    start_up, clock = time.process_time(), RaceClock(config)
    with suppress(RaceOver):
        side.run(entrant.removeprefix(SB3), seed, clock)
    return RaceResult(
        entrant, seed, clock.measurements[-1].score >= config.score, start_up, clock.measurements
    )
