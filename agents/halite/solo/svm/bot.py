"""The paper's SVM bot as an agent."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from agents.halite.base import check_map
from agents.halite.reasons import going_home
from agents.halite.solo.steering import step_towards
from agents.halite.solo.svm.features import CARGO, CLOCKWISE, IS_FLAG, TO_HOME, describe, rotated
from agents.scripted import check_started
from agents.svm import SvmAgent
from envs.core.agent import Explanation
from envs.core.grid import distance
from envs.core.kernel import Array, Compiled
from envs.core.rows import Rows
from envs.core.settings import between
from envs.halite.state import STAY, State

_UNDECIDED = -1
_LADEN = 0.7
"""A teacher's step towards home with this share of a full hold counts as going home."""


class SvmBot(SvmAgent):
    """Goes home by a fixed rule, and lets a classifier choose every other action."""

    @dataclass(frozen=True)
    class Settings:
        full: Annotated[float, between(0.01, 1)] = 1.0
        """Go home with at least this share of a full hold."""
        late_return: bool = True
        """Also go home when the turns left are just enough."""

    IS_FLAG = IS_FLAG

    def start(self, games: int) -> None:
        self.memory = np.zeros((games, self.scenario.seats), np.bool_)
        """By game and player: whether the ship is on its way home."""

    def act(self, sight: State, rows: Rows) -> Array:
        check_started(len(sight.games), len(getattr(self, "memory", ())))
        check_map(sight, self.scenario)
        actions = np.empty(len(rows), np.int64)
        _go_home(sight, rows.info, self.settings.full, self.settings.late_return, self.memory, actions)
        mining = actions == _UNDECIDED
        actions[mining] = self.classifier.predict(describe(sight, rows.info[mining]))
        return actions

    def explain(self, sight: State, rows: Rows, actions: Array) -> list[Explanation]:
        rule = "its hold is full" + (", or time is short" if self.settings.late_return else "")
        mining = Explanation("The classifier chose this action.")
        return [
            going_home(sight, row, action, rule) if self.memory[row.game, row.player] else mining
            for row, action in zip(rows.info, actions, strict=True)
        ]

    @staticmethod
    def examples(sight: State, units: Array, actions: Array) -> tuple[Array, Array]:
        """Leave out constructs and the way home, which the classifier never has to choose."""
        features = describe(sight, units)
        homeward = (features[:, TO_HOME : TO_HOME + 4] * (actions[:, None] == CLOCKWISE)).any(axis=1)
        keep = (actions <= STAY) & ~(homeward & (features[:, CARGO] >= _LADEN))
        return features[keep], actions[keep]

    rotated = staticmethod(rotated)


@Compiled
def _go_home(
    sight: State, rows: Array, full: float, late_return: bool, returning: Array, actions: Array
) -> None:
    """Write the action of each ship that is going home, and `_UNDECIDED` for the others."""
    for index, row in enumerate(rows):
        rules, home = sight.rules[row.game], sight.players[row.game, row.player]
        ship = sight.ships[row.game, row.player, row.slot]
        way_home = distance(ship.x, ship.y, home.x, home.y, rules.width, rules.height)
        # A step outward costs two turns: itself, and one more on the way back.
        is_late = rules.turn_limit - sight.games[row.game].turn < way_home + 2
        if row.first or way_home == 0:
            returning[row.game, row.player] = False
        elif ship.cargo >= full * rules.max_cargo or (late_return and is_late):
            returning[row.game, row.player] = True

        if returning[row.game, row.player]:
            actions[index] = step_towards(rules, sight.cells[row.game], ship, home.x, home.y, True)
        else:
            actions[index] = _UNDECIDED
