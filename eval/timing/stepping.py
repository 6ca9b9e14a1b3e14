"""How fast a scenario steps through each interface: whole games with their resets, on recorded actions."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from envs.core.process.threads import available_cores
from envs.core.scenario import Scenario
from eval.timing import interfaces, scripts
from eval.timing.clock import median_seconds, peak_bytes
from eval.timing.interfaces import Pass

_STEPS_A_PASS, _FEWEST_GAMES, _MOST_GAMES = 1_000_000, 4, 256
_LARGE_CALL_SECONDS, _LONGEST_PASS_SECONDS, _MOST_COPIES, _MOST_BYTES = 0.003, 6, 64, 2**30


@dataclass(frozen=True)
class Timing:
    scenario: str
    view: str
    interface: str
    games: int
    threads: int
    rows: float
    """The units that decide in one call, on average."""
    row_bytes: int
    steps_per_second: float
    """A step is one unit's decision."""
    times_copy: float | None
    """Its time over that of copying its observations once."""
    peak_bytes: int


def measure(
    scenario: Scenario, wanted: Collection[str], games: int | None, player: str, repeats: int
) -> Iterator[Timing]:
    """Time the rules alone and each view in the packed batch, then the scenario's view in the others."""
    script = cache(partial(scripts.record, scenario, player=player))
    chooses_games = games is None
    games = games or usual_games(script(1).steps)
    own, cores = scenario.options.view, available_cores()

    def timing(view: str, interface: str, games: int, threads: int, make: Callable[[], Pass]) -> Timing:
        timed = make()
        seconds = median_seconds(timed.play, repeats, timed.reset, threads=threads)
        rows = timed.steps / timed.calls
        copying = _copy_seconds(timed, repeats) if timed.row_bytes else None
        figures = timed.steps / seconds, copying and seconds / copying, peak_bytes(lambda: _play_once(make()))
        return Timing(scenario.spec, view, interface, games, threads, rows, timed.row_bytes, *figures)

    if "batch" in wanted:
        packed = partial(interfaces.batch, script=script(games), games=games)
        yield timing("none", "batch", games, 1, partial(packed, scenario, threads=1, observe=False))
        alone = {}
        for view in [own] if "view" in scenario.given else scenario.game.views:
            alone[view] = timing(
                view, "batch", games, 1, partial(packed, scenario.replace(view=view), threads=1)
            )
            yield alone[view]
        if cores > 1:
            yield timing(own, "batch", games, cores, partial(packed, scenario, threads=cores))
        copies = _copies(alone[own], len(script(games).actions))
        if cores > 1 and copies > 1 and chooses_games:
            large = partial(packed, scenario, script=script(games).repeated(copies), copies=copies)
            for threads in 1, cores:
                yield timing(own, "batch", games * copies, threads, partial(large, threads=threads))
    for name, many in ("make_vec", interfaces.vector), ("sb3", interfaces.sb3):
        for threads in sorted({1, cores}) if name in wanted else ():
            yield timing(
                own,
                name,
                games,
                threads,
                partial(many, scenario, script(games, one_seat=True), games, threads),
            )
    if "gym" in wanted:
        yield timing(own, "gym", 1, 1, partial(interfaces.single, scenario, script(1, one_seat=True)))
    for name, one in ("parallel", interfaces.parallel), ("aec", interfaces.aec):
        if name in wanted:
            yield timing(own, name, 1, 1, partial(one, scenario, script(1)))


def usual_games(steps_a_game: int) -> int:
    return min(max(_STEPS_A_PASS // steps_a_game, _FEWEST_GAMES), _MOST_GAMES)


def _copies(usual: Timing, calls: int) -> int:
    """How many of the usual batch make a large one, within bounds on time and memory."""
    seconds = min(_LARGE_CALL_SECONDS, _LONGEST_PASS_SECONDS / calls)
    wanted = math.ceil(seconds * usual.steps_per_second / usual.rows)
    return min(wanted, _MOST_COPIES, _MOST_BYTES // usual.peak_bytes)


def _play_once(timed: Pass) -> None:
    timed.reset()
    timed.play()


def _copy_seconds(timed: Pass, repeats: int) -> float:
    source = np.ones(round(timed.steps / timed.calls * timed.row_bytes), np.uint8)
    target = source.copy()

    def copy() -> None:
        for _ in range(timed.calls):
            np.copyto(target, source)

    return median_seconds(copy, repeats)
