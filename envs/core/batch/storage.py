"""The arrays of a batch, and how they are allocated."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from envs.core.batch.engine_kernels import RowSource
from envs.core.batch.episodes import new_episode_state
from envs.core.batch.snapshot import flattened
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.kernel.packed import PackedArguments
from envs.core.rows import RESULT, ROW, ResultBuffers, Results, RowBuffers, Rows, Tables
from envs.core.scenario import Scenario

MAX_BYTES = 16 * 2**30


class Storage:
    """All arrays of some games, with room for `slots` units for each player.

    When the games need more slots, their batch copies them into a new and larger `Storage`.

    Args:
        scenario: What is played.
        games: How many games.
        slots: How many units each player may have.
        frame_size: The length of one observation before stacking, or 0 for rows without observations.
        has_rows: Whether to make room for rows and closed rows.
    """

    def __init__(self, scenario: Scenario, games: int, slots: int, frame_size: int, has_rows: bool) -> None:
        self.slots = slots
        self.state = scenario.engine.new_state(scenario.config, games, slots)
        self.tracked = new_episode_state(scenario, games, slots, frame_size)
        canvas = scenario.view.new_canvas(scenario.config, games if frame_size else 0)
        self.source = RowSource(scenario.engine.sight(self.state), canvas, self.tracked.frames, frame_size)
        self.buffers = new_buffers(scenario, games, self.tracked.units.size if has_rows else 0, frame_size)
        self._rows, self._closed = (row_views(buffers, scenario) for buffers in self.buffers[:2])
        self._no_results = Results(*(buffer[:0] for buffer in self.buffers[2]))

    def tables(self, rows: int, closed: int, finished: int) -> Tables:
        """Return views of the filled parts of the three tables, given their lengths."""
        results = (
            Results(*(buffer[:finished] for buffer in self.buffers[2])) if finished else self._no_results
        )
        return self._rows(rows), self._closed(closed), results

    def arrays(self, lengths: Sequence[int | None] = (None, None, None)) -> dict[str, Array]:
        """Return views of all arrays by their stored names, with the three tables cut to these lengths."""
        arrays = flattened({"state": self.state, "canvas": self.source.canvas, "ledger": self.tracked})
        for table, buffers, length in zip(("rows", "closed", "finished"), self.buffers, lengths, strict=True):
            arrays |= {name: array[:length] for name, array in flattened({table: buffers}).items()}
        return arrays

    def packed(self, buffers: Sequence[tuple[Array, ...]], **more: Any) -> PackedArguments:
        """Pack the arrays for a kernel that steps these games and writes its tables into `buffers`."""
        tables = dict(zip(("rows", "closed", "finished"), buffers, strict=True))
        own = {"state": self.state, "source": self.source, "tracked": self.tracked}
        return PackedArguments(**own | tables | more)


def new_buffers(
    scenario: Scenario, games: int, rows: int, frame_size: int
) -> tuple[RowBuffers, RowBuffers, ResultBuffers]:
    """Allocate the tables `rows`, `closed` and `finished`."""
    by_seat = games, scenario.seats
    results = ResultBuffers(np.zeros(games, RESULT), np.zeros(by_seat, np.int64), np.zeros(by_seat, np.int32))
    return new_row_buffers(scenario, rows, frame_size), new_row_buffers(scenario, rows, frame_size), results


def new_row_buffers(scenario: Scenario, rows: int, frame_size: int) -> RowBuffers:
    return RowBuffers(
        np.zeros(rows, ROW),
        np.zeros((rows, frame_size * scenario.options.frames), scenario.layout.dtype),
        np.zeros((rows, len(scenario.game.actions)), np.bool_),
    )


def row_views(buffers: RowBuffers, scenario: Scenario) -> Callable[[int], Rows]:
    """Return a function from a length to a view of so many rows.

    It caches the views, because making one takes as long as stepping a hundred rows.
    """
    return lru_cache(256)(partial(Rows.filled, buffers, shape=scenario.layout.shape))


def check_memory(games: int, one_game: Iterable[Array]) -> None:
    """Refuse a batch that would be too large, going by the arrays of a single game."""
    if (size := games * sum(array.nbytes for array in one_game)) > MAX_BYTES:
        raise InputError(f"{games:,} games need {size / 2**30:.0f} GiB: the limit is {MAX_BYTES >> 30}")
