"""Who sits in the seats of one game."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeAlias

from agents import loading
from envs.core.agent import Agent
from envs.core.errors import InputError
from envs.core.match.opponents import DEFAULT
from envs.core.scenario import Scenario
from eval.games import agent_specs
from eval.viewer.replay import Replay

HUMAN = "human"


@dataclass(frozen=True)
class Player:
    name: str
    agent: Agent | None = None
    source: str = ""
    """The name that loads the agent, if it has one."""


PlayerSpec: TypeAlias = str | Agent | Player


def seat_players(scenario: Scenario, given: Sequence[PlayerSpec]) -> list[Player]:
    """Seat agents or their names from seat 0 on, and `rule` in the seats that are left."""
    return _loaded(scenario, [*_checked(scenario, given), *[DEFAULT] * (scenario.seats - len(given))])


def replay_players(replay: Replay, given: Sequence[PlayerSpec] = ()) -> list[Player]:
    """The replay's players, with `given` as the agents of the first seats.

    A file never makes us run a command or import a module, so a seat may be left without its agent.
    """
    scenario, agents = replay.scenario, {}
    named = _loaded(scenario, _checked(scenario, given))
    for source in set(replay.agents[len(named) :]):
        if source and not loading.needs_consent(source, scenario):
            with suppress(InputError, OSError):  # its run directory may be on another machine
                agents[source] = loading.load(source, scenario)
    seats = list(zip(replay.names, replay.agents, strict=True))
    stored = [Player(name, agents.get(source), source) for name, source in seats]
    return [replace(new, name=old.name) for new, old in zip(named, stored, strict=False)] + stored[
        len(named) :
    ]


def load_player(scenario: Scenario, given: PlayerSpec) -> Player:
    if isinstance(given, Player):
        return given
    if isinstance(given, Agent) and not isinstance(given, type):
        return Player(type(given).__name__, given)
    if isinstance(given, str) and given.isalpha():
        loading.check_name(given, scenario, [HUMAN])
    (entrant,) = agent_specs.load(scenario, [given])  # type: ignore[list-item]  # it refuses all but text
    if len(entrant.agents) > 1:
        raise InputError(f"{given} matches {len(entrant.agents)} agents, and a seat takes one")
    return Player(entrant.name, entrant.agents[0], entrant.origins[0].agent)


def _checked(scenario: Scenario, given: Sequence[PlayerSpec]) -> Sequence[PlayerSpec]:
    if isinstance(given, str) or not isinstance(given, Sequence):
        raise InputError(f"expected a list of agents, got {given!r}")
    if len(given) > scenario.seats:
        seats = "one seat" if scenario.seats == 1 else f"{scenario.seats} seats"
        raise InputError(f"{scenario.spec} has {seats}, and {len(given)} agents are named")
    return given


def _loaded(scenario: Scenario, given: Sequence[PlayerSpec]) -> list[Player]:
    """Seats with one name share one agent."""
    shared = {
        name: load_player(scenario, name) for name in dict.fromkeys(n for n in given if isinstance(n, str))
    }
    return [shared[each] if isinstance(each, str) else load_player(scenario, each) for each in given]
