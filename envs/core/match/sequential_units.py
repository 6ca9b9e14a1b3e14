"""A match with exactly one row for each game, for libraries that know of one agent only."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from envs.core.batch.base import NO_ACTIONS, BaseBatch
from envs.core.batch.episodes import step_options
from envs.core.batch.shards import Splitter
from envs.core.batch.snapshot import check_fit, copy_by_name, flattened
from envs.core.batch.storage import Storage, check_memory, new_buffers
from envs.core.errors import InputError
from envs.core.game import State
from envs.core.kernel import Array
from envs.core.kernel.lazy import lazy_attribute
from envs.core.match import Match
from envs.core.match.opponents import Opponents, load_opponents
from envs.core.match.sequential_driver import CURSOR, new_fleet_canvas, sequential_driver
from envs.core.rows import Results, Rows, Tables
from envs.core.scenario import Scenario


class SequentialUnits(BaseBatch):
    """A batch in which each step decides for one of the learner's units, and an episode is a whole game.

    Each order reaches the game at once, so the next unit's observation and mask show it. When all units
    have their orders, an inner `Match` plays the turn. The change of the player's score is the reward of the
    turn's last decision, and `max_episode_steps` counts decisions. The arguments are those of `Match`.
    """

    def __init__(
        self,
        scenario: Scenario,
        games: int,
        opponents: Opponents | None = None,
        *,
        seat: Any = None,
        threads: int | None = None,
        autoreset: bool = True,
    ) -> None:
        unlimited, agents = scenario.replace(max_episode_steps=None), load_opponents(opponents, scenario)
        match = Match(
            unlimited, games, agents, seat=seat, threads=threads, autoreset=False, writes_rows=False
        )
        self._assemble(scenario, match, autoreset)

    def _assemble(self, scenario: Scenario, match: Match, autoreset: bool) -> None:
        super().__init__(scenario, match.games, autoreset)
        self.match = match
        """Plays the turns and the opponents, in the same `storage`."""
        self.external_agents = match.external_agents
        one_game = new_buffers(scenario, 1, 1, scenario.frame_size)
        check_memory(self.games, (array for table in one_game for array in table))
        self._buffers = new_buffers(scenario, self.games, self.games, scenario.frame_size)
        self.threads = match.threads
        self._splitters = [Splitter(self.games, self.threads) for _ in range(scenario.seats + 2)]
        """One for each call of the kernel within a step, because only some of those write many rows."""
        self._cursors = np.zeros(self.games, CURSOR)
        self._own_arrays = {"units.cursors": self._cursors} | flattened(
            dict(zip(("decisions", "endings", "results"), self._buffers, strict=True))
        )
        self.turn_done, self._ended = self._cursors["turn_done"], self._cursors["ended"]
        self._all_rows, self._all_closed = (
            Rows.filled(table, self.games, scenario.layout.shape) for table in self._buffers[:2]
        )
        self._no_endings = self._all_closed[:0], Results(*(buffer[:0] for buffer in self._buffers[2]))
        self._use(match.storage)
        self._show()

    def _parts(self) -> dict[str, Any]:
        return {"scenario": self.scenario, "match": self.match, "autoreset": self.autoreset}

    def run(self, commands: Array, actions: Array) -> Tables:
        commands = commands.copy()
        asking, ended = self._split(0, commands, actions)
        turns = 0
        while asking:
            self.match.run(commands, NO_ACTIONS)
            if self.match.storage is not self.storage:
                self._use(self.match.storage)
            turns = min(turns + 1, len(self._splitters) - 1)
            asking, ended = self._split(turns, commands, actions)
            if ended:
                self._check_decided()
        if ended or self._shows_copies:
            self._show()
        return self.rows, self.closed, self.finished

    def stage(self, states: Mapping[int, State]) -> None:
        self.match.stage(states)

    def arrays(self) -> dict[str, Array]:
        return self.match.arrays() | self._own_arrays

    def load(self, arrays: Mapping[str, Array]) -> None:
        check_fit(arrays, self._own_arrays)
        self.match.load({name: array for name, array in arrays.items() if name not in self._own_arrays})
        copy_by_name(self._own_arrays, arrays)
        if self.match.storage is not self.storage:
            self._use(self.match.storage)
        self._fleet.is_current[:] = False
        self._show()

    @lazy_attribute
    def _advance(self) -> Callable[..., tuple[int, int]]:
        advance = sequential_driver(self.scenario.engine, self.scenario.view)
        return advance.bind(self._packed, self._all_play, NO_ACTIONS, True, 0, 0, 0)

    def _split(self, turns: int, commands: Array, actions: Array) -> tuple[int, int]:
        """Advance all games after this many turns of a step, on several threads if that is worthwhile."""
        splitter, is_new_step = self._splitters[turns], turns == 0
        if next(splitter.is_small, False):
            return self._advance(self._packed, commands, actions, is_new_step, 0, self.games, 0)
        work = partial(self._advance, self._packed, commands, actions, is_new_step)
        asking = ended = 0
        for more_asking, more_ended in splitter.split(work, self.rows.game)[1]:
            asking, ended = asking + more_asking, ended + more_ended
        return asking, ended

    def _use(self, storage: Storage) -> None:
        super()._use(storage)
        options = step_options(self.scenario, self.autoreset)
        self._fleet = new_fleet_canvas(self.scenario, storage)
        source = storage.source._replace(canvas=self._fleet)
        self._packed = storage.packed(self._buffers, source=source, options=options, cursors=self._cursors)

    def _check_decided(self) -> None:
        """An episode without a step cannot be shown, and new games like it might follow for ever."""
        for game in self._ended.nonzero()[0].tolist():
            if not self._cursors["decisions"][game] and not self.episodes["live"][game]:
                result = self._buffers[2].info[game]
                raise InputError(
                    f"{self.scenario.spec} ends before seat {result.seat} decides, with seed {result.seed}"
                )

    def _show(self) -> None:
        """Select the tables' rows. While all games are under way, `rows` is a view that stays up to date."""
        (live,), (ended,) = self.episodes["live"].nonzero(), self._ended.nonzero()
        self._shows_copies = len(live) < self.games or len(ended) > 0
        self.rows = self._all_rows if len(live) == self.games else self._all_rows.take(live)
        self.closed, self.finished = self._no_endings
        if len(ended):
            self.closed = self._all_closed.take(ended)
            self.finished = Results(*[buffer.take(ended, axis=0) for buffer in self._buffers[2]])
