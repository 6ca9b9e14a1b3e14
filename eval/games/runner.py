"""Run lists of games in batches, here or on workers, and play no game that a journal already holds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rich.console import Console

from envs.core.batch import Games, Threads
from envs.core.kernel import Array
from envs.core.scenario import Scenario
from envs.core.settings import check
from eval.cli.resuming import Journaled
from eval.games.journal import FinishedGames, Journal, ResultCache, opened
from eval.games.stepping import BATCH_SIZE
from eval.workers import IN_PROCESS, Workers, started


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


@dataclass
class Runner:
    """How games are played. Evaluations take these fields as keywords, and none of them changes a result."""

    batch_size: int = BATCH_SIZE
    """The most games that are played at once."""
    threads: int | None = None
    """The threads that step the games: by default one for each core, or one in each worker."""
    progress: Callable[[float], None] | None = None
    """Called with the number of games that have just ended."""
    workers: Workers = IN_PROCESS
    """The processes that play, from `eval.workers.started`."""
    journal: Journal | None = None
    """Where finished games are kept, so that a later call plays only the missing ones."""

    def __post_init__(self) -> None:
        self.batch_size = check("batch_size", self.batch_size, Games)
        self.threads = self.workers.threads(check("threads", self.threads, Threads | None))

    def run(self, scenario: Scenario, lists: Sequence[GameList]) -> Iterator[tuple[int, FinishedGames, bool]]:
        """Yield every game once: first the journal's, and then the others, which are added to it.

        Yields:
            A list's index, some of its games, and whether this process has just played them.
        """
        calls, owners, is_here = [], [], self.workers.is_in_process
        for index, (play_batch, inputs, batch_size, identity) in enumerate(lists):
            cache = self.journal.cache(scenario, inputs[0], identity) if self.journal else ResultCache()
            is_missing = np.ones(len(inputs[0]), np.bool_)
            for finished in cache.finished:
                is_missing[finished.games] = False
                yield index, finished, False
            for size in np.unique(batch_size)[::-1].tolist():
                missing = np.flatnonzero(is_missing & (batch_size == size))
                for games in (missing[share] for share in self.workers.shares(len(missing), size)):
                    calls.append((is_here, play_batch, games, *(rows[games] for rows in inputs)))
                    owners.append((index, cache))
        for call, batch in self.workers.as_completed(_call, calls):
            index, cache = owners[call]
            for finished in batch:
                cache.add(finished)
                yield index, finished, is_here


@contextmanager
def from_flags(config: Journaled, label: str, console: Console) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Start a command's workers and open its journal, for a block. The arguments are `journal.opened`'s.

    Yields:
        The command's folder, and the keywords for a `Runner`, apart from `progress`.
    """
    flags = vars(config)
    options = {name: flags[name] for name in ("batch_size", "threads")}
    Runner(**options)  # it refuses bad values, before anything is started
    with started(flags.get("jobs"), flags.get("ray")) as workers, opened(config, label, console) as journal:
        yield journal.folder, options | {"workers": workers, "journal": journal}


def gather(parts: Iterable[FinishedGames]) -> FinishedGames:
    """Join the parts of one list, with the games in the order of the list."""
    games, columns, failures = zip(*parts, strict=True)
    indices, order = np.unique(np.concatenate(games), return_index=True)
    joined = [np.concatenate(column)[order] for column in zip(*columns, strict=True)]
    return FinishedGames(indices, joined, [failure for part in failures for failure in part])


def _call(is_lazy: bool, play_batch: Callable[..., Iterable[FinishedGames]], *args: Array) -> Any:
    """In this process games are reported as they end. A worker can only return a whole batch."""
    return play_batch(*args) if is_lazy else list(play_batch(*args))
