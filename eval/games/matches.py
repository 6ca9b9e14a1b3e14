"""Play a list of games, each with its own seed and its own agent in every seat."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from envs.core.agent import Agent, ExternalAgent, batch_limit
from envs.core.game import NO_UNIT
from envs.core.kernel import Array
from envs.core.match.agent_batch import AgentBatch
from envs.core.scenario import Scenario
from eval.games import faults
from eval.games.journal import FinishedGames, Journal
from eval.games.runner import GameList, run_lists
from eval.games.stepping import BATCH_SIZE, step_to_end
from eval.workers import IN_PROCESS, Workers


def play_matches(
    scenario: Scenario,
    agents: Sequence[Agent],
    seeds: Array,
    seating: Array,
    *,
    batch_size: int = BATCH_SIZE,
    threads: int | None = None,
    count_units: bool = False,
    progress: Callable[[int], None] | None = None,
    workers: Workers = IN_PROCESS,
    journal: Journal | None = None,
    identity: tuple[Any, ...] = (),
) -> Iterator[FinishedGames]:
    """Yield the games as they end, or from workers as their batch ends. `runner.gather` joins them.

    Args:
        scenario: The game and its settings.
        agents: All agents that take part.
        seeds: The seed of each game, with shape (games,).
        seating: Indices into `agents`, with shape (games, seats).
        batch_size: The most games that are played at once. Games with contest bots may get smaller batches.
        threads: The threads that step the games.
        count_units: Whether to count each player's units at the end.
        progress: Called with the number of games that have just ended.
        workers: The processes that play.
        journal: Where finished games are looked up and kept.
        identity: What `Journal.cache` knows this list by.

    Yields:
        Games whose columns are the turns played, with shape (games,), and then the scores, the ranks and any
        counts of units, each with shape (games, seats). A failure's `game` is its index in the list.
    """
    is_external = np.array([isinstance(agent, ExternalAgent) for agent in agents])
    batch_sizes = np.where(is_external[seating].any(axis=1), batch_limit(agents, batch_size), batch_size)
    play_batch = partial(_play_batch, scenario, agents, workers.threads(threads), count_units)
    games = GameList(play_batch, (seeds, seating), batch_sizes, identity)
    for _, finished, _ in run_lists(scenario, [games], workers, journal):
        if progress:
            progress(len(finished.games))
        yield finished


def pairwise_points(ranks: Array) -> Array:
    """Score every seat against every seat: 1 for a better rank, 0.5 for the same and 0 for a worse one.

    `ranks` has shape (games, seats), and the result (games, seats, seats).
    """
    own, other = ranks[..., :, None], ranks[..., None, :]
    return (own < other) + (own == other) / 2


def _play_batch(
    scenario: Scenario,
    agents: Sequence[Agent],
    threads: int | None,
    count_units: bool,
    games: Array,
    seeds: Array,
    seating: Array,
) -> Iterator[FinishedGames]:
    failures = []
    with closing(AgentBatch(scenario, agents, seating, threads=threads)) as batch:
        batch.reset(seeds)
        for ended in step_to_end(batch, lambda: batch.step_unchecked(batch.decide())[2]):
            failures += faults.take(agents)
            theirs = [replace(one, game=int(games[one.game])) for one in failures if one.game in ended.game]
            columns = [ended.turns.copy(), ended.scores.copy(), ended.ranks.copy()]
            if count_units:
                columns.append(_count_units(batch, ended.game))
            yield FinishedGames(games[ended.game], columns, theirs)


def _count_units(batch: AgentBatch, games: Array) -> Array:
    engine, state = batch.scenario.engine, batch.state

    def count(game: int, seat: int) -> int:
        slots = range(engine.slots_used(state, game, seat))
        return sum(engine.unit_id(state, game, seat, slot) != NO_UNIT for slot in slots)

    return np.array([[count(game, seat) for seat in range(batch.scenario.seats)] for game in games])
