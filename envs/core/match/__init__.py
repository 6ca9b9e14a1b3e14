"""A batch in which the learner has one seat of each game, and agents play the others."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from envs.core.batch import Batch
from envs.core.batch.episodes import DRAWN_SEAT
from envs.core.batch.snapshot import Snapshot, misfit
from envs.core.errors import InputError
from envs.core.kernel import Array, Compiled
from envs.core.match.opponents import Opponent, Opponents, load_opponents
from envs.core.rows import Results, Rows
from envs.core.scenario import Scenario
from envs.core.settings import flat_array


@Compiled
def _note_orders(accounts: Array, info: Array, actions: Array) -> None:
    for at in range(len(info)):
        row = info[at]
        accounts[row.game, row.player, row.slot].action = actions[at]


class Match(Batch):
    """`rows` and `closed` hold the learner's units alone. `finished.score`, `rank` and `won` are its own.

    `seat` is one number, or one for each game; by default each game's seed draws it.
    A step is one turn, and a game in which the learner has nothing to decide has no rows in it.
    Opponents decide as soon as a turn begins, and their orders reach the game together with the learner's.
    """

    _opponents: Sequence[Opponent] = ()

    def __init__(
        self,
        scenario: Scenario,
        games: int,
        opponents: Opponents | None = None,
        *,
        seat: Any = None,
        threads: int | None = None,
        autoreset: bool = True,
        observe: bool = True,
    ) -> None:
        super().__init__(scenario, games, threads=threads, autoreset=autoreset, observe=observe)
        self._ledger.episodes["seating"] = DRAWN_SEAT if seat is None else self._checked_seat(seat)
        self.opponents = load_opponents(opponents, scenario)
        """The agent in each seat after the learner's."""
        self._seat_opponents()
        for opponent in self._opponents:
            opponent.agent.start(self.games)

    @property
    def seats(self) -> Array:
        """The learner's seat in each game."""
        return self._ledger.episodes["seat"].copy()

    def snapshot(self) -> Snapshot:
        """Copy all games, and the opponents' orders and memory."""
        arrays = super().snapshot().arrays
        for index, opponent in enumerate(self._opponents):
            arrays |= {f"opponent{index}.{name}": array.copy() for name, array in opponent.arrays().items()}
        return Snapshot(self._spec, arrays)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {
            "opponents": self.opponents,
            "seating": self._ledger.episodes["seating"].copy(),
        }

    def __setstate__(self, saved: dict[str, Any]) -> None:
        super().__setstate__(saved | {"snapshot": None})
        self._ledger.episodes["seating"], self.opponents = saved["seating"], saved["opponents"]
        self._seat_opponents()
        if saved["snapshot"]:
            self.restore(saved["snapshot"])

    def _checked_seat(self, seat: Any) -> Array:
        given, seats = flat_array("seat", seat), self.scenario.seats
        if given.shape not in ((), (self.games,)) or given.dtype.kind not in "iu":
            raise InputError(f"seat must be a whole number, or one for each of {self.games} games")
        if (outside := (given < 0) | (given >= seats)).any():
            raise InputError(f"seat {given[outside].flat[0]} is not from 0 to {seats - 1}")
        return given

    def _seat_opponents(self) -> None:
        distinct = {id(agent): agent for agent in self.opponents}.values()
        self._opponents = [Opponent(agent, self.opponents, self.scenario, self.games) for agent in distinct]
        self._show_opponents()
        for agent in distinct:
            self.invite(agent)

    def _adopt(self, groups: dict[str, Any]) -> None:
        super()._adopt(groups)
        self._show_opponents()

    def _show_opponents(self) -> None:
        for opponent in self._opponents:
            opponent.observer.watch(self.state, self._ledger.episodes, opponent.plays)

    @cached_property
    def _note_orders(self) -> Callable[[Array, Array, Array], None]:
        return _note_orders.bind(self._ledger.accounts, self._filled_rows(0).info, np.zeros(0, np.int64))

    def _restore_rest(self, arrays: Mapping[str, Array]) -> None:
        parts: dict[str, dict[str, Array]] = {f"opponent{index}": {} for index in range(len(self._opponents))}
        for name, array in arrays.items():
            owner, _, field = name.partition(".")
            if owner not in parts:
                raise misfit(name)
            parts[owner][field] = array
        pairs = zip(self._opponents, parts.values(), strict=True)
        for restore in [opponent.restorer(part) for opponent, part in pairs]:
            restore()

    def _run(self, commands: Array, actions: Array) -> tuple[Rows, Rows, Results]:
        tables = Batch._run(self, commands, actions)
        for opponent in self._opponents:
            rows = opponent.observer.look(commands)
            if len(rows.info):
                chosen = opponent.agent.act(self.sight, rows)
                try:
                    chosen = self._orders(chosen, rows)
                except InputError as error:
                    raise InputError(f"the opponent {type(opponent.agent).__name__}: {error}") from None
                self._note_orders(self._ledger.accounts, rows.info, chosen)
        return tables
