"""Turns rows into PettingZoo's dicts by agent id. Python's cost for each agent limits that API's speed."""

from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from envs.api.adapter import Adapter
from envs.core.kernel import Array
from envs.core.rows import Rows

Infos: TypeAlias = dict[str, dict[str, Any]]
Step: TypeAlias = tuple[dict[str, Array], dict[str, float], dict[str, bool], dict[str, bool], Infos]

_CACHE_SIZE = 16  # enough for players who move in turn


@lru_cache(4096)
def name_of(player: int, unit: int) -> str:
    return f"player_{player}_unit_{unit}"


class AgentIds:
    """The agent ids of a table's rows, with blank dicts that are keyed by them."""

    def __init__(self, names: list[str], infos: list[dict[str, Any]]) -> None:
        self.names, self._infos = names, infos
        # Copying a dict takes a tenth of the time of filling one.
        self.all_false = dict.fromkeys(names, False)
        self._zero_rewards = dict.fromkeys(self.all_false, 0.0)

    def read(self, rows: Rows, adapter: Adapter, decides: bool) -> Step:
        """Return rows as the five dicts of a step. `decides` says whether these units must act now."""
        names, blank = self.names, self.all_false
        step: Any = blank.copy(), self._zero_rewards.copy(), blank.copy(), blank.copy(), blank.copy()
        observations, rewards, terminations, truncations, infos = step
        columns = self._infos, adapter.export(rows.observation), rows.mask.astype(np.int8)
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
        for info in infos.values() if adapter.continuous else ():
            del info["action_mask"]  # PettingZoo would pass it to `sample`, which a Box refuses
        return step


class AgentIdCache:
    """Keeps the `AgentIds` of one game's latest tables, since the same units mostly act again."""

    def __init__(self, seats: int) -> None:
        self._infos = np.array(
            [{"action_mask": None, "player": seat, "decides": True} for seat in range(seats)]
        )
        self._latest: dict[bytes, AgentIds] = {}

    def of(self, rows: Rows) -> AgentIds:
        units = rows.id.tobytes() + rows.player.tobytes()
        if (ids := self._latest.get(units)) is None:
            if len(self._latest) == _CACHE_SIZE:
                self._latest.clear()
            names = list(map(name_of, rows.player.tolist(), rows.id.tolist()))
            ids = self._latest[units] = AgentIds(names, self._infos[rows.player].tolist())
        return ids
