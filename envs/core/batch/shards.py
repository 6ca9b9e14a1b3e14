"""Splits the steps of a large batch between threads."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise, repeat
from time import perf_counter_ns
from typing import TypeAlias, TypeVar

import numpy as np

from envs.core.kernel import Array
from envs.core.kernel.packed import PackedArguments
from envs.core.process.pool import run_all

T = TypeVar("T")
Ends: TypeAlias = tuple[int, int, int, int]
"""Where the rows, closed rows and results end, and how many slots the next step needs."""
Driver: TypeAlias = Callable[[PackedArguments, Array, Array, int, int, int], Ends]

MIN_SHARD_NS = 40_000  # a thread is worth using for this much work
MIN_SHARD_BYTES = 150_000  # or for this much to copy
_TIMED_STEPS = 16  # enough to hold several long ones, where long and short ones take turns
_UNTIMED_NS, _MOST_UNTIMED_STEPS = 2_000_000, 255  # after a small step, since timing one takes 6 µs
MAX_LOSSES, _RESTING_STEPS = 4, 1000  # when splitting keeps losing time, as it does on busy cores


class Splitter:
    """Gives each thread a range of games, if the last calls took long enough to make that worthwhile."""

    def __init__(self, games: int, threads: int) -> None:
        self._games, self._max_shards = games, min(games, threads)
        self._work_ns = deque([0, 0], _TIMED_STEPS)
        """How long the last timed calls would have taken on one thread."""
        self._losses = 0  # rises with each call that threads made slower, and falls with the others
        self.is_small = repeat(True) if self._max_shards == 1 else repeat(True, 0)
        """Yields True for each coming call that should skip `split`, and do all the work itself."""

    def edges(self) -> list[int]:
        """Return where the ranges of the next `split` begin, and where the last one ends."""
        # A single slow call is no reason to split.
        work_ns = (sum(self._work_ns) - max(self._work_ns)) // (len(self._work_ns) - 1)
        shards = max(1, min(self._max_shards, work_ns // MIN_SHARD_NS))
        return [self._games * shard // shards for shard in range(shards + 1)]

    def split(
        self, work: Callable[[int, int, int], T], row_games: Array | tuple[()] = ()
    ) -> tuple[list[int], list[T]]:
        """Call `work` on ranges that cover all games, and return the ranges' edges and its results.

        Args:
            work: Takes a range's first game, its end, and the index of its first row.
            row_games: The game of each row that awaits an action.
        """
        edges = self.edges()
        shards = len(edges) - 1

        def timed(first: int, end: int, row: int) -> T:
            started, result = perf_counter_ns(), work(first, end, row)
            if first == 0:
                self._work_ns.append((perf_counter_ns() - started) * shards)
            return result

        started = perf_counter_ns()
        results = run_all(timed, [(*span, bisect_left(row_games, span[0])) for span in pairwise(edges)])
        if shards > 1:
            is_loss = perf_counter_ns() - started > self._work_ns[-1] + 2 * MIN_SHARD_NS
            self._losses = self._losses + 1 if is_loss else max(self._losses - 1, 0)
            if self._losses >= MAX_LOSSES:
                self.is_small, self._losses = repeat(True, _RESTING_STEPS), 0
        elif (recent := max(self._work_ns[-2], self._work_ns[-1], 1)) < 2 * MIN_SHARD_NS:
            self.is_small = repeat(True, min(_UNTIMED_NS // recent, _MOST_UNTIMED_STEPS))
        return edges, results


class Shards(Splitter):
    """Splits the driver's work, and joins the tables that the threads write."""

    def use(self, tables: Sequence[Sequence[Array]], rows_per_game: int) -> None:
        """Take the buffers of rows, closed rows and results."""
        self._per_game = rows_per_game, rows_per_game, 1
        # NumPy copies records field by field, and bytes ten times as fast.
        self._bytes = [
            [part.reshape(len(part), -1).view(np.uint8) for part in table if part.size] for table in tables
        ]

    def step(
        self, driver: Driver, packed: PackedArguments, commands: Array, actions: Array, row_games: Array
    ) -> Ends:
        """Call the driver on all games. `row_games` is the game of each row that `actions` answers."""
        edges, parts = self.split(partial(driver, packed, commands, actions), row_games)
        return parts[0] if len(parts) == 1 else self._joined(edges, parts)

    def _joined(self, edges: Sequence[int], parts: Sequence[Ends]) -> Ends:
        """Close the gaps between the threads' parts of the tables."""
        counts = list(parts[0][:3])
        for first, ends in zip(edges[1:-1], parts[1:], strict=True):
            for table, buffers in enumerate(self._bytes):
                start, end, at = first * self._per_game[table], ends[table], counts[table]
                if at < start < end:
                    self._move(buffers, start, at, end - start)
                counts[table] += end - start
        return counts[0], counts[1], counts[2], max(ends[3] for ends in parts)

    def _move(self, buffers: Sequence[Array], start: int, to: int, count: int) -> None:
        def move(first: int, end: int) -> None:
            for buffer in buffers:
                buffer[to + first : to + end] = buffer[start + first : start + end]

        size = count * sum(buffer.shape[1] for buffer in buffers)
        shards = min(self._max_shards, size // MIN_SHARD_BYTES)
        if shards < 2 or to + count > start:  # where the two ranges overlap, the order matters
            move(0, count)
        else:
            run_all(move, list(pairwise(count * shard // shards for shard in range(shards + 1))))
