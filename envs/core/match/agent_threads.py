"""Lets an agent decide for several ranges of games at once."""

from bisect import bisect_left
from typing import Any, cast

import numpy as np

from envs.core.agent import Agent, ThreadedAgent
from envs.core.batch.shards import Splitter
from envs.core.game import Sight
from envs.core.kernel import Array
from envs.core.rows import Rows


class AgentThreads:
    """Calls an agent's `act`. A `ThreadedAgent` that takes long enough gets several threads.

    Args:
        agent: The agent.
        games: How many games it plays.
        threads: The most threads that a call may use.
    """

    def __init__(self, agent: Agent, games: int, threads: int) -> None:
        self._agent = cast(Any, agent)
        # Not `isinstance`, by which a wrapper would pass for the bot that it delegates to.
        is_threaded = issubclass(type(agent), ThreadedAgent) and self._agent.can_use_threads()
        self._games = games
        self._splitter = Splitter(games, threads if is_threaded else 1)
        self._copies: list[Agent] = []
        self._copied_memory: object = None

    def act(self, sight: Sight, rows: Rows) -> Array:
        if next(self._splitter.is_small, False):
            return self._agent.act(sight, rows)
        if self._agent.memory is not self._copied_memory:  # `start` or a snapshot has replaced it
            self._copies, self._copied_memory = [], self._agent.memory
        firsts = self._splitter.edges()[1:-1]
        self._copies += [self._agent.copy_for_thread() for _ in firsts[len(self._copies) :]]
        agents = dict(zip([0, *firsts], [self._agent, *self._copies], strict=False))

        def row_at(edge: int) -> int:
            """Ranges are cut by rows, which may crowd into some of the games, but never within a game."""
            row = len(rows) * edge // self._games
            return bisect_left(rows.game, rows.game[row]) if row < len(rows) else row

        def act(first: int, end: int, _: int) -> Array | None:
            own = rows[row_at(first) : row_at(end)]
            return agents[first].act(sight, own) if len(own) else None

        return np.concatenate([part for part in self._splitter.split(act)[1] if part is not None])
