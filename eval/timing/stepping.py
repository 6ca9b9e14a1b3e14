"""How fast a scenario steps through each interface: whole games with their resets, on recorded actions."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from envs.core.process.threads import available_cores
from envs.core.scenario import Scenario
from eval.timing import interfaces, recorded
from eval.timing.clock import median_seconds, peak_bytes
from eval.timing.interfaces import Workload

_STEPS_PER_PASS, _MIN_GAMES, _MAX_GAMES = 1_000_000, 4, 256
_LARGE_CALL_SECONDS, _LONGEST_PASS_SECONDS, _MAX_COPIES, _MAX_BYTES = 0.003, 6, 64, 2**30


@dataclass(frozen=True)
class Timing:
    """The speed of one scenario in one interface."""

    scenario: str
    view: str
    interface: str
    games: int
    threads: int
    rows: float
    """The units that decide in one call, on average."""
    row_bytes: int
    """The size of one observation."""
    steps_per_second: float
    """A step is one unit's decision."""
    times_copy: float | None
    """Its time divided by the time to copy its observations once."""
    peak_bytes: int
    """The most memory held while the interface is made and run once."""


def measure(
    scenario: Scenario,
    wanted: Collection[str],
    games: int | None,
    player: str,
    repeats: int,
    opponents: str = recorded.OPPONENTS,
) -> Iterator[Timing]:
    """Time the rules alone and each view in the packed batch, then the scenario's view in each interface.

    The arguments are those of `plan.of_scenario`, where `wanted` is its `parts`.
    """
    log = cache(partial(recorded.record, scenario, player=player, opponents=opponents))
    chooses_games = games is None
    games = games or usual_games(log(1).steps)
    own, cores = scenario.options.view, available_cores()

    def timing(view: str, interface: str, games: int, threads: int, make: Callable[[], Workload]) -> Timing:
        timed = make()
        seconds = median_seconds(timed.run, repeats, timed.reset, threads=threads)
        rows = timed.steps / timed.calls
        copying = _copy_seconds(timed, repeats) if timed.row_bytes else None
        results = timed.steps / seconds, copying and seconds / copying, peak_bytes(lambda: make().run_once())
        return Timing(scenario.spec, view, interface, games, threads, rows, timed.row_bytes, *results)

    if "batch" in wanted:
        packed = partial(interfaces.batch, log=log(games), games=games)
        yield timing("none", "batch", games, 1, partial(packed, scenario, threads=1, observe=False))
        one_thread = {}
        for view in [own] if "view" in scenario.given else scenario.game.views:
            make = partial(packed, scenario.replace(view=view), threads=1)
            one_thread[view] = timing(view, "batch", games, 1, make)
            yield one_thread[view]
        if cores > 1:
            yield timing(own, "batch", games, cores, partial(packed, scenario, threads=cores))
        copies = _copies(one_thread[own], len(log(games).actions))
        if cores > 1 and copies > 1 and chooses_games:
            large = partial(packed, scenario, log=log(games).repeated(copies), copies=copies)
            for threads in 1, cores:
                yield timing(own, "batch", games * copies, threads, partial(large, threads=threads))
    for name, vector in ("make_vec", interfaces.vector), ("sb3", interfaces.sb3):
        for threads in sorted({1, cores}) if name in wanted else ():
            make = partial(vector, scenario, log(games, one_seat=True), games, threads)
            yield timing(own, name, games, threads, make)
    if "gym" in wanted:
        yield timing(own, "gym", 1, 1, partial(interfaces.single, scenario, log(1, one_seat=True)))
    for name, one in ("parallel", interfaces.parallel), ("aec", interfaces.aec):
        if name in wanted:
            yield timing(own, name, 1, 1, partial(one, scenario, log(1)))
            if (units := log(1).most_units) > 1:
                yield timing(own, f"{name}, {units} places", 1, 1, partial(one, scenario, log(1), units))


def usual_games(steps_per_game: int) -> int:
    """Return the batch size at which one pass makes about a million steps."""
    return min(max(_STEPS_PER_PASS // steps_per_game, _MIN_GAMES), _MAX_GAMES)


def _copies(usual: Timing, calls: int) -> int:
    """Return how many copies of the usual batch make a large one, within limits on time and memory."""
    seconds = min(_LARGE_CALL_SECONDS, _LONGEST_PASS_SECONDS / calls)
    wanted = math.ceil(seconds * usual.steps_per_second / usual.rows)
    return min(wanted, _MAX_COPIES, _MAX_BYTES // usual.peak_bytes)


def _copy_seconds(timed: Workload, repeats: int) -> float:
    """Return the time to copy as many bytes as the workload's observations, in as many calls."""
    source = np.ones(round(timed.steps / timed.calls * timed.row_bytes), np.uint8)
    target = source.copy()

    def copy() -> None:
        for _ in range(timed.calls):
            np.copyto(target, source)

    return median_seconds(copy, repeats)
