"""A batch with its own lineup of agents in each game, for leagues and servers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from envs.core.agent import Agent
from envs.core.batch import Batch
from envs.core.batch.driver import HOLD, PLAY
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.observer import Observer
from envs.core.rows import Rows
from envs.core.scenario import Scenario

CALLER = -1
"""In place of an agent's number: the caller finds this seat's actions."""


class AgentBatch(Batch):
    """`seating` gives, by game and seat, a number in `agents` or `CALLER`. Games that end are not replaced.

    Call `decide` once after `reset` and after each step, and pass its actions to `step_unchecked`.
    """

    _observers: Mapping[int, Observer] = {}

    def __init__(
        self, scenario: Scenario, agents: Sequence[Agent], seating: Any, *, threads: int | None = None
    ) -> None:
        identities = [id(agent) for agent in agents]  # an agent that is listed twice still acts once a step
        self.seating = np.array([*map(identities.index, identities), CALLER])[np.asarray(seating)]
        super().__init__(scenario, len(self.seating), threads=threads, autoreset=False, observe=False)
        self._agents = {number: agents[number] for number in np.unique(self.seating) if number != CALLER}
        self._observers = {
            number: Observer(scenario.seen_by(agent.options), self.games)
            for number, agent in self._agents.items()
            if agent.options
        }
        self._commands = {
            number: np.where((self.seating == number).any(axis=1), PLAY, HOLD).astype(np.uint8)
            for number in self._observers
        }
        self._show_observers()
        for agent in self._agents.values():
            agent.start(self.games)
            self.invite(agent)

    def decide(self) -> Array:
        """The agents' checked actions for `rows`, and 0 in the caller's rows."""
        deciders = self.seating[self.rows.game, self.rows.player]
        actions = np.zeros(len(deciders), np.int64)
        for number, agent in self._agents.items():
            places = np.flatnonzero(deciders == number)
            rows = self._rows_of(number, places)
            if len(rows):
                chosen = agent.act(self.sight, rows)
                try:
                    actions[places] = self._orders(chosen, rows)
                except InputError as error:
                    raise InputError(f"the agent {type(agent).__name__}: {error}") from None
        return actions

    def _adopt(self, groups: dict[str, Any]) -> None:
        super()._adopt(groups)
        self._show_observers()

    def _show_observers(self) -> None:
        for number, observer in self._observers.items():
            observer.watch(self.state, self._ledger.episodes, self.seating == number)

    def _rows_of(self, number: int, places: Array) -> Rows:
        if observer := self._observers.get(number):
            return observer.look(self._commands[number])
        if len(places) == len(self.rows):
            return self.rows
        rows = self.rows[places]
        rows.info.flags.writeable = False  # like every batch's, so that agents' kernels compile once
        return rows
