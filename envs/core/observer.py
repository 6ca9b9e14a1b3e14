"""Rows from games that are stepped elsewhere: for an opponent with its own view, or from a replay."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from envs.core.batch.driver import HOLD
from envs.core.batch.episodes import EPISODE, name_row
from envs.core.batch.frames import new_frames, stack_frames
from envs.core.batch.snapshot import check_fit, flattened, misfit
from envs.core.errors import InputError
from envs.core.game import NO_UNIT, State
from envs.core.kernel import Array, Compiled, kernel
from envs.core.kernel.arrays import copy_into, read_only
from envs.core.kernel.packed import PackedArguments
from envs.core.rows import Rows, new_row_buffers, views_by_length
from envs.core.scenario import Scenario
from envs.core.stored import stored_as


@stored_as("ids frames")
class _Seen(NamedTuple):
    """By game, player and slot: the id and the stacked observations of the last row."""

    ids: Array
    frames: Array


@kernel
def _has_no_unit(ids: Array) -> bool:
    slot = 0
    while slot < len(ids) and ids[slot] == NO_UNIT:
        slot += 1
    return slot == len(ids)


@cache
def _looker(engine: Any, view: Any, observes: bool) -> Compiled:
    """Without `observes` Numba drops the view's branches, and compiles it no second time."""

    def look(bundle: PackedArguments, commands: Array) -> int:
        """Return the number of rows written, or minus the slots that it needs first."""
        state, sight, canvas = bundle.state, bundle.sight, bundle.canvas
        episodes, wanted, seen = bundle.episodes, bundle.wanted, bundle.seen
        rows, frame_size = bundle.rows, bundle.frame_size
        games, seats, slots = seen.ids.shape
        for game in range(games):
            for player in range(seats):
                used = engine.slots_used(state, game, player)
                if used > slots:
                    return -used
        count, older = 0, rows.observation.shape[1] - frame_size
        for game in range(games):
            episode = episodes[game]
            if commands[game] == HOLD or not episode.live:
                continue
            if episode.steps == 0:
                seen.ids[game] = NO_UNIT
            if observes:
                view.refresh(sight, canvas, game, episode.steps == 0)
            for player in range(seats):
                is_wanted = wanted[game, player - max(episode.seat, 0)]  # a negative index wraps around
                if not is_wanted:
                    continue
                new_game = _has_no_unit(seen.ids[game, player])
                for slot in range(engine.slots_used(state, game, player)):
                    unit = engine.unit_id(state, game, player, slot)
                    if unit == NO_UNIT or not engine.must_act(state, game, player, slot):
                        continue
                    row, observation = rows.info[count], rows.observation[count]
                    name_row(row, episode, game, player, slot, unit)
                    row.first, row.new_game = seen.ids[game, player, slot] != unit, new_game
                    seen.ids[game, player, slot] = unit
                    if observes:
                        view.observe(sight, canvas, game, player, slot, observation[older:])
                    if older:
                        stack_frames(seen.frames[game, player, slot], observation, frame_size, not row.first)
                    engine.mask(sight, game, player, slot, rows.mask[count])
                    count += 1
        return count

    name = f"{engine.__name__}.{view.__name__}{'' if observes else '.blind'}"
    return Compiled(look, f"an observer of {engine.__name__} with {view.__name__}", name)


