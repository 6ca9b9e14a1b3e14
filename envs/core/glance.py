"""What units see while they wait for their turn, in a game where each player has one unit."""

from functools import cache
from typing import Any

from envs.core.batch import Batch
from envs.core.batch.engine_kernels import cutoff_test, row_writer
from envs.core.batch.episodes import step_options
from envs.core.batch.storage import Storage, new_row_buffers
from envs.core.kernel import Compiled
from envs.core.kernel.arrays import copy_items
from envs.core.kernel.packed import PackedArguments
from envs.core.rows import Rows


@cache
def _glance_kernel(engine: Any, view: Any) -> Compiled:
    write_row, is_cut_off = row_writer(engine, view.observe), cutoff_test(engine)

    def glance(packed: PackedArguments, game: int) -> None:
        state, source, tracked = packed.state, packed.source, packed.tracked
        rows, episode = packed.rows, tracked.episodes[game]
        copy_items(source.frames, 0, tracked.frames, 0, source.frames.size)  # the batch's own stay unchanged
        terminated = engine.is_over(state, game) and not is_cut_off(state, packed.options[0], game)
        for player in range(len(rows.info)):
            had_row = tracked.units[game, player, 0].had_row
            row = write_row(source, rows, player, episode, game, player, 0, player, had_row, False)
            row.terminated, row.truncated = terminated, not (episode.live or terminated)

    name = f"{engine.__name__}.{view.__name__}"
    return Compiled(glance, f"waiting units of {engine.__name__} with {view.__name__}", name)


class Glance:
    """Shows the row that each player of a batch's first game would get now, whether or not it must act.

    Calling it returns `Rows` with one row for each seat, which the next call overwrites. The rewards are 0,
    and the batch is not changed.

    Args:
        batch: A batch of a game in which each player has one unit.
    """

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._storage: Storage | None = None

    def __call__(self) -> Rows:
        if self._storage is not self._batch.storage:
            self._use(self._batch.storage)
        self._write(self._packed, 0)
        return self._rows

    def __reduce__(self) -> tuple[Any, ...]:
        return Glance, (self._batch,)

    def _use(self, storage: Storage) -> None:
        scenario, self._storage = self._batch.scenario, storage
        buffers = new_row_buffers(scenario, scenario.seats, storage.source.frame_size)
        self._rows = Rows.filled(buffers, scenario.seats, scenario.layout.shape)
        self._packed = PackedArguments(
            state=storage.state,
            source=storage.source._replace(frames=storage.source.frames[:1].copy()),
            tracked=storage.tracked,
            rows=buffers,
            options=step_options(scenario),
        )
        self._write = _glance_kernel(scenario.engine, scenario.view).bind(self._packed, 0)
