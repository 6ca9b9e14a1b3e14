"""Writes the rows of games that are stepped elsewhere, for an opponent with its own view or for a replay."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from envs.core.batch.engine_kernels import RowSource, row_writer
from envs.core.batch.episodes import EPISODE, HOLD, PLAY, new_frames
from envs.core.batch.snapshot import check_fit, copy_by_name, flattened, misfit
from envs.core.batch.storage import new_row_buffers, row_views
from envs.core.errors import InputError
from envs.core.game import NO_UNIT, State
from envs.core.kernel import Array, Compiled, kernel
from envs.core.kernel.arrays import copy_into, read_only
from envs.core.kernel.indices import as_index
from envs.core.kernel.lazy import lazy_attribute
from envs.core.kernel.packed import PackedArguments
from envs.core.position.slots import Shapes
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from envs.core.stored import stored_as


@stored_as("ids frames")
class _Seen(NamedTuple):
    """By game, player and slot: the unit's id and the stacked observations in the slot's last row."""

    ids: Array
    frames: Array


@kernel
def _has_no_unit(ids: Array) -> bool:
    slot = 0
    while slot < len(ids) and ids[slot] == NO_UNIT:
        slot += 1
    return slot == len(ids)


@cache
def _look_kernel(engine: Any, view: Any, observes: bool) -> Compiled:
    write_row = row_writer(engine, view.observe, observes)

    def look(packed: PackedArguments, commands: Array) -> int:
        """Return the number of rows written or, if there are too few slots, minus the number needed."""
        state, source, rows = packed.state, packed.source, packed.rows
        episodes, wanted, seen_ids = packed.episodes, packed.wanted, packed.seen_ids
        games, seats, slots = seen_ids.shape
        for game in range(games):
            for player in range(seats):
                used = engine.slots_used(state, as_index(game), as_index(player))
                if used > slots:
                    return -used
        count = 0
        for index in range(games):
            game = as_index(index)
            episode = episodes[game]
            if commands[game] == HOLD or not episode.live:
                continue
            if episode.steps == 0:
                seen_ids[game] = NO_UNIT
            if observes:
                view.refresh(source.sight, source.canvas, game, episode.steps == 0)
            for seat in range(seats):
                if not wanted[game, seat - max(episode.seat, 0)]:  # a negative index wraps around
                    continue
                player = as_index(seat)
                seen = seen_ids[game, player]
                new_game = _has_no_unit(seen)
                for used in range(engine.slots_used(state, game, player)):
                    slot, at = as_index(used), as_index(count)
                    unit_id = engine.unit_id(state, game, player, slot)
                    if unit_id == NO_UNIT or not engine.must_act(state, game, player, slot):
                        continue
                    had_row = seen[slot] == unit_id
                    row = write_row(source, rows, at, episode, game, player, slot, unit_id, had_row, False)
                    row.first, row.new_game, seen[slot] = not had_row, new_game, unit_id
                    count += 1
        return count

    name = f"{engine.__name__}.{view.__name__}{'' if observes else '.blind'}"
    return Compiled(look, f"an observer of {engine.__name__} with {view.__name__}", name)


class Observer:
    """Writes the rows that a batch would write for a given state, with rewards of 0.

    Args:
        scenario: The game, and the view and number of frames that the rows should have.
        games: How many games each state holds.
        config: The games' config if it is not the scenario's, such as that of a `Recording`.
        observe: Whether rows have observations.
    """

    _packed_state: State

    def __init__(
        self, scenario: Scenario, games: int = 1, *, config: Any = None, observe: bool = True
    ) -> None:
        self.scenario = scenario if config is None else scenario.with_config(config)
        self.games = games
        self._frame_size = self.scenario.frame_size if observe else 0
        self._canvas = scenario.view.new_canvas(self.scenario.config, games if observe else 0)
        self._episodes = np.zeros(games, EPISODE)
        self._turns = np.zeros(games, np.int64)
        self._all_play = np.full(games, PLAY, np.uint8)
        self._use(self._new_seen(1))

    def rows(self, state: State, players: Iterable[int] | None = None, *, follows: bool = False) -> Rows:
        """Return the rows of the units that must act. The next call overwrites them.

        Args:
            state: A state of `games` games, such as a referee's.
            players: The seats whose units get rows. By default all do.
            follows: Whether `state` is one turn after the state of the last call. That is faster, and
                stacked frames, `first`, `new_game` and views that remember all need it.
        """
        self._check(state)
        seats = range(self.scenario.seats)
        chosen = list(seats if players is None else players)
        if not set(chosen) <= set(seats):
            raise InputError(f"the players {chosen} are not all from 0 to {seats[-1]}")
        episodes = self._episodes
        turns = np.array([self.scenario.engine.turns(state, game) for game in range(self.games)])
        if follows and episodes["live"].any() and not np.isin(turns - self._turns, (0, 1)).all():
            raise InputError(f"the turns {turns.tolist()} do not follow the turns {self._turns.tolist()}")
        self._turns = turns
        episodes["steps"] = episodes["steps"] + episodes["live"] if follows else 0
        episodes["live"] = True
        wanted = np.tile(np.isin(seats, chosen), (self.games, 1))
        return self.look(read_only(type(state)(*map(np.ascontiguousarray, state))), episodes, wanted)

    def look(self, state: State, episodes: Array, wanted: Array, commands: Array | None = None) -> Rows:
        """Like `rows` but without checks, for a caller that tracks the episodes itself.

        Args:
            state: Read-only arrays. As long as it is the same object, `episodes` and `wanted` must be too.
            episodes: An `EPISODE` for each game.
            wanted: Which players get rows: bool, shape `(games, seats)`. Seats count from the learner's,
                in a game that has a learner.
            commands: Those of the step that led to `state`. A game that was held gets no rows.
        """
        if state is not self._packed_state:
            sight = self.scenario.engine.sight(state)
            self._packed_state = state
            self._packed = PackedArguments(
                state=state,
                source=RowSource(sight, self._canvas, self._seen.frames, self._frame_size),
                rows=self._buffers,
                episodes=episodes,
                wanted=wanted,
                seen_ids=self._seen.ids,
            )
        count = self._look(self._packed, self._all_play if commands is None else commands)
        if count >= 0:
            return self._views(count)
        self._use(copy_into(self._new_seen(-2 * count), self._seen))
        return self.look(state, episodes, wanted, commands)

    def arrays(self) -> dict[str, Array]:
        """Return views of all that it remembers, by their stored names."""
        return flattened({"canvas": self._canvas, "seen": self._seen})

    def restorer(self, arrays: Mapping[str, Array]) -> Callable[[], None]:
        """Check a copy of what `arrays` returned, and return a function that goes back to it."""
        if np.ndim(arrays.get("seen.ids", 0)) != 3:
            raise misfit("seen.ids")
        seen = self._new_seen(arrays["seen.ids"].shape[2])
        targets = flattened({"canvas": self._canvas, "seen": seen})
        check_fit(arrays, targets)

        def restore() -> None:
            copy_by_name(targets, arrays)
            self._use(seen)

        return restore

    def __getstate__(self) -> dict[str, Any]:
        rebuilt = "_look", "_packed", "_packed_state", "_buffers", "_views"
        return {name: value for name, value in vars(self).items() if name not in rebuilt}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        self._use(self._seen)

    @lazy_attribute
    def _look(self) -> Callable[..., int]:
        look = _look_kernel(self.scenario.engine, self.scenario.view, self._frame_size > 0)
        return look.bind(self._packed, self._all_play)

    def _new_seen(self, slots: int) -> _Seen:
        ids = np.full((self.games, self.scenario.seats, slots), NO_UNIT, np.int64)
        return _Seen(ids, new_frames(self.scenario, self.games, slots, self._frame_size))

    def _use(self, seen: _Seen) -> None:
        self._seen, self._buffers = seen, new_row_buffers(self.scenario, seen.ids.size, self._frame_size)
        self._views, self._packed_state = row_views(self._buffers, self.scenario), None

    @lazy_attribute
    def _shapes(self) -> Shapes:
        return Shapes(self.scenario)

    def _check(self, state: State) -> None:
        self._shapes.slots_of_state(state)
        if len(state[0]) != self.games:
            raise InputError(f"the state has {len(state[0])} games, and the observer {self.games}")
