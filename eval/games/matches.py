"""Play a list of games, each with its own seed and its own agent in every seat."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from envs.core.agent import Agent, ExternalAgent, batch_limit
from envs.core.game import NO_UNIT
from envs.core.kernel import Array
from envs.core.match.agent_batch import AgentBatch
from envs.core.scenario import Scenario
from envs.core.wire import Failure
from eval.games import BATCH_SIZE, faults
from eval.games.journal import Part, Shelf
from eval.workers import HERE, Workers


class Ended(NamedTuple):
    """Games that have ended in the same step."""

    games: Array
    """Their places in the list."""
    turns: Array
    scores: Array
    """By game and seat, as are the ranks."""
    ranks: Array
    failures: list[Failure]
    """Contest bots' faults in these games. `game` is the place in the list."""
    units: Array | None = None
    """The units that were alive at the end, if they were counted."""


def play(
    scenario: Scenario,
    agents: Sequence[Agent],
    seeds: Array,
    seating: Array,
    *,
    batch_size: int = BATCH_SIZE,
    threads: int | None = None,
    count_units: bool = False,
    workers: Workers = HERE,
    shelf: Shelf | None = None,
) -> Iterator[Ended]:
    """Yield the games as they end, or from workers as their batch ends.

    `seating` gives, by game and seat, a number in `agents`. Games that are on the `shelf` come first, and
    the others are put there.
    """
    shelf = shelf or Shelf()
    for games, (turns, scores, ranks, *units), failures in shelf.kept:
        yield Ended(games, turns, scores, ranks, failures, *units)
    has_guest = np.array([isinstance(agent, ExternalAgent) for agent in agents], np.bool_)[seating].any(
        axis=1
    )
    calls = []
    for chosen, size in (~has_guest, batch_size), (has_guest, batch_limit(agents, batch_size)):
        games = np.flatnonzero(chosen & shelf.is_missing(len(seeds)))
        for chunk in (games[share] for share in workers.shares(len(games), size)):
            calls.append(
                (scenario, agents, chunk, seeds[chunk], seating[chunk], workers.threads(threads), count_units)
            )
    for _, endings in workers.as_completed(_play_batch if workers.are_here else _finish_batch, calls):
        for ended in endings:
            columns = ended.turns, ended.scores, ended.ranks, ended.units
            shelf.add(Part(ended.games, [column for column in columns if column is not None], ended.failures))
            yield ended


def _play_batch(
    scenario: Scenario,
    agents: Sequence[Agent],
    games: Array,
    seeds: Array,
    seating: Array,
    threads: int | None,
    count_units: bool,
) -> Iterable[Ended]:
    with closing(AgentBatch(scenario, agents, seating, threads=threads)) as batch:
        batch.reset(seeds)
        yield from _endings(batch, agents, games, count_units)


def _finish_batch(*args: Any) -> Iterable[Ended]:
    return list(_play_batch(*args))


def _endings(batch: AgentBatch, agents: Sequence[Agent], games: Array, count_units: bool) -> Iterator[Ended]:
    unfinished, failures = batch.games, []
    while unfinished:
        if len(ended := batch.step_unchecked(batch.decide())[2]):
            unfinished -= len(ended)
            failures += faults.take(agents)
            theirs = [replace(one, game=int(games[one.game])) for one in failures if one.game in ended.game]
            results = ended.turns.copy(), ended.scores.copy(), ended.ranks.copy()
            units = _units(batch, ended.game) if count_units else None
            yield Ended(games[ended.game], *results, theirs, units)


def duels(ranks: Array) -> Array:
    """By game, seat and other seat: 1 for a better rank, a half for an equal one and 0 for a worse one."""
    own, other = ranks[..., :, None], ranks[..., None, :]
    return (own < other) + (own == other) / 2


def _units(batch: AgentBatch, games: Array) -> Array:
    engine, state = batch.scenario.engine, batch.state

    def count(game: int, seat: int) -> int:
        slots = range(engine.slots_used(state, game, seat))
        return sum(engine.unit_id(state, game, seat, slot) != NO_UNIT for slot in slots)

    return np.array([[count(game, seat) for seat in range(batch.scenario.seats)] for game in games])
