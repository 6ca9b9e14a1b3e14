"""Batches and single games in which agents play some of the seats.

Begin with `Match` here. `seated_agent` is how all of them run an agent, and `agent_threads` gives it several
threads. `sequential_units` and its `sequential_driver` serve libraries that know of one agent only,
`agent_batch` serves leagues and servers, and `agent_runner` serves a game that another program runs.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from envs.core.agent import Agent
from envs.core.batch import Batch
from envs.core.batch.episodes import DRAWN_SEAT
from envs.core.errors import InputError
from envs.core.kernel import Array, Compiled
from envs.core.match.opponents import Opponents, load_opponents
from envs.core.match.seated_agent import SeatedAgent
from envs.core.rows import Tables
from envs.core.scenario import Scenario
from envs.core.settings import flat_array


def new_batch(
    scenario: Scenario, games: int, opponents: Opponents | None, seat: Any, **options: Any
) -> Batch:
    """Return a `Match` if opponents or a seat are given, and otherwise a `Batch` of all seats."""
    if opponents is None and seat is None:
        return Batch(scenario, games, **options)
    return Match(scenario, games, opponents, seat=seat, **options)


@Compiled
def _store_actions(units: Array, info: Array, actions: Array) -> None:
    for at in range(len(info)):
        row = info[at]
        units[row.game, row.player, row.slot].action = actions[at]


class Match(Batch):
    """A batch in which the caller, called the learner, has one seat of each game and agents play the others.

    `rows` and `closed` hold only the learner's units, and `finished.score`, `rank` and `won` are the
    learner's. A step is one turn, so a game in which the learner has nothing to decide has no rows in that
    step. Opponents decide as soon as a turn begins, and their orders reach the game with the learner's.

    Args:
        scenario: The game and its settings, from `envs.scenario`.
        games: How many games to play side by side.
        opponents: An agent or its name for all other seats, or a list with one for each seat after the
            learner's. The default is "rule".
        seat: The learner's seat: one number, or one for each game. By default each game's seed draws it.
        **options: `threads`, `autoreset` and the other keywords of `Batch`.
    """

    opponents: list[Agent]
    """The agent in each seat after the learner's."""

    def __init__(
        self,
        scenario: Scenario,
        games: int,
        opponents: Opponents | None = None,
        *,
        seat: Any = None,
        **options: Any,
    ) -> None:
        super().__init__(scenario, games, **options)
        seating = DRAWN_SEAT if seat is None else self._checked_seat(seat)
        self._seat(seating, load_opponents(opponents, scenario))
        for opponent in self._seated.values():
            opponent.agent.start(self.games)

    @property
    def seats(self) -> Array:
        """The learner's seat in each game: int32, shape `(games,)`."""
        return self.episodes["seat"].copy()

    def run(self, commands: Array, actions: Array) -> Tables:
        tables = Batch.run(self, commands, actions)
        for opponent in self._seated.values():
            rows = opponent.observer.look(self.state, self.episodes, opponent.seats, commands)
            if len(rows.info):
                chosen = opponent.act(self.sight, rows, len(self.external_agents) > 0)
                if chosen.ndim > 1:
                    chosen = self.numbered(chosen, rows)
                _store_actions.bound(self.storage.tracked.units, rows.info, chosen)
        return tables

    def arrays(self) -> dict[str, Array]:
        arrays = super().arrays()
        for prefix, opponent in self._seated.items():
            arrays |= {prefix + name: array for name, array in opponent.arrays().items()}
        return arrays

    def load(self, arrays: Mapping[str, Array]) -> None:
        own, restorers = dict(arrays), []
        for prefix, opponent in self._seated.items():
            theirs = {name.removeprefix(prefix): own.pop(name) for name in arrays if name.startswith(prefix)}
            restorers += opponent.restorers(theirs)
        super().load(own)
        for restore in restorers:
            restore()

    def _parts(self) -> dict[str, Any]:
        return super()._parts() | {"seating": self.episodes["seating"].copy(), "opponents": self.opponents}

    def _assemble(self, seating: Array, opponents: list[Agent], **arguments: Any) -> None:
        """Unlike `__init__`, this does not make the opponents forget."""
        super().__init__(**arguments)
        self._seat(seating, opponents)

    def _checked_seat(self, seat: Any) -> Array:
        given, seats = flat_array("seat", seat), self.scenario.seats
        if given.shape not in ((), (self.games,)) or given.dtype.kind not in "iu":
            raise InputError(f"seat must be a whole number, or one for each of {self.games} games")
        if (outside := (given < 0) | (given >= seats)).any():
            raise InputError(f"seat {given[outside].flat[0]} is not from 0 to {seats - 1}")
        return given

    def _seat(self, seating: Array | int, opponents: list[Agent]) -> None:
        self.episodes["seating"], self.opponents = seating, opponents
        self._seated: dict[str, SeatedAgent] = {}
        """Each distinct opponent, by the prefix of its arrays in a snapshot."""
        for index, agent in enumerate({id(agent): agent for agent in opponents}.values()):
            seats = np.tile([False, *(other is agent for other in opponents)], (self.games, 1))
            label = f"the opponent {type(agent).__name__}"
            self._seated[f"opponent{index}."] = SeatedAgent(agent, self.scenario, seats, label, self.threads)
            self.invite(agent)
