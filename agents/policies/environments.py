"""Finds our games inside a Gymnasium, Stable-Baselines3 or PettingZoo environment, under any wrappers."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from envs.api.observations import view_of
from envs.api.pending import Pending, PendingReader, joined
from envs.core.errors import InputError
from envs.core.scenario import Scenario


class Games(NamedTuple):
    """The games of a Gymnasium or SB3 environment, which shows one observation for each."""

    scenario: Scenario
    number: int
    pending: Callable[[], Pending]


def games_in(env: Any) -> Games:
    inner = getattr(env, "unwrapped", env)
    if batch := getattr(inner, "batch", None):
        return Games(batch.scenario, batch.games, PendingReader(batch))
    # A library's own vector of single games, which may live in other processes.
    try:
        batches = inner.get_attr("batch")
    except AttributeError:
        raise InputError(f"expected an environment of contestgym, got {type(inner).__name__}") from None
    if len({(batch.scenario.name, *view_of(batch.scenario).values()) for batch in batches}) > 1:
        raise InputError("a policy needs the same scenario and view in all games of the environment")
    scenario = max((batch.scenario for batch in batches), key=lambda scenario: scenario.seats)
    call = inner.env_method if hasattr(inner, "env_method") else inner.call
    return Games(scenario, len(batches), partial(_gathered, call))


def pending_of(game: Any, names: Sequence[str]) -> Pending:
    """Return the decisions of these agents of a PettingZoo game. Those that wait, or are empty, have none."""
    row_of = {name: row for row, name in enumerate(game.roster.deciding)}
    positions = [at for at, name in enumerate(names) if name in row_of]
    rows = game.roster.deciding_rows()[np.array([row_of[names[at]] for at in positions], np.intp)]
    return Pending(np.array(positions, np.intp), rows, rows, rows[:0])


def _gathered(call: Callable[[str], Sequence[Pending]]) -> Pending:
    return joined(call("pending"))
