"""Positions, from which a batch or a simulator can start a game.

Begin with `Position` here. `starts` turns what a user gives into states, `contents` has the checks with which
a game reads a user's own position, and `slots` moves games between states with different numbers of slots.
"""

from typing import Any, cast

from envs.core.errors import InputError
from envs.core.game import Contents, State
from envs.core.kernel.arrays import read_only
from envs.core.scenario import Scenario


class Position:
    """A frozen copy of one game between two turns, with all that is hidden in it.

    `Batch.position`, `Simulator.position` and `eval.positions.from_replay` make one.

    Args:
        scenario: The game and its settings.
        state: A state that the engine has made. It is trusted, so change a game only through `contents`.
        game: The index of the game in it.
        foreign: Whether the state comes from a contest's replay, so that only its `contents` can be used.
    """

    def __init__(self, scenario: Scenario, state: State, game: int = 0, *, foreign: bool = False) -> None:
        self.scenario, self.foreign = scenario, foreign
        self.state = read_only(type(state)(*(array[game : game + 1].copy() for array in state)))
        """The game, as game 0 of a state."""

    @property
    def contents(self) -> dict[str, Any]:
        """A new dict of what is on the board. It can be edited, and given in place of a position."""
        return contents_module(self.scenario).read(self.state)

    def __repr__(self) -> str:
        return f"Position({self.scenario.name}, turn {self.scenario.engine.turns(self.state, 0)})"

    def __str__(self) -> str:
        return self.scenario.game.describe(self.state, 0)


def contents_module(scenario: Scenario) -> Contents:
    """Return the module that reads and writes the contents of a scenario's positions."""
    if (module := scenario.game.contents) is None:
        raise InputError(
            f"{scenario.name} takes only a Position with the same settings: its Game has no `contents`"
        )
    return cast(Contents, module)
