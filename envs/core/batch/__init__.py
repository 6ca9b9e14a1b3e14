"""The packed batch: many games that one compiled call steps. Every other interface wraps it.

Begin with `Batch` here and the methods that it has from `base`, and then read `driver`, the compiled loop.
`storage` allocates the arrays, `engine_kernels` writes rows, `episodes` holds rewards back until they are
due, `shards` splits a step between threads, and `boards` draws whole games.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

import numpy as np

from envs.core.batch.base import NO_ACTIONS, BaseBatch
from envs.core.batch.boards import LEARNER, Planes, cell_finder
from envs.core.batch.driver import driver
from envs.core.batch.episodes import RESUME, START, TEAM, EpisodeState, Teams, begin_episode, step_options
from envs.core.batch.shards import Driver, Shards
from envs.core.batch.snapshot import check_fit, check_names, copy_by_name
from envs.core.batch.storage import Storage, check_memory
from envs.core.errors import InputError
from envs.core.game import State
from envs.core.kernel import Array, Compiled
from envs.core.kernel.lazy import lazy_attribute
from envs.core.position.slots import Shapes
from envs.core.position.starts import slots_for
from envs.core.process.threads import MAX_THREADS, available_cores
from envs.core.rows import Tables
from envs.core.scenario import Scenario
from envs.core.settings import between, check

MAX_GAMES = 100_000
_TEAMS = "teams"

Games = Annotated[int, between(1, MAX_GAMES)]
Threads = Annotated[int, between(1, MAX_THREADS)]


@Compiled
def _begin_episodes(tracked: EpisodeState, options: Array, games: Array) -> None:
    for game in games:
        begin_episode(tracked, options[0], game)


class Batch(BaseBatch):
    """Many games of one scenario, in which the caller plays every seat. A step plays one turn of each game.

    After `reset` and after each `step`, read `closed` and then `rows`. These tables are views of buffers
    that the next step overwrites, so copy what you keep.

    Args:
        scenario: The game and its settings, from `envs.scenario`.
        games: How many games to play side by side.
        threads: The most threads that a step may use. By default it is the number of available cores.
        autoreset: Whether a game that ends is replaced within the same step. Otherwise it stays, and has
            no rows.
        observe: Whether rows have observations. Scripted bots need none, and play faster without them.
        writes_rows: Whether a step writes rows. Otherwise the caller gives its orders to the engine
            itself, as `SequentialUnits` does.
    """

    def __init__(
        self,
        scenario: Scenario,
        games: int,
        *,
        threads: int | None = None,
        autoreset: bool = True,
        observe: bool = True,
        writes_rows: bool = True,
    ) -> None:
        super().__init__(scenario, check("games", games, Games), autoreset)
        self.threads = available_cores() if threads is None else check("threads", threads, Threads)
        self.observe, self.writes_rows = observe, writes_rows
        self._teams: dict[str, Array] = {}
        """Once teams are tracked, their `TEAM` records under the name that the driver and snapshots use."""
        self._planes: dict[int | None, Planes] = {}
        """The states by the seat that they are drawn for, and the boards under `None`."""
        self._cells = np.zeros((0, 2), np.int64)
        self._staged_states: dict[int, State] = {}
        self._staged_slots = 0
        self._shards = Shards(self.games, self.threads)
        frame_size = scenario.frame_size if observe else 0
        self._new_storage = partial(Storage, scenario, frame_size=frame_size, has_rows=writes_rows)
        slots = scenario.engine.slots_needed(scenario.engine.new_state(scenario.config, 1, 1), 0)
        check_memory(self.games, self._new_storage(1, slots).arrays().values())
        self._use(self._new_storage(self.games, slots))
        self._show(0, 0, 0)

    def run(self, commands: Array, actions: Array) -> Tables:
        given = self._place_staged(commands) if self._staged_states else commands
        if next(self._shards.is_small, False):
            rows, closed, finished, slots = self._driver(self._packed, given, actions, 0, self.games, 0)
        else:
            rows, closed, finished, slots = self._shards.step(
                self._driver, self._packed, given, actions, self.rows.game
            )
        if (rows, closed, finished) != self._lengths:
            self._show(rows, closed, finished)
        if slots > self.storage.slots:
            self._grow(max(slots, 2 * self.storage.slots))
        if self.external_agents:
            self._tell_external({*self.finished.game.tolist(), *np.flatnonzero(commands == START).tolist()})
        return self.rows, self.closed, self.finished

    def reset(self, seed: Any = None, which: Any = None, position: Any = None) -> Tables:
        self._forget_planes()
        return super().reset(seed, which, position)

    def stage(self, states: Mapping[int, State]) -> None:
        shapes, distinct = Shapes(self.scenario), {id(state): state for state in states.values()}
        slots = max((slots_for(shapes, state) for state in distinct.values()), default=0)
        if slots > self.storage.slots:
            check_memory(self.games, self._new_storage(1, slots).arrays().values())
        self._staged_states, self._staged_slots = dict(states), slots

    def boards(self) -> Array:
        """Return each player's whole board, with only what that player may know and its own planes first.

        The result is read-only, and the next call overwrites it: uint8, shape
        `(games, seats, *scenario.board_layout.shape)`.
        """
        if None not in self._planes:
            draw, layout = self.scenario.boards.draw_board, self.scenario.board_layout
            self._planes[None] = Planes(draw, layout, self.games, [*range(self.scenario.seats)], False)
        return self._drawn(None)

    def states(self, seat: int | None = None) -> Array:
        """Return each game with nothing hidden, for a centralised critic.

        The result is read-only, and the next call for the same `seat` overwrites it: uint8, shape
        `(games, *scenario.state_layout.shape)`.

        Args:
            seat: The player whose planes come first. By default it is the learner in each game of a `Match`,
                and otherwise player 0.
        """
        key = (
            LEARNER
            if seat is None
            else check("seat", seat, Annotated[int, between(0, self.scenario.seats - 1)])
        )
        if key not in self._planes:
            draw, layout = self.scenario.boards.draw_state, self.scenario.state_layout
            self._planes[key] = Planes(draw, layout, self.games, [key], True)
        return self._drawn(key)

    def cells(self) -> Array:
        """Return the y and the x of each row's unit on `boards` and `states`: int64, shape `(rows, 2)`.

        The next call overwrites the result.
        """
        find_cells = cell_finder(self.scenario.boards)
        if len(self._cells) < len(self.rows):
            self._cells = np.zeros((2 * len(self.rows), 2), np.int64)
        find_cells(self.sight, self.rows.info, self._cells)
        return self._cells[: len(self.rows)]

    def track_teams(self) -> None:
        """Make every step from now on fill `teams`. Snapshots and copies of the batch then do so too."""
        if not self._teams:
            self._teams = {_TEAMS: np.zeros((self.games, self.scenario.seats), TEAM)}
            self._use(self.storage)
            with suppress(AttributeError):  # no step has needed it yet
                del self._driver

    @property
    def teams(self) -> Teams:
        """Each player's reward for the last step, and whether its game ended. Call `track_teams` first."""
        if not self._teams:
            raise InputError("call track_teams() before the first step whose teams you read")
        return Teams(*(self._teams[_TEAMS][column] for column in Teams._fields))

    def arrays(self) -> dict[str, Array]:
        sizes = np.array([self.games, self.storage.slots, *self._lengths])
        return self.storage.arrays(self._lengths) | {"sizes": sizes} | self._teams

    def load(self, arrays: Mapping[str, Array]) -> None:
        games, slots, *lengths = arrays["sizes"].tolist()
        storage = self.storage if slots == self.storage.slots else self._new_storage(games, slots)
        targets = storage.arrays(lengths)
        teams = np.zeros((games, self.scenario.seats), TEAM)
        if _TEAMS in arrays:
            targets[_TEAMS] = teams
        check_fit(arrays, targets)
        check_names(arrays, {*targets, "sizes"})
        copy_by_name(targets, arrays)
        if storage is not self.storage:
            self._use(storage)
        if self._teams or _TEAMS in arrays:
            self.track_teams()
            self._teams[_TEAMS][:] = teams
        self._forget_planes()
        self._show(*lengths)
        self._tell_external(range(self.games))

    def _parts(self) -> dict[str, Any]:
        names = "scenario", "games", "threads", "autoreset", "observe", "writes_rows"
        return {name: getattr(self, name) for name in names}

    _assemble: Any = __init__

    @lazy_attribute
    def _driver(self) -> Driver:
        game, options = self.scenario.game, self.scenario.options
        bonuses = game.engine if options.bonus is None else game.bonuses[options.bonus]
        step = driver(game.engine, game.views[options.view], bonuses, bool(self._teams))
        return step.bind(self._packed, self._all_play, NO_ACTIONS, 0, 0, 0)

    def _use(self, storage: Storage) -> None:
        super()._use(storage)
        options = step_options(self.scenario, self.autoreset, self.writes_rows)
        self._packed = storage.packed(storage.buffers, options=options, **self._teams)
        self._shards.use(storage.buffers, self.scenario.seats * storage.slots)

    def _place_staged(self, commands: Array) -> Array:
        """Begin the staged games' episodes, and return the commands that leave their states as they are."""
        states, self._staged_states, shapes = self._staged_states, {}, Shapes(self.scenario)
        if self._staged_slots > self.storage.slots:
            self._grow(self._staged_slots)
        for game, state in states.items():
            shapes.put(self.storage.state, [game], state, self.storage.slots)
        _begin_episodes(self.storage.tracked, self._packed.options, np.array(list(states)))
        commands = commands.copy()
        commands[list(states)] = RESUME
        return commands

    def _grow(self, slots: int) -> None:
        larger = self._new_storage(self.games, slots)
        copy_by_name(larger.arrays(), self.storage.arrays(self._lengths))
        self._use(larger)
        self._show(*self._lengths)

    def _drawn(self, key: int | None) -> Array:
        if not self.started:
            raise InputError("call reset() before boards() or states()")
        return self._planes[key].of(self.storage)

    def _forget_planes(self) -> None:
        for planes in self._planes.values():
            planes.forget()

    def _show(self, *lengths: int) -> None:
        self._lengths = lengths
        self.rows, self.closed, self.finished = self.storage.tables(*lengths)

    def _tell_external(self, ended: Collection[int]) -> None:
        for agent in self.external_agents:
            agent.follow(self.state, self.sight, self.seeds, ended)
