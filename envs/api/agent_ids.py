"""Rows as PettingZoo's dicts by agent. Python's cost for each agent sets that interface's speed."""

from typing import Any, TypeAlias

import numpy as np

from envs.api.adapter import Adapter
from envs.core.kernel import Array
from envs.core.rows import Rows

Infos: TypeAlias = dict[str, dict[str, Any]]
Step: TypeAlias = tuple[dict[str, Array], dict[str, float], dict[str, bool], dict[str, bool], Infos]

_KEPT_ROSTERS = 16  # enough for players who move in turn


def name_of(player: int, unit: int) -> str:
    return f"player_{player}_unit_{unit}"


class AgentIds:
    """The agents of a table's rows."""

    def __init__(self, names: list[str], infos: list[dict[str, Any]]) -> None:
        self.names, self._infos = names, infos
        # Copying a dict takes a tenth of the time of filling one.
        self.unflagged = dict.fromkeys(names, False)
        self._unpaid = dict.fromkeys(self.unflagged, 0.0)

    def read(self, rows: Rows, presenter: Adapter, decides: bool) -> Step:
        names, blank = self.names, self.unflagged
        step: Any = blank.copy(), self._unpaid.copy(), blank.copy(), blank.copy(), blank.copy()
        observations, rewards, terminations, truncations, infos = step
        columns = self._infos, presenter.export(rows.observation), rows.mask.astype(np.int8)
        # A strict `zip` would run into each array's end, where NumPy takes the time to word an error.
        for name, info, observation, mask in zip(names, *columns, strict=False):
            infos[name] = own = info.copy()
            observations[name], own["action_mask"] = observation, mask
        for row in rows.reward.nonzero()[0].tolist():
            rewards[names[row]] = rows.reward.item(row)
        if not decides:
            for name, terminated, truncated in zip(names, rows.terminated, rows.truncated, strict=False):
                terminations[name], truncations[name] = bool(terminated), bool(truncated)
                infos[name]["decides"] = False
        for info in infos.values() if presenter.continuous else ():
            del info["action_mask"]  # PettingZoo would pass it to `sample`, which a Box refuses
        return step


class _Names(dict[int, str]):
    """By id x seats + player."""

    def __init__(self, seats: int) -> None:
        self._seats = seats

    def of(self, rows: Rows) -> list[str]:
        return list(map(self.__getitem__, (rows.id * self._seats + rows.player).tolist()))

    def __missing__(self, key: int) -> str:
        unit, player = divmod(key, self._seats)
        return self.setdefault(key, name_of(player, unit))


class AgentIdCache:
    """One game's latest rosters."""

    def __init__(self, seats: int) -> None:
        self._names = _Names(seats)
        self._infos = np.array(
            [{"action_mask": None, "player": seat, "decides": True} for seat in range(seats)]
        )
        self._latest: dict[bytes, AgentIds] = {}

    def of(self, rows: Rows) -> AgentIds:
        units = rows.id.tobytes() + rows.player.tobytes()
        if (roster := self._latest.get(units)) is None:
            if len(self._latest) == _KEPT_ROSTERS:
                self._latest.clear()
            roster = self._latest[units] = AgentIds(self._names.of(rows), self._infos[rows.player].tolist())
        return roster
