"""What the units of a `SequentialUnits` batch saw when their turn began."""

from functools import cache
from typing import Any

import numpy as np

from envs.core.batch.engine_kernels import row_writer
from envs.core.batch.episodes import new_frames
from envs.core.batch.storage import Storage, new_row_buffers
from envs.core.kernel import Array, Compiled, record
from envs.core.kernel.arrays import copy_into
from envs.core.kernel.packed import PackedArguments
from envs.core.match.sequential_units import SequentialUnits
from envs.core.rows import RowBuffers, Rows

_TURN = record(seed=np.int64, steps=np.int64)


@cache
def _turn_start_kernel(engine: Any, view: Any) -> Compiled:
    write_row = row_writer(engine, view.observe)

    def write_turn(packed: PackedArguments, games: Array, begins: Array) -> None:
        """In each game whose turn is new, or has no orders yet, write a row for every unit that must act."""
        state, source, tracked = packed.state, packed.source, packed.tracked
        rows, turns, slots = packed.rows, packed.turns, source.frames.shape[2]
        for index in range(len(games)):
            game = games[index]
            episode, turn = tracked.episodes[game], turns[game]
            player, is_repeat = episode.seat, turn.seed == episode.seed and turn.steps == episode.steps
            if is_repeat and not begins[index]:
                continue
            turn.seed, turn.steps = episode.seed, episode.steps
            for slot in range(engine.slots_used(state, game, player)):
                unit, at = tracked.units[game, player, slot], game * slots + slot
                if unit.has_row:
                    row = write_row(
                        source, rows, at, episode, game, player, slot, unit.id, unit.has_acted, is_repeat
                    )
                    row.first = not unit.has_acted

    name = f"{engine.__name__}.{view.__name__}"
    return Compiled(write_turn, f"the start of a turn of {engine.__name__} with {view.__name__}", name)


class TurnStart:
    """Gives the deciding units the rows of a `Match`, which show none of this turn's orders.

    Calling it returns a copy of one row for each of `batch.rows`, with a reward of 0. It must be called at
    the first decision of a turn, or the rows show the orders that were given before the call.
    """

    def __init__(self, batch: SequentialUnits) -> None:
        self._batch, self._slots = batch, 0
        self._turns = np.full(batch.games, -1, _TURN)
        self._kept: list[Array] = []
        """The stacked frames, and the rows' three arrays by game and slot."""
        self._storage: Storage | None = None

    def __call__(self) -> Rows:
        batch, shown = self._batch, self._batch.rows
        if self._storage is not batch.storage:
            self._use(batch.storage)
        assert batch.turn_done is not None
        games = shown.game.astype(np.int64)
        self._write(self._packed, games, batch.turn_done[games] | shown.first)
        info, observation, mask = (array[games, shown.slot] for array in self._kept[1:])
        info["new_game"] = shown.new_game
        return Rows(info, observation.reshape(shown.observation.shape), mask)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | dict.fromkeys(["_storage", "_packed", "_write"])

    def _use(self, storage: Storage) -> None:
        """One game may need more slots while others are in mid-turn, so all that is kept is copied over."""
        scenario, games, size = self._batch.scenario, self._batch.games, storage.source.frame_size
        self._storage, self._slots = storage, max(self._slots, storage.slots)
        frames = new_frames(scenario, games, self._slots, size)
        rows: RowBuffers = new_row_buffers(scenario, games * self._slots, size)
        kept = [frames, *(array.reshape(games, self._slots, *array.shape[1:]) for array in rows)]
        copy_into(tuple(kept[: len(self._kept) or 1]), self._kept or [storage.tracked.frames])
        self._kept = kept
        source = storage.source._replace(frames=frames)
        self._packed = PackedArguments(
            state=storage.state, source=source, tracked=storage.tracked, rows=rows, turns=self._turns
        )
        kernel = _turn_start_kernel(scenario.engine, scenario.view)
        self._write = kernel.bind(self._packed, np.zeros(0, np.int64), np.zeros(0, np.bool_))
