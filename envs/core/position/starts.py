"""Turns the `position` argument of a reset into a checked state for each game."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from envs.core.errors import InputError, naming, unknown
from envs.core.game import State
from envs.core.kernel import Array, Compiled
from envs.core.position import Position, contents_module
from envs.core.position.slots import Shapes

Start: TypeAlias = Position | Mapping[str, Any]
"""A position, or some contents that replace those of the seed's game."""


@cache
def opener(engine: Any) -> Compiled:
    """Return the function that starts some games of a state, each from its seed."""

    def open_games(state: State, games: Array, seeds: Array) -> None:
        for index in range(len(games)):
            engine.reset(state, games[index], seeds[index])

    return Compiled(open_games, f"the opening of {engine.__name__}", engine.__name__)


def for_games(position: Any, games: int) -> Sequence[Start | None]:
    """Give each game its entry of a list, or else all games the same position."""
    if not isinstance(position, list | tuple):
        return [position] * games
    if len(position) != games:
        raise InputError(f"expected {games} positions, one for each game, got {len(position)}")
    return position


def states_of(shapes: Shapes, starts: Sequence[Start], seeds: Sequence[int]) -> list[State]:
    """Return a state of one game for each start. A position that is listed twice gives the same object."""
    exact = {id(start): _is_exact(shapes, start) for start in {id(each): each for each in starts}.values()}
    return [
        start.state if isinstance(start, Position) and exact[id(start)] else _built(shapes, start, seed)
        for start, seed in zip(starts, seeds, strict=True)
    ]


def slots_for(shapes: Shapes, state: State) -> int:
    """Return the slots that it takes to hold the one game of a state, and to play its next turn."""
    return max(shapes.slots_of_state(state), int(shapes.scenario.engine.slots_needed(state, 0)))


def _is_exact(shapes: Shapes, start: object) -> bool:
    """A state holds its settings, so one with other settings would change a batch's later games too."""
    if isinstance(start, Mapping):
        return False
    if not isinstance(start, Position):
        raise InputError(f"a position must be a Position or a dict of contents, got {type(start).__name__}")
    if start.scenario.source != shapes.scenario.source:
        raise InputError(f"the position is one of {start.scenario.name}, not of {shapes.scenario.name}")
    return not start.foreign and shapes.has_settings_of(start.scenario)


def _built(shapes: Shapes, start: Start, seed: int) -> State:
    scenario, module = shapes.scenario, contents_module(shapes.scenario)
    given = start.contents if isinstance(start, Position) else start
    state = shapes.new(1, scenario.engine.slots_needed(shapes.blanks[0], 0))
    opener(scenario.engine)(state, np.zeros(1, np.int64), np.array([seed], np.int64))
    with naming("the position"):
        contents = module.read(state)
        for name in given:
            if name not in contents:
                raise unknown("entry", name, contents)
        return module.write(scenario.config, state, contents | dict(given), given.keys())
