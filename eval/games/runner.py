"""Run lists of games in batches, here or on workers, and play no game that a journal already holds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from envs.core.kernel import Array
from envs.core.scenario import Scenario
from eval.games.journal import FinishedGames, Journal, ResultCache
from eval.workers import Workers


class GameList(NamedTuple):
    """Games that one function plays, a batch at a time."""

    play_batch: Callable[..., Iterable[FinishedGames]]
    """It is given a batch's indices in the list, and then those rows of each of `inputs`."""
    inputs: Sequence[Array]
    """Arrays with a row for each game. The first holds the seeds."""
    batch_size: int | Array
    """The most games in a batch, as one number or as one for each game."""
    identity: tuple[Any, ...]
    """What `Journal.cache` knows the list by."""


def run_lists(
    scenario: Scenario, lists: Sequence[GameList], workers: Workers, journal: Journal | None
) -> Iterator[tuple[int, FinishedGames, bool]]:
    """Yield every game once: first the journal's, and then the others, which are added to it.

    Yields:
        A list's index, some of its games, and whether this process has just played them.
    """
    calls, owners = [], []
    for index, (play_batch, inputs, batch_size, identity) in enumerate(lists):
        cache = journal.cache(scenario, inputs[0], identity) if journal else ResultCache()
        is_missing = np.ones(len(inputs[0]), np.bool_)
        for finished in cache.finished:
            is_missing[finished.games] = False
            yield index, finished, False
        for size in np.unique(batch_size)[::-1].tolist():
            missing = np.flatnonzero(is_missing & (batch_size == size))
            for games in (missing[share] for share in workers.shares(len(missing), size)):
                calls.append((workers.is_in_process, play_batch, games, *(rows[games] for rows in inputs)))
                owners.append((index, cache))
    for call, batch in workers.as_completed(_call, calls):
        index, cache = owners[call]
        for finished in batch:
            cache.add(finished)
            yield index, finished, workers.is_in_process


def gather(parts: Iterable[FinishedGames]) -> FinishedGames:
    """Join the parts of one list, with the games in the order of the list."""
    games, columns, failures = zip(*parts, strict=True)
    indices, order = np.unique(np.concatenate(games), return_index=True)
    joined = [np.concatenate(column)[order] for column in zip(*columns, strict=True)]
    return FinishedGames(indices, joined, [failure for part in failures for failure in part])


def _call(is_lazy: bool, play_batch: Callable[..., Iterable[FinishedGames]], *args: Array) -> Any:
    """In this process games are reported as they end. A worker can only return a whole batch."""
    return play_batch(*args) if is_lazy else list(play_batch(*args))
