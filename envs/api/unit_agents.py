"""PettingZoo agents that come and go with the units."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from envs.api.roster import Roster, Step, name_of
from envs.core import defaults
from envs.core.kernel import Array
from envs.core.rows import Rows

_Shown: TypeAlias = tuple[int, Array, Array]
"""A unit's player, observation and mask."""


class UnitAgents(Roster):
    """Makes each unit an agent from its first decision to its end.

    `living` lists them from the oldest on. In a game whose units may wait, it holds what each was last shown.
    """

    def reset(self) -> None:
        super().reset()
        seats = range(self.batch.scenario.seats)
        self._deciding_templates = np.array([self._new_template(seat, decides=True) for seat in seats])
        self._other_templates = [self._new_template(seat, decides=False) for seat in seats]
        self._templates = [*self._deciding_templates, *self._other_templates]
        self._names = np.empty((len(seats), 0), object)
        """By player and slot, so that only a birth costs the time to write a name."""
        self._ended: list[tuple[str, _Shown, float, bool]] = []
        self._units_may_wait = self.batch.scenario.engine.must_act is not defaults.must_act
        self.living, self.deciding = {}, []

    def close(self, closed: Rows) -> None:
        ended = [self._names[unit] for unit in zip(closed.player.tolist(), closed.slot.tolist(), strict=True)]
        outcomes = closed.reward.tolist(), closed.terminated.tolist()
        self._ended += zip(ended, self._copies(closed), *outcomes, strict=False)
        for name in ended:
            del self.living[name]

    def show(self, is_over: bool) -> Step:
        rows, living = self.batch.rows, self.living
        newborn = rows.first.nonzero()[0].tolist()
        if newborn:
            self._name(rows, newborn)
        if newborn or self._ended or not len(living) == len(rows.info) == len(self.deciding):
            self.deciding = self._names[rows.player, rows.slot].tolist()
            self._row_templates = self._deciding_templates.take(rows.player).tolist()
            self._blank: dict[str, Any] = dict.fromkeys(self.deciding, False)
            self._no_rewards = dict.fromkeys(self._blank, 0.0)
        self._note_results(is_over)
        names, blank, rewards = self.deciding, self._blank, self._no_rewards.copy()
        step: Step = blank.copy(), rewards, blank.copy(), blank.copy(), blank.copy()
        self._fill(step, names, self._row_templates, rows)
        if len(paid := rows.reward.nonzero()[0]):
            for row, reward in zip(paid.tolist(), rows.reward[paid].tolist(), strict=True):
                rewards[names[row]] = reward
        for name, shown, reward, terminated in self._ended:
            self._add(step, name, shown, reward, terminated, not terminated)
        self._ended.clear()
        if self._units_may_wait:
            self._add_waiting(step)
        return step

    def _name(self, rows: Rows, newborn: list[int]) -> None:
        if (more := self.batch.storage.slots - self._names.shape[1]) > 0:
            self._names = np.pad(self._names, ((0, 0), (0, more)))
        for row in newborn:
            player = rows.player.item(row)
            self._names[player, rows.slot.item(row)] = name = name_of(player, rows.id.item(row))
            self.living[name] = None

    def _copies(self, table: Rows) -> Iterator[_Shown]:
        arrays = self.adapter.export(table.observation), table.mask.astype(np.int8)
        return zip(table.player.tolist(), *arrays, strict=False)

    def _add_waiting(self, step: Step) -> None:
        """A unit that waits for its turn keeps the observation and the mask of its last decision."""
        self.living.update(zip(self.deciding, self._copies(self.batch.rows), strict=True))
        for name, (player, observation, mask) in self.living.items():
            if name not in self._blank:
                self._add(step, name, (player, observation.copy(), mask.copy()), 0.0, False, False)

    def _add(
        self, step: Step, name: str, shown: _Shown, reward: float, terminated: bool, truncated: bool
    ) -> None:
        """Add an agent that does not decide."""
        observations, rewards, terminations, truncations, infos = step
        player, observations[name], mask = shown
        rewards[name], terminations[name], truncations[name] = reward, terminated, truncated
        infos[name] = info = self._other_templates[player].copy()
        if "action_mask" in info:
            info["action_mask"] = mask
