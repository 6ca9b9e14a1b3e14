"""Keeps the whole boards of a batch's games up to date, and finds each row's cell on them."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from envs.core.batch.storage import Storage, check_memory
from envs.core.game import Sight
from envs.core.grid.drawing import DRAWN, Drawing
from envs.core.kernel import Array, Compiled
from envs.core.kernel.indices import as_index
from envs.core.kernel.packed import PackedArguments
from envs.core.view import Layout

LEARNER = -1
"""In place of a seat: the learner's seat in each game, or seat 0 if the caller plays all."""

_NO_GAME = -1
_VALUES_PER_MARK = 8  # with more marks than this allows, clearing all planes is as fast as erasing them


@cache
def _drawer(draw: Callable[..., None]) -> Compiled:
    def draw_games(packed: PackedArguments) -> None:
        source, episodes, seats = packed.source, packed.episodes, packed.seats
        planes, marks, drawings = packed.planes, packed.marks, packed.drawn
        height, width = packed.sides
        for game in range(len(episodes)):
            episode = episodes[game]
            for index in range(len(seats)):
                drawn = drawings[game, index]
                is_same_game = drawn.seed == episode.seed and drawn.number == episode.number
                if is_same_game and drawn.steps == episode.steps:
                    continue
                out = Drawing(planes[game, index], height, width, marks[game, index], drawn)
                follows = is_same_game and drawn.steps + 1 == episode.steps and drawn.marks <= len(out.marks)
                values = out.values
                if follows:
                    for at in range(drawn.marks):
                        values[out.marks[at]] = 0
                else:
                    for at in range(len(values)):
                        values[at] = 0
                drawn.seed, drawn.number, drawn.steps = episode.seed, episode.number, episode.steps
                drawn.marks = 0
                player = max(episode.seat, 0) if seats[index] == LEARNER else seats[index]
                draw(source, game, as_index(player), out, follows)

    name = f"{draw.__module__}.{draw.__name__}"
    return Compiled(draw_games, name, name)


class Planes:
    """The planes of all games of a batch, as some seats see them.

    Args:
        draw: The game's `draw_board` or `draw_state`.
        layout: The layout of what it draws.
        games: How many games.
        seats: The seats to draw for, each of which may be `LEARNER`.
        sees_all: Whether `draw` takes the state, and not the sight.
    """

    def __init__(
        self, draw: Callable[..., None], layout: Layout, games: int, seats: list[int], sees_all: bool
    ) -> None:
        def arrays(games: int) -> dict[str, Array]:
            return {
                "planes": np.zeros((games, len(seats), layout.size), np.uint8),
                "marks": np.zeros((games, len(seats), layout.size // _VALUES_PER_MARK), np.uint32),
                "drawn": np.zeros((games, len(seats)), DRAWN),
            }

        check_memory(games, arrays(1).values())
        self._arrays: dict[str, Array] = arrays(games) | {"seats": np.array(seats, np.int64)}
        self._drawer, self._sees_all = _drawer(draw), sees_all
        self._storage: Storage | None = None
        # A caller's writes would stay, since a drawing changes only what the step changed.
        self._shown = self._arrays["planes"].reshape(
            games, *([] if sees_all else [len(seats)]), *layout.shape
        )
        self._shown.flags.writeable = False
        self.forget()

    def forget(self) -> None:
        """Draw everything anew next time, since a game's seed and step no longer tell what it looks like."""
        self._arrays["drawn"]["number"] = _NO_GAME

    def of(self, storage: Storage) -> Array:
        """Bring the planes up to date with these games, and return them."""
        if storage is not self._storage:
            source = storage.state if self._sees_all else storage.source.sight
            self._packed = PackedArguments(
                source=source, episodes=storage.tracked.episodes, sides=self._shown.shape[-2:], **self._arrays
            )
            self._draw, self._storage = self._drawer.bind(self._packed), storage
        self._draw(self._packed)
        return self._shown


@cache
def cell_finder(boards: Any) -> Compiled:
    """Return the function that writes each row's cell, for a module that fulfils `Boards`."""

    def find_cells(sight: Sight, rows: Array, cells: Array) -> None:
        for at in range(len(rows)):
            row = rows[at]
            cells[at, 0], cells[at, 1] = boards.cell(sight, row.game, row.player, row.slot)

    return Compiled(find_cells, variant=boards.__name__)
