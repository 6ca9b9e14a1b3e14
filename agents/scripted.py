"""The base of the bots that are kernels."""

from collections.abc import Mapping
from dataclasses import astuple
from typing import Any, ClassVar, get_type_hints

import numpy as np

from envs.core.kernel import Array, record
from envs.core.scenario import Scenario
from envs.core.settings import build


class ScriptedBot:
    """A bot whose `Parameters`, a frozen dataclass of numbers and switches, can be set by name."""

    Parameters: ClassVar[type]
    MEMORY: ClassVar[Any] = record()
    """What it remembers for each game and player."""

    parameters: Array
    """The parameters as a record for each game, so that one batch can play many variants."""
    memory: Array
    """By game and player."""

    def __init__(self, scenario: Scenario, /, **settings: Any) -> None:
        self.scenario = scenario
        self.settings: Any = build(self.Parameters, settings)

    @property
    def options(self) -> Mapping[str, Any]:
        return {}

    def start(self, games: int) -> None:
        self.parameters = np.array(
            [astuple(self.settings)], record(**get_type_hints(self.Parameters))
        ).repeat(games)
        self.memory = np.zeros((games, self.scenario.seats), self.MEMORY)
