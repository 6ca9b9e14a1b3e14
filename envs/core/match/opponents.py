"""Loads the agents for the seats that the learner does not have."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, TypeAlias

from envs.core.agent import Agent
from envs.core.errors import InputError
from envs.core.process.packages import hidden
from envs.core.scenario import Scenario
from envs.core.settings import as_name

Opponents: TypeAlias = str | os.PathLike[str] | Agent | Sequence[str | os.PathLike[str] | Agent]
"""An agent or its name for all other seats, or a list with one for each seat after the learner's."""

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
    own = replace(scenario, given=scenario.given - {"view", "frames"})  # those are only for the learner
    named = {name: _load(name, own) for name in given if isinstance(name, str)}
    agents: list[Any] = [named[opponent] if isinstance(opponent, str) else opponent for opponent in given]
    return agents if len(agents) == others else agents * others


def _load(name: str, scenario: Scenario) -> Agent:
    if message := hidden("agents"):
        raise InputError(message)
    return resolve_name(_LOADER)(name, scenario)
