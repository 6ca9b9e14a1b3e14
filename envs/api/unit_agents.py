"""PettingZoo agents that come and go with the units."""

import numpy as np

from envs.api.agent_ids import Info, Roster, Step, name_of
from envs.core.rows import Rows


class UnitAgents(Roster):
    """Makes each unit an agent from its first decision to its end. `living` lists them from the oldest on."""

    def reset(self) -> None:
        seats = range(self.batch.scenario.seats)
        self._deciding_infos = np.array([self.new_info(seat, decides=True) for seat in seats])
        self._other_infos = np.array([self.new_info(seat, decides=False) for seat in seats])
        self._all_infos: list[Info] = [*self._deciding_infos, *self._other_infos]
        self._closed: list[Rows] = []
        self._units: bytes | None = None
        """The ids and players of the rows that `deciding` names."""
        self.living = {}

    def close(self, closed: Rows) -> None:
        self._closed.append(Rows(closed.info.copy(), closed.observation.copy(), closed.mask.copy()))

    def show(self) -> Step:
        rows = self.batch.rows
        if (units := rows.id.tobytes() + rows.player.tobytes()) != self._units:
            self._units, self.deciding = units, _names(rows)
            self._infos = self._deciding_infos[rows.player].tolist()
            self._blank = dict.fromkeys(self.deciding, False)
            self._no_rewards = dict.fromkeys(self._blank, 0.0)
            self.living.update(self._blank)
        self.note_results(self._all_infos)
        blank = self._blank
        step: Step = blank.copy(), self._no_rewards.copy(), blank.copy(), blank.copy(), blank.copy()  # type: ignore[assignment]
        self.fill(step, self.deciding, self._infos, rows.observation, rows.mask)
        for row in rows.reward.nonzero()[0].tolist():
            step[1][self.deciding[row]] = rows.reward.item(row)
        while self._closed:
            self._add_ended(step, self._closed.pop(0))
        if len(self.living) > len(blank):
            self._add_waiting(step)
        self._latest = step[0].copy(), step[4].copy()
        return step

    def _add_ended(self, step: Step, closed: Rows) -> None:
        _, rewards, terminations, truncations, _ = step
        names = _names(closed)
        self.fill(step, names, self._other_infos[closed.player].tolist(), closed.observation, closed.mask)
        for name, reward, terminated in zip(
            names, closed.reward.tolist(), closed.terminated.tolist(), strict=True
        ):
            rewards[name], terminations[name], truncations[name] = reward, terminated, not terminated
            del self.living[name]

    def _add_waiting(self, step: Step) -> None:
        """A unit that waits for its turn keeps the observation and the mask of its last decision."""
        observations, rewards, terminations, truncations, infos = step
        for name in [name for name in self.living if name not in infos]:
            observations[name], rewards[name] = self._latest[0][name].copy(), 0.0
            terminations[name] = truncations[name] = False
            latest = self._latest[1][name]
            infos[name] = self._other_infos[latest["player"]].copy()
            if "action_mask" in latest:
                infos[name]["action_mask"] = latest["action_mask"].copy()


def _names(rows: Rows) -> list[str]:
    return list(map(name_of, rows.player.tolist(), rows.id.tolist()))
