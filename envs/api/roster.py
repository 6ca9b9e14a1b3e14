"""Turns rows into PettingZoo's dicts by agent id. Python's cost for each agent limits that API's speed."""

from abc import ABC, abstractmethod
from typing import Any, TypeAlias

import numpy as np

from envs.api.adapter import Adapter
from envs.core.kernel import Array
from envs.core.rows import Rows

Info: TypeAlias = dict[str, Any]
Infos: TypeAlias = dict[str, Info]
Step: TypeAlias = tuple[dict[str, Any], dict[str, float], dict[str, bool], dict[str, bool], Infos]

NO_RANK = 0


def name_of(player: int, unit: int) -> str:
    return f"player_{player}_unit_{unit}"


class Roster(ABC):
    """Says which PettingZoo agent plays which unit of one game.

    After each step of the batch it gets the `closed` rows, if there are any, and is then asked to `show`.
    """

    living: dict[str, Any]
    """Its keys are the agents."""
    deciding: list[str]
    """The agents whose actions the next step needs, in the order of their rows."""
    _templates: list[Info]
    """The dicts of which the agents' infos are copies. Copying a dict is far quicker than filling one."""

    def __init__(self, adapter: Adapter) -> None:
        self.adapter, self.batch = adapter, adapter.batch
        self.living, self.deciding = {}, []

    def reset(self) -> None:
        """Begin the game that the batch has just started."""
        self._scores: list[int] = []

    @abstractmethod
    def close(self, closed: Rows) -> None:
        """Note the units that have ended."""

    @abstractmethod
    def show(self, is_over: bool) -> Step:
        """Return the five dicts of the step, and bring `living` and `deciding` up to date."""

    def deciding_rows(self) -> Rows:
        """Return the row of each of `deciding`."""
        return self.batch.rows

    def play(self, actions: Array) -> None:
        """Step the batch with a checked action for each of `deciding`."""
        batch = self.batch
        batch.step_unchecked(actions if actions.ndim == 1 else batch.numbered(actions, batch.rows))

    def _new_template(self, player: int, decides: bool) -> Info:
        # A continuous game has no mask. PettingZoo would pass it to `sample`, which a Box refuses.
        info: Info = {} if self.adapter.continuous else {"action_mask": None}
        seed = self.batch.episodes["seed"].item()
        return info | {"player": player, "decides": decides, "score": 0, "rank": NO_RANK, "game_seed": seed}

    def _note_results(self, is_over: bool) -> None:
        """Write the players' scores so far into the templates, and at the end their ranks."""
        scores = self.batch.storage.tracked.teams["score"].tolist()[0]
        if scores != self._scores:
            self._scores = scores
            for info in self._templates:
                info["score"] = scores[info["player"]]
        if is_over:
            for info in self._templates:
                info["rank"] = self.batch.finished.ranks.item(0, info["player"])

    def _fill(self, step: Step, names: list[str], templates: list[Info], table: Rows) -> None:
        """Give each named agent a copy of its template, and of its row's observation and mask."""
        observations, _, _, _, infos = step
        exported = self.adapter.export(table.observation)
        # A strict `zip` would run into each array's end, where NumPy takes the time to word an error.
        columns = zip(names, templates, exported, table.mask.astype(np.int8), strict=False)
        if self.adapter.continuous:
            for name, template, observation, _ in columns:
                observations[name], infos[name] = observation, template.copy()
        else:
            for name, template, observation, mask in columns:
                infos[name] = info = template.copy()
                observations[name], info["action_mask"] = observation, mask