class Observer:
    """Writes the rows that a batch of the scenario would, without rewards. The next call overwrites them.

    `config` stands in for the scenario's, for games with other settings such as a `Recording`'s.
    """

    def __init__(
        self, scenario: Scenario, games: int = 1, *, config: Any = None, observe: bool = True
    ) -> None:
        self.scenario = scenario if config is None else scenario.with_config(config)
        self.games = games
        self._frame_size = self.scenario.layout.size // scenario.options.frames if observe else 0
        self._canvas = scenario.view.new_canvas(self.scenario.config, games if observe else 0)
        self._episodes = np.zeros(games, EPISODE)
        self._turns = np.zeros(games, np.int64)
        self._none_held = np.zeros(games, np.uint8)
        self._watched: dict[str, Any] = {}
        self._look: Callable[..., int] | None = None
        self._adopt(self._new_seen(1))

    def rows(self, state: State, players: Iterable[int] | None = None, *, follows: bool = False) -> Rows:
        """The rows of the units that must act, of all players or of some.

        `follows` says that `state` is one turn after that of the last call. It is faster, and stacked
        frames, `first`, `new_game` and views that remember need it.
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
        self.watch(read_only(type(state)(*map(np.ascontiguousarray, state))), episodes, wanted)
        return self.look()

    def watch(self, state: State, episodes: Array, wanted: Array) -> None:
        """Say, without checks, which arrays `look` reads.

        `wanted` is by game and seat, counted from the learner's seat where there is one.
        """
        sight = self.scenario.engine.sight(state)
        self._watched = {"state": state, "sight": sight, "episodes": episodes, "wanted": wanted}
        self._bundle: PackedArguments | None = None

    def look(self, commands: Array | None = None) -> Rows:
        """The wanted rows of the games that the driver's `commands` have just moved, by default of all."""
        if self._bundle is None:
            own = {"canvas": self._canvas, "seen": self._seen, "rows": self._buffers}
            self._bundle = PackedArguments(**self._watched, **own, frame_size=self._frame_size)
        if self._look is None:
            looker = _looker(self.scenario.engine, self.scenario.view, self._frame_size > 0)
            self._look = looker.bind(self._bundle, self._none_held)
        count = self._look(self._bundle, self._none_held if commands is None else commands)
        if count >= 0:
            return self._filled(count)
        self._adopt(copy_into(self._new_seen(-2 * count), self._seen))
        return self.look(commands)

    def arrays(self) -> dict[str, Array]:
        """All that it remembers, by name."""
        return flattened({"canvas": self._canvas, "seen": self._seen})

    def restorer(self, arrays: Mapping[str, Array]) -> Callable[[], None]:
        """Check what `arrays()` gave, and return the function that goes back to it."""
        if np.ndim(arrays.get("seen.ids", 0)) != 3:
            raise misfit("seen.ids")
        seen = self._new_seen(arrays["seen.ids"].shape[2])
        targets = flattened({"canvas": self._canvas, "seen": seen})
        check_fit(arrays, targets)

        def restore() -> None:
            copy_into(tuple(targets.values()), (arrays[name] for name in targets))
            self._adopt(seen)

        return restore

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_look": None, "_bundle": None, "_filled": None}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        self._adopt(self._seen)

    def _new_seen(self, slots: int) -> _Seen:
        ids = np.full((self.games, self.scenario.seats, slots), NO_UNIT, np.int64)
        return _Seen(ids, new_frames(self.scenario, self.games, slots, self._frame_size))

    def _adopt(self, seen: _Seen) -> None:
        self._seen, self._buffers = seen, new_row_buffers(self.scenario, seen.ids.size, self._frame_size)
        self._filled, self._bundle = views_by_length(self._buffers, self.scenario.layout.shape), None

    @cached_property
    def _samples(self) -> list[State]:
        return [self.scenario.engine.new_state(self.scenario.config, self.games, slots) for slots in (1, 2)]

    def _check(self, state: State) -> None:
        """Only the axes that grow with the slots may differ from a new state's."""
        if type(state) is not type(self._samples[0]):
            raise InputError(f"expected a state of {self.scenario.name}, got {type(state).__name__}")
        for name, array, small, large in zip(state._fields, state, *self._samples, strict=True):
            fits = array.dtype == small.dtype and array.ndim == small.ndim
            if not fits or any(
                a != b == c for a, b, c in zip(array.shape, small.shape, large.shape, strict=True)
            ):
                raise InputError(f"the state's {name} do not fit {self.games} games of the observer's config")
