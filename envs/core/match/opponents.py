"""The agents in the seats that the learner does not have."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, TypeAlias

import numpy as np

from envs.core.agent import Agent
from envs.core.batch.snapshot import left_over, misfit
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match.memory import memory_of, memory_restorer
from envs.core.observer import Observer
from envs.core.process.packages import hidden
from envs.core.scenario import Scenario
from envs.core.settings import as_name

Opponents: TypeAlias = str | os.PathLike[str] | Agent | Sequence[str | os.PathLike[str] | Agent]
"""One agent for all other seats, or one for each from the seat after the learner's on."""

DEFAULT = "rule"

_LOADER = "agents:load"  # the one place where this package reaches up, and only when given a name


def load_opponents(opponents: Opponents | None, scenario: Scenario) -> list[Agent]:
    """Return an agent for each seat after the learner's."""
    others = scenario.seats - 1
    if opponents is None:
        opponents = [DEFAULT] if others else []
    given = list(map(as_name, opponents if isinstance(opponents, list | tuple) else [opponents]))
    if given and not others:
        raise InputError(f"{scenario.spec} has one seat, so it takes no opponents")
    if len(given) not in (1, others):
        counts = "1 opponent" if others == 1 else f"1 or {others} opponents"
        raise InputError(f"{scenario.spec} takes {counts}, got {len(given)}")
    for opponent in given:
        if not isinstance(opponent, str | Agent) or isinstance(opponent, type):
            raise InputError(f"an opponent must be an agent or its name, got {opponent!r}")
    own = replace(scenario, given=scenario.given - {"view", "frames"})  # those bind only the learner
    named = {name: _load(name, own) for name in given if isinstance(name, str)}
    agents: list[Any] = [named[opponent] if isinstance(opponent, str) else opponent for opponent in given]
    return agents if len(agents) == others else agents * others


def _load(name: str, scenario: Scenario) -> Agent:
    if message := hidden("agents"):
        raise InputError(message)
    return resolve_name(_LOADER)(name, scenario)


class Opponent:
    """An agent with its own observer, in all the places of `lineup` that it has."""

    def __init__(self, agent: Agent, lineup: Sequence[Agent], scenario: Scenario, games: int) -> None:
        self.agent = agent
        own = scenario.seen_by(agent.options)
        self.observer = Observer(own, games, observe=bool(agent.options))
        self.plays = np.tile([False, *(other is agent for other in lineup)], (games, 1))
        """By game and seat, counted from the learner's: whether this agent has it."""

    def arrays(self) -> dict[str, Array]:
        return self.observer.arrays() | memory_of(self.agent)

    def restorer(self, arrays: Mapping[str, Array]) -> Callable[[], None]:
        """Check what `arrays()` gave, and return the function that goes back to it."""
        known = self.arrays().keys()
        for name in sorted([*known - arrays.keys(), *left_over(arrays, known)]):
            raise misfit(name)
        restore_memory, restore_observer = memory_restorer(self.agent, arrays), self.observer.restorer(arrays)

        def restore() -> None:
            restore_observer()
            restore_memory()

        return restore
