"""PettingZoo agents that come and go with the units."""

from typing import Any

import numpy as np

from envs.api.roster import Infos, Roster, Step, name_of
from envs.core import defaults
from envs.core.rows import Rows


class UnitAgents(Roster):
    """Makes each unit an agent from its first decision to its end. `living` lists them from the oldest on."""

    def reset(self) -> None:
        super().reset()
        seats = range(self.batch.scenario.seats)
        self._deciding_templates = np.array([self._new_template(seat, decides=True) for seat in seats])
        self._other_templates = [self._new_template(seat, decides=False) for seat in seats]
        self._templates = [*self._deciding_templates, *self._other_templates]
        self._names = np.empty((len(seats), 0), object)
        """By player and slot, so that only a birth costs the time to write a name."""
        self._ended: list[tuple[str, int, float, bool, Any, Any]] = []
        self._units_may_wait = self.batch.scenario.engine.must_act is not defaults.must_act
        self.living, self.deciding = {}, []

    def close(self, closed: Rows) -> None:
        players, names = closed.player.tolist(), self._names
        ended = [names[unit] for unit in zip(players, closed.slot.tolist(), strict=True)]
        arrays = self.adapter.export(closed.observation), closed.mask.astype(np.int8)
        self._ended += zip(
            ended, players, closed.reward.tolist(), closed.terminated.tolist(), *arrays, strict=False
        )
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
        if self._ended:
            self._add_ended(step)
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

    def _add_ended(self, step: Step) -> None:
        observations, rewards, terminations, truncations, infos = step
        for name, player, reward, terminated, observation, mask in self._ended:
            observations[name], rewards[name] = observation, reward
            terminations[name], truncations[name] = terminated, not terminated
            infos[name] = info = self._other_templates[player].copy()
            if "action_mask" in info:
                info["action_mask"] = mask
        self._ended.clear()

    def _add_waiting(self, step: Step) -> None:
        """A unit that waits for its turn keeps the observation and the mask of its last decision."""
        observations, rewards, terminations, truncations, infos = step
        for name in [name for name in self.living if name not in infos]:
            observations[name], rewards[name] = self._latest[0][name].copy(), 0.0
            terminations[name] = truncations[name] = False
            latest = self._latest[1][name]
            infos[name] = info = self._other_templates[latest["player"]].copy()
            if "action_mask" in info:
                info["action_mask"] = latest["action_mask"].copy()
        self._latest: tuple[dict[str, Any], Infos] = observations.copy(), infos.copy()
