"""`agents.from_function`: a function of observations and masks as an agent."""

from collections.abc import Callable
from typing import Any

from envs.api.observations import Observations, view_of
from envs.core.errors import InputError
from envs.core.game import Sight
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.core.scenario import Scenario


def from_function(function: Callable[[Array, Array], Any], scenario: Scenario) -> "FunctionAgent":
    """Make an agent of a function.

    Args:
        function: Takes `observations` and boolean `masks`, each with a row for every unit that must act, and
            returns an action for each row. The observations are as Gymnasium gives them in this scenario.
        scenario: From `envs.scenario`. Its `view`, `frames` and `dtype` decide what the function sees.
    """
    if not callable(function) or not isinstance(scenario, Scenario):
        raise InputError("from_function takes a function, and a scenario from envs.scenario")
    return FunctionAgent(function, scenario)


class FunctionAgent:
    def __init__(self, function: Callable[[Array, Array], Any], scenario: Scenario) -> None:
        self.options = view_of(scenario)
        self._function, self._observations = function, Observations(scenario)

    def start(self, games: int) -> None:
        pass

    def act(self, sight: Sight, rows: Rows) -> Array:
        return self._function(self._observations.export(rows.observation), rows.mask.copy())
