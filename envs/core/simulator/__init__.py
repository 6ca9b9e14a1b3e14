"""The engine as a forward model: games without views or rewards, which can be copied and stepped.

Begin with `Simulator` here. `kernels` has its compiled code, and the kernels that a compiled search can call.
"""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from envs.core.batch import Games
from envs.core.batch.actions import Actions, numbers_of
from envs.core.batch.base import NO_ACTIONS
from envs.core.batch.episodes import EPISODE
from envs.core.batch.storage import check_memory
from envs.core.errors import InputError
from envs.core.game import Sight, State
from envs.core.kernel import Array
from envs.core.kernel.arrays import copy_into, read_only
from envs.core.kernel.lazy import lazy_attribute
from envs.core.kernel.packed import PackedArguments
from envs.core.observer import Observer
from envs.core.position import Position, starts
from envs.core.position.slots import Shapes, same_shapes
from envs.core.rows import ROW, Rows
from envs.core.scenario import Scenario
from envs.core.settings import between, check, flat_array
from envs.core.simulator import kernels

MAX_SLOTS, MAX_STEPS = 1_000_000, 1_000_000_000

_NO_ROWS = np.zeros(0, ROW)
_NO_ROWS.flags.writeable = False  # as the rows of a table are, so that one compilation serves both


