"""The players in the seats of one game, and how they are loaded from agents' names."""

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

HUMAN = "human"
"""The name of the agent that reads the keyboard."""
_THEN = ", then "


@dataclass(frozen=True)
class Occupant:
    """The player in one seat."""

    name: str
    """The name that pages and videos show."""
    agent: Agent | None = None
    """`None` in a replay whose agent is not loaded."""
    source: str = ""
    """The name that `agents.load` takes for this agent, or empty if it has none."""
    stand_in: str = ""
    """In a replay, the name of `agent` if it is another than the one that played."""

    @property
    def reasoner(self) -> str:
        """The name of the agent that decides and explains itself now."""
        return self.stand_in or self.name.rpartition(_THEN)[2]

    def succeeded_by(self, other: "Occupant") -> "Occupant":
        """Return the player of this seat once `other` has taken it over."""
        return Occupant(f"{self.name}{_THEN}{other.reasoner}", other.agent, other.source)


PlayerSpec: TypeAlias = str | Agent | Occupant
"""An agent, its name as the commands take it, or a finished `Occupant`."""


def load_player(scenario: Scenario, spec: PlayerSpec) -> Occupant:
    """Return the player for one seat, and load its agent if `spec` is a name."""
    if isinstance(spec, Occupant):
        return spec
    if isinstance(spec, Agent) and not isinstance(spec, type):
        return Occupant(type(spec).__name__, spec)
    if isinstance(spec, str) and spec.isalpha():
        loading.check_name(spec, scenario, [HUMAN])
    (entrant,) = agent_specs.load(scenario, [spec])  # type: ignore[list-item]  # it refuses all but text
    if len(entrant.agents) > 1:
        raise InputError(f"{spec} matches {len(entrant.agents)} agents, and a seat takes one")
    return Occupant(entrant.name, entrant.agents[0], entrant.origins[0].agent)


def seat_players(scenario: Scenario, specs: Sequence[PlayerSpec]) -> list[Occupant]:
    """Return a player for each seat: those of `specs` from seat 0 on, and `rule` in the seats left over."""
    _check_count(scenario, specs)
    return _load_shared(scenario, [*specs, *[DEFAULT] * (scenario.seats - len(specs))])


def reload_players(
    scenario: Scenario, stored: Sequence[Occupant], specs: Sequence[PlayerSpec]
) -> list[Occupant]:
    """Give a replay's players their agents again. Those of `specs` take over the first seats.

    A file must never make us run a command or import a module, so a seat may be left without its agent.
    """
    _check_count(scenario, specs)
    stand_ins, others, agents = _load_shared(scenario, specs), stored[len(specs) :], {}
    for source in {player.source for player in others}:
        if source and not loading.needs_consent(source, scenario):
            with suppress(InputError, OSError):  # its run directory may be on another machine
                agents[source] = loading.load(source, scenario)
    players = [_in_place_of(old, new) for old, new in zip(stored, stand_ins, strict=False)]
    return players + [replace(player, agent=agents.get(player.source)) for player in others]


def _in_place_of(old: Occupant, new: Occupant) -> Occupant:
    is_same = (new.source or new.name) == (old.source or old.name)
    return replace(new, name=old.name, stand_in=new.stand_in if is_same else new.reasoner)


def _check_count(scenario: Scenario, specs: Sequence[PlayerSpec]) -> None:
    if isinstance(specs, str) or not isinstance(specs, Sequence):
        raise InputError(f"expected a list of agents, got {specs!r}")
    if len(specs) > scenario.seats:
        seats = "one seat" if scenario.seats == 1 else f"{scenario.seats} seats"
        raise InputError(f"{scenario.spec} has {seats}, and {len(specs)} agents are named")


def _load_shared(scenario: Scenario, specs: Sequence[PlayerSpec]) -> list[Occupant]:
    """Load a player for each spec. Seats with the same name share one agent."""
    names = dict.fromkeys(spec for spec in specs if isinstance(spec, str))
    shared = {name: load_player(scenario, name) for name in names}
    return [shared[spec] if isinstance(spec, str) else load_player(scenario, spec) for spec in specs]
