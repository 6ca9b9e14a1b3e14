"""Play a list of games, each with its own seed and its own agent in every seat."""

from collections.abc import Iterator, Sequence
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
from eval.games.journal import FinishedGames
from eval.games.runner import GameList, Runner
from eval.games.stepping import step_to_end
from eval.games.timed_batch import TimedBatch


def play_matches(
    scenario: Scenario,
    agents: Sequence[Agent],
    seeds: Array,
    seating: Array,
    runner: Runner,
    *,
    identity: tuple[Any, ...] = (),
    count_units: bool = False,
    timed: bool = False,
) -> Iterator[FinishedGames]:
    """Yield the games as they end, or from workers as their batch ends. `gather` joins them.

    Args:
        scenario: The game and its settings.
        agents: All agents that take part.
        seeds: The seed of each game, with shape (games,).
        seating: Indices into `agents`, with shape (games, seats).
        runner: How they are played. Games with contest bots may get smaller batches than it asks for.
        identity: What `Journal.cache` knows this list by.
        count_units: Whether to count each player's units at the end.
        timed: Whether to measure the agents' CPU time.

    Yields:
        Games whose columns are the turns played, with shape (games,), and then the scores, the ranks, any
        counts of units and any `TimedBatch.cpu_times`, each with shape (games, seats). A failure's `game` is
        its index in the list.
    """
    is_external = np.array([isinstance(agent, ExternalAgent) for agent in agents])
    has_bot = is_external[seating].any(axis=1)
    batch_sizes = np.where(has_bot, batch_limit(agents, runner.batch_size), runner.batch_size)
    play_batch = partial(_play_batch, scenario, agents, runner.threads, count_units, timed)
    games = GameList(play_batch, (seeds, seating), batch_sizes, identity)
    for _, finished, _ in runner.run(scenario, [games]):
        if runner.progress:
            runner.progress(len(finished.games))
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
    timed: bool,
    games: Array,
    seeds: Array,
    seating: Array,
) -> Iterator[FinishedGames]:
    failures, kind = [], TimedBatch if timed else AgentBatch
    with closing(kind(scenario, agents, seating, threads=threads)) as batch:
        batch.reset(seeds)
        for ended in step_to_end(batch, lambda: batch.step_unchecked(batch.decide())[2]):
            failures += faults.take(agents)
            theirs = [replace(one, game=int(games[one.game])) for one in failures if one.game in ended.game]
            columns = [ended.turns.copy(), ended.scores.copy(), ended.ranks.copy()]
            if count_units:
                columns.append(_count_units(batch, ended.game))
            if isinstance(batch, TimedBatch):
                columns += batch.cpu_times(ended.game)
            yield FinishedGames(games[ended.game], columns, theirs)


def _count_units(batch: AgentBatch, games: Array) -> Array:
    engine, state = batch.scenario.engine, batch.state

    def count(game: int, seat: int) -> int:
        slots = range(engine.slots_used(state, game, seat))
        return sum(engine.unit_id(state, game, seat, slot) != NO_UNIT for slot in slots)

    return np.array([[count(game, seat) for seat in range(batch.scenario.seats)] for game in games])