class Simulator:
    """Many games for a search to play in. They are empty until `determinize`, `load` or `copy` fills them.

    Where a method takes indices of games, each may be one number or an array, and they are broadcast.

    Args:
        scenario: The game and its settings. Its view and its rewards have no effect.
        games: How many games it holds.
        slots: The least number of slots for each player. The methods add more when they are needed, but a
            kernel cannot.
    """

    _rows: Rows | None
    _spare: State

    def __init__(self, scenario: Scenario, games: int, slots: int = 1) -> None:
        self.scenario, self.games = scenario, check("games", games, Games)
        self._engine, self._shapes, self._actions = scenario.engine, Shapes(scenario), Actions(scenario.game)
        self._episodes, self._progress = np.zeros(self.games, EPISODE), np.zeros(self.games, kernels.PROGRESS)
        self._everyone = np.ones((self.games, scenario.seats), np.bool_)
        self._all_games = np.arange(self.games)
        least = int(self._engine.slots_needed(self._shapes.blanks[0], 0))
        self._allocate(max(least, check("slots", slots, Annotated[int, between(1, MAX_SLOTS)])))

    @property
    def state(self) -> State:
        """The games, as a NamedTuple of arrays that a kernel may play in. Take it anew for each call."""
        self._rows = None
        return self._state

    @property
    def rows(self) -> Rows:
        """The units of all players that must act, with masks and dice but no observations or rewards."""
        if self._rows is None:
            self._advance(_NO_ROWS, NO_ACTIONS, 0, False)
            self._rows = self._observer.look(self._read_only, self._episodes, self._everyone)
        return self._rows

    @property
    def live(self) -> Array:
        """Whether each game is filled and under way: bool, shape `(games,)`."""
        self._advance(_NO_ROWS, NO_ACTIONS, 0, False)
        return self._episodes["live"].copy()

    @property
    def scores(self) -> Array:
        """Every player's score so far, or 0 in an empty game: int64, shape `(games, seats)`."""
        return self._results(ranks=False)

    @property
    def ranks(self) -> Array:
        """Every player's rank so far, where 1 is first, or 0 in an empty game: int64, like `scores`."""
        return self._results(ranks=True)

    def determinize(self, sight: Sight, game: Any, player: Any, seed: Any = 0, into: Any = None) -> None:
        """Fill games with what a player sees, and draw at random all that is hidden from it.

        Args:
            sight: What an agent's `act` is given.
            game: The index of the game in `sight`.
            player: The seat whose knowledge is used.
            seed: The source of all later random numbers of these games, such as a row's `dice`. One number
                gives each game other draws, and an array has a seed for each.
            into: The games to fill. By default all are.
        """
        slots = self._shapes.slots_of_sight(sight)
        into, game, player = _broadcast(
            self._targets(into),
            _indices("game", game, len(sight[0])),
            _indices("player", player, self.scenario.seats),
        )
        keys = _keys(seed, len(into))
        if hasattr(self._engine, "determinize"):
            determinize = kernels.determinizer(self._engine)
            if any(map(np.may_share_memory, sight, self.sight)):  # one of its own games
                sight = type(sight)(*(array.copy() for array in sight))
            while not determinize(read_only(sight), game, player, self._state, into, keys):
                self._grow(2 * self.slots)
        else:
            self._grow(slots)
            self._copy_sight(sight, game, into, keys)
        self._begin(into, keys)

    def load(self, position: starts.Start, seed: Any = 0, into: Any = None) -> None:
        """Fill games with a whole position. It holds what is hidden too, so this is no way to play fairly.

        Args:
            position: A `Position`, or a dict of contents that replace those of seed 0's game.
            seed: As for `determinize`. It decides only the dice and the rollouts.
            into: The games to fill. By default all are.
        """
        (into,) = _broadcast(self._targets(into))
        keys, (state,) = _keys(seed, len(into)), starts.states_of(self._shapes, [position], [0])
        self._grow(starts.slots_for(self._shapes, state))
        self._shapes.put(self._state, into, state, self.slots)
        self._begin(into, keys)

    def copy(self, game: Any, into: Any = None) -> None:
        """Copy games onto others, all at once. Each copy gets dice of its own.

        Args:
            game: The games to copy.
            into: The games to overwrite. By default all are, so `copy(parents)` makes each game a copy of
                its parent.
        """
        into, game = _broadcast(self._targets(into), _indices("game", game, self.games))
        if not (filled := self._progress["filled"][game]).all():
            raise InputError(f"game {game[~filled][0]} is empty: fill it with determinize() or load()")
        kernels.deal_dice(self._episodes, self._progress, game, dice := np.empty(len(game), np.uint64))
        copy_games, moves = kernels.copier(self._engine), game != into
        targets, sources, source = into[moves], game[moves], self._state
        is_read = np.zeros(self.games, np.bool_)
        is_read[sources] = True
        if is_read[targets].any():
            source = self._spare = self._spare or self._shapes.new(self.games, self.slots)
            copy_games(source, read := np.flatnonzero(is_read), self._state, read)
        copy_games(self._state, targets, source, sources)
        self._begin(into, dice)

    def step(self, actions: Any) -> None:
        """Play one step of each game that is under way.

        Args:
            actions: One for each of `rows`, as `Batch.step` takes them.
        """
        rows = self.rows
        checked = self._actions.checked(actions, len(rows))
        if checked.ndim > 1:
            self._controls[rows.game, rows.player, rows.slot] = checked
        self._advance(rows.info, numbers_of(checked), 1, False)
        self._rows = self._observer.look(self._read_only, self._episodes, self._everyone)

    def rollout(self, steps: int = MAX_STEPS) -> None:
        """Play random legal actions in each game, for so many steps or until it ends."""
        self._rows = None
        self._advance(
            _NO_ROWS, NO_ACTIONS, check("steps", steps, Annotated[int, between(0, MAX_STEPS)]), True
        )

    def position(self, game: int = 0) -> Position:
        """Return a copy of one game, from which a batch or a simulator can start."""
        game = check("game", game, Annotated[int, between(0, self.games - 1)])
        if not self._progress["filled"][game]:
            raise InputError(f"game {game} is empty: fill it with determinize() or load()")
        return Position(self.scenario, self._state, game)

    def __reduce__(self) -> tuple[Any, ...]:
        arrays = *self._state, self._episodes, self._progress
        return Simulator, (self.scenario, self.games, self.slots), arrays

    def __setstate__(self, arrays: tuple[Array, ...]) -> None:
        copy_into((*self._state, self._episodes, self._progress), arrays)

    def _allocate(self, slots: int) -> None:
        check_memory(self.games, self._shapes.new(1, slots))
        self.slots = slots
        """How many slots each player has."""
        self._state, self._spare = self._shapes.new(self.games, slots), None
        self._read_only, self._own_sight = read_only(self._state), self._engine.sight(self._state)
        self.sight: Sight = read_only(self._own_sight)
        """The games as an agent's `act` takes them."""
        self._controls = np.zeros((*self._everyone.shape, slots, self._actions.controls))
        self._rows = None
        self._packed = PackedArguments(
            state=self._state,
            sight=self._own_sight,
            episodes=self._episodes,
            progress=self._progress,
            controls=self._controls,
            mask=np.zeros(self._actions.count, np.bool_),
        )

    def _grow(self, slots: int) -> None:
        if slots > self.slots:
            smaller = self._state
            self._allocate(slots)
            copy_into(self._state, smaller)

    @lazy_attribute
    def _observer(self) -> Observer:
        return Observer(self.scenario, self.games, observe=False)

    @lazy_attribute
    def _compiled_advance(self) -> Callable[..., int]:
        return kernels.advancer(self._engine).bind(self._packed, _NO_ROWS, NO_ACTIONS, 0, False)

    def _advance(self, rows: Array, actions: Array, steps: int, is_random: bool) -> None:
        while (needed := self._compiled_advance(self._packed, rows, actions, steps, is_random)) > self.slots:
            self._grow(max(needed, 2 * self.slots))
            rows, actions, steps = _NO_ROWS, NO_ACTIONS, 0

    def _copy_sight(self, sight: Sight, game: Array, into: Array, keys: Array) -> None:
        """The default for an engine without `determinize`: what is hidden is that of a new game."""
        if not same_shapes(self._own_sight, sight):
            sight = copy_into(self._engine.sight(self._shapes.new(len(sight[0]), self.slots)), sight)
        seen = [np.asarray(array).take(game, axis=0) for array in sight]
        if sum(array.nbytes for array in self._own_sight) < sum(array.nbytes for array in self._state):
            starts.opener(self._engine)(self._state, into, (keys >> np.uint64(32)).astype(np.int64))
        for target, arrays in zip(self._own_sight, seen, strict=True):
            target[into] = arrays

    def _begin(self, into: Array, dice: Array) -> None:
        self._episodes["dice"][into], self._episodes["steps"][into] = dice, 0
        self._progress["filled"][into], self._progress["copies"][into], self._rows = True, 0, None

    def _targets(self, into: Any) -> Array:
        return self._all_games if into is None else _indices("into", into, self.games)

    def _results(self, ranks: bool) -> Array:
        results = np.zeros(self._everyone.shape, np.int64)
        kernels.result_reader(self._engine)(self._state, self._progress, results, ranks)
        return results


def _indices(name: str, value: Any, count: int) -> Array:
    given = flat_array(name, value)
    if given.ndim > 1 or (given.size and given.dtype.kind not in "iu"):
        raise InputError(f"{name} must be a whole number or a list of them, got {value!r}")
    if (outside := (given < 0) | (given >= count)).any():
        raise InputError(f"{name}={given[outside].flat[0]} is not from 0 to {count - 1}")
    return given


def _broadcast(into: Array, *others: Array) -> list[Array]:
    """Return int64 arrays with an entry for each game of `into`."""
    for other in others:
        if other.size not in (1, into.size):
            raise InputError(f"expected one index, or one for each of {into.size} games, got {other.size}")
    return [np.full(into.size, indices, np.int64) for indices in (into, *others)]


def _keys(seed: Any, count: int) -> Array:
    given = flat_array("seed", seed)
    if (
        given.shape not in ((), (count,))
        or (given.size and given.dtype.kind not in "iu")
        or (given < 0).any()
    ):
        raise InputError(f"seed must be a whole number from 0 to 2**64 - 1, or one for each of {count} games")
    keys = np.full(count, given, np.uint64)
    kernels.spread_seeds(keys, not given.ndim)
    return keys
