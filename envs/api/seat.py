"""What Gymnasium and SB3 play: one seat of each game, one decision a step."""

from collections.abc import Mapping
from typing import Any

import envs.registry
from envs.core.batch.base import BaseBatch
from envs.core.kernel import Array
from envs.core.match import new_batch
from envs.core.match.sequential_units import SequentialUnits
from envs.core.rows import Results


def one_seat(
    spec: str, games: int, settings: Mapping[str, Any], *, autoreset: bool, threads: int | None
) -> BaseBatch:
    """Return a batch with one row for each game. `settings` may also hold `opponents` and `seat`."""
    settings = dict(settings)
    opponents, seat = settings.pop("opponents", None), settings.pop("seat", None)
    scenario = envs.registry.scenario(spec, **settings)
    if scenario.game.lone_unit:
        return new_batch(scenario, games, opponents, seat, threads=threads, autoreset=autoreset)
    return SequentialUnits(scenario, games, opponents, seat=seat, threads=threads, autoreset=autoreset)


def result_columns(finished: Results) -> dict[str, Array]:
    """Return what `info` says about the games that have ended, with an entry for each of them."""
    return {
        "score": finished.score,
        "rank": finished.rank,
        "won": finished.won,
        "seat": finished.seat,
        "turns": finished.turns,
        "game_seed": finished.seed,
    }
