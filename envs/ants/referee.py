"""Plays one game from bots' lines, with the contest's penalties. Traces and replays are played through it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from envs.ants import protocol
from envs.ants.config import Config, GivenConfig
from envs.ants.rules import ending, opening, turn
from envs.ants.state import CRASHED, INVALID, STATUSES, TIMEOUT, UNDER_WAY, WAITING, State, new_state, sight
from envs.core import seeds
from envs.core.errors import InputError
from envs.core.kernel import Array, Compiled
from envs.core.kernel.arrays import copy_into
from envs.core.settings import validated

_FAULTS = {STATUSES[status]: status for status in (TIMEOUT, CRASHED)}


class RecordedDraws(NamedTuple):
    """The random draws of one turn of a recorded game. A cell is a pair of row and column."""

    cards: Sequence[Sequence[int]] = ()
    """The first cell of each food set that was drawn."""
    hills: Sequence[Sequence[int]] = ()
    """The hills that win a tie for a new ant. An earlier one wins over a later one."""
    food: Sequence[Sequence[int]] = ()
    """The cells on which food lands without being drawn from the deck."""
    symmetry: int = 0
    """The index of the game's symmetry among those of the map. It counts only at the start."""


@Compiled
def _set_up(state: State, seed: int) -> None:
    opening.set_up(state, 0, seed)


@Compiled
def _advance(state: State, plays: bool) -> None:
    if plays:
        turn.play_turn(state, 0)
    else:
        turn.conclude(state, 0)


class Referee:
    """Holds one game, as game 0 of its attribute `state`.

    Args:
        config: The game's settings.
        seed: The seed of its map and its random numbers.
        faults: For each player whose bot failed at the set-up, "timeout" or "crashed".
        draws: The recorded draws of the set-up. If they are given, every turn takes recorded draws too.
        strict: Whether a player that sends an invalid line is dropped.
    """

    def __init__(
        self,
        config: Config,
        seed: int = 0,
        *,
        faults: Mapping[int, str] = {},
        draws: RecordedDraws | None = None,
        strict: bool = False,
    ) -> None:
        # Whatever reads a replay or a message into a `GivenConfig` has checked it.
        self.config, self.strict = config if isinstance(config, GivenConfig) else validated(config), strict
        self.state = new_state(self.config, 1, 1)
        self._make_room()
        if draws is not None:
            if not 0 <= draws.symmetry < max(1, self.state.symmetries.shape[1]):
                raise InputError(f"the map has no symmetry {draws.symmetry}")
            self.state.games[0].scripted, self.state.games[0].symmetry = True, draws.symmetry
            self._script(draws)
        _set_up(self.state, int(seeds.checked([seed])[0]))
        self._drop(faults)
        self._advance(plays=False)

    @property
    def finished(self) -> bool:
        """Whether the game is over."""
        return bool(self.state.games[0].reason != UNDER_WAY)

    @property
    def alive(self) -> list[bool]:
        """For each player, whether it has ants and has not been dropped."""
        return [bool(ending.is_alive(self.state, 0, player)) for player in range(self.config.players)]

    def play_turn(
        self,
        answers: Sequence[Sequence[str]],
        faults: Mapping[int, str] = {},
        draws: RecordedDraws | None = None,
    ) -> list[tuple[int, int]]:
        """Play one turn.

        Args:
            answers: Each player's lines, without the closing `go`.
            faults: For each player whose bot failed in this turn, "timeout" or "crashed".
            draws: The recorded draws of this turn.

        Returns:
            For each player, how many of its lines were ignored and how many were invalid.
        """
        if len(answers) != self.config.players:
            raise InputError(f"expected lines for each of {self.config.players} players, got {len(answers)}")
        self.begin_turn(faults)
        rejected = [(0, 0)] * len(answers)
        is_heard = not faults or ending.early_end(self.state, 0) == UNDER_WAY
        for player in np.flatnonzero(np.array(self.alive) & is_heard).tolist():
            orders = protocol.read_orders(sight(self.state), 0, player, answers[player])
            self.state.ants["order"][0, player], rejected[player] = orders.actions, orders[1:]
            if self.strict and orders.invalid:
                ending.drop(self.state, 0, player, INVALID)
        self.end_turn(draws)
        return rejected

    def begin_turn(self, faults: Mapping[int, str]) -> None:
        """Do the first half of `play_turn`. The caller may then set the ants' orders in `state`."""
        if self.finished:
            raise InputError("the game is over")
        self.state.players["last_turn"][0, self.alive] = self.state.games[0].turn + 1
        self._drop(faults)

    def end_turn(self, draws: RecordedDraws | None = None) -> None:
        """Do the second half of `play_turn`, which carries out the orders."""
        if self.state.games[0].scripted:
            self._script(draws or RecordedDraws())
        self._advance(plays=True)

    def _drop(self, faults: Mapping[int, str]) -> None:
        for player, fault in faults.items():
            if fault not in _FAULTS or not 0 <= player < self.config.players:
                raise InputError(f"player {player} cannot fail with {fault!r}")
            if self.alive[player]:
                ending.drop(self.state, 0, player, _FAULTS[fault])

    def _script(self, draws: RecordedDraws) -> None:
        state = self.state = self.state._replace(script=self._cell_indices(draws.cards)[None])
        status, hills, cells = state.games[0], state.hills[0], state.cells[0].reshape(-1)
        status.script_at, hills["tie_break"] = 0, len(draws.hills)
        for tie_break, cell in enumerate(self._cell_indices(draws.hills)):
            hills["tie_break"][hills["y"] * self.config.shape[1] + hills["x"] == cell] = tie_break
        for cell in self._cell_indices(draws.food):
            if not cells["waiting"][cell]:
                state.piles[0, WAITING, status.waiting] = cell
                status.waiting += 1
            cells["waiting"][cell] += 1

    def _cell_indices(self, cells: Sequence[Sequence[int]]) -> Array:
        try:
            coordinates = np.array(cells, np.int64).reshape(-1, 2).T
            return np.asarray(np.ravel_multi_index(tuple(coordinates), self.config.shape), np.int32)
        except ValueError:
            raise InputError("a cell is off the map") from None

    def _advance(self, plays: bool) -> None:
        _advance(self.state, plays)
        status = self.state.games[0]
        if status.script_at != self.state.script.shape[1]:
            raise InputError(f"the decks cannot turn up the given food sets in turn {status.turn}")
        self._make_room()

    def _make_room(self) -> None:
        if (slots := self.state.games[0].slots_needed) > self.state.ants.shape[2]:
            larger = new_state(self.config, 1, 2 * slots)._replace(script=self.state.script)
            self.state = copy_into(larger, self.state)
