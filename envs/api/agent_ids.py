"""Turns rows into PettingZoo's dicts by agent id. Python's cost for each agent limits that API's speed."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from envs.api.adapter import Adapter
from envs.core.kernel import Array
from envs.core.rows import Rows

Info: TypeAlias = dict[str, Any]
Infos: TypeAlias = dict[str, Info]
Step: TypeAlias = tuple[dict[str, Any], dict[str, float], dict[str, bool], dict[str, bool], Infos]

NO_RANK = 0


@lru_cache(4096)
def name_of(player: int, unit: int) -> str:
    return f"player_{player}_unit_{unit}"


class Roster(ABC):
    """Says which PettingZoo agent plays which unit of one game.

    After each step of the batch it gets the `closed` rows, if there are any, and is then asked to `show`.
    """

    living: dict[str, bool]
    """The agents, each with the value false. Copying a dict takes a tenth of the time of filling one."""
    deciding: list[str]
    """The agents whose actions the next step needs, in the order of their rows."""

    def __init__(self, adapter: Adapter) -> None:
        self.adapter, self.batch = adapter, adapter.batch
        self.living, self.deciding = {}, []

    @abstractmethod
    def reset(self) -> None:
        """Begin the game that the batch has just started."""

    @abstractmethod
    def close(self, closed: Rows) -> None:
        """Note the units that have ended."""

    @abstractmethod
    def show(self) -> Step:
        """Return the five dicts of the step, and bring `living` and `deciding` up to date."""

    def play(self, actions: Any) -> None:
        """Step the batch with an action for each of `deciding`."""
        self.batch.step(actions)

    def new_info(self, player: int, decides: bool) -> Info:
        """Return an agent's `info` with every key that it will ever have."""
        # A continuous game has no mask. PettingZoo would pass it to `sample`, which a Box refuses.
        info: Info = {} if self.adapter.continuous else {"action_mask": None}
        seed = self.batch.episodes["seed"].item()
        return info | {"player": player, "decides": decides, "score": 0, "rank": NO_RANK, "game_seed": seed}

    def note_results(self, infos: Iterable[Info]) -> None:
        """Write the players' scores so far into these infos, and their ranks if the game is over."""
        if len(self.batch.finished):
            scores, ranks = self.batch.finished.scores[0].tolist(), self.batch.finished.ranks[0].tolist()
            for info in infos:
                info["score"], info["rank"] = scores[info["player"]], ranks[info["player"]]
        else:
            scores = self.batch.storage.tracked.teams["score"].tolist()[0]
            for info in infos:
                info["score"] = scores[info["player"]]

    def fill(self, step: Step, names: list[str], infos: list[Info], observation: Array, mask: Array) -> None:
        """Give each named agent a copy of its info, of its observation and of its mask."""
        observations, _, _, _, own_infos = step
        # A strict `zip` would run into each array's end, where NumPy takes the time to word an error.
        columns = zip(names, infos, self.adapter.export(observation), mask.astype(np.int8), strict=False)
        if self.adapter.continuous:
            for name, info, own_observation, _ in columns:
                observations[name], own_infos[name] = own_observation, info.copy()
        else:
            for name, info, own_observation, own_mask in columns:
                own_infos[name] = own = info.copy()
                observations[name], own["action_mask"] = own_observation, own_mask
