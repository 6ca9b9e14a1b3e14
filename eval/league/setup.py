"""Who takes part in a league and on which maps, and how that may change when it is resumed."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace

import envs
from envs.core.errors import InputError, unknown
from envs.core.scenario import Scenario
from envs.core.settings import parse_spec
from eval.games import agent_specs
from eval.games.agent_specs import Origin
from eval.games.stored_scenario import stored_files
from eval.league_file.records import LeagueSetup, MapKinds

MAX_KINDS = 20
ANY_MAP = "default"


def found(scenario: Scenario, agents: Sequence[str], seeds: str, maps: Sequence[str] = ()) -> LeagueSetup:
    """Set up a new league.

    Args:
        scenario: The game and its settings.
        agents: The entrants, as `--agents` takes them. Each run of a group enters alone.
        seeds: Seeds and ranges, such as "1-50".
        maps: Kinds of map, each the name of one of the game's or "NAME:key=value". The default is all of the
            game's, unless the scenario's own settings choose the map.

    Returns:
        What `play` and `standings.table` take.
    """
    scenario = agent_specs.with_bot_settings(scenario, agents)
    setup = LeagueSetup(scenario.spec, _map_kinds(scenario, maps), seeds, {})
    return _with_entrants(replace(setup, map_checksum=map_checksum(setup)), agents)


def revised(
    setup: LeagueSetup,
    env: str | None,
    maps: Sequence[str],
    agents: Sequence[str],
    seeds: str | None,
    withdrawn: Sequence[str],
) -> LeagueSetup:
    """Return the setup with which a stored league goes on.

    Args:
        setup: The stored one.
        env: The scenario if the user named it again. It must be the league's.
        maps: Likewise, any kinds of map that the user named.
        agents: Entrants to add.
        seeds: Seeds in place of the stored ones, if any.
        withdrawn: The names of entrants to leave out. A new one may take such a name.
    """
    scenario = envs.scenario(env or setup.scenario)
    for_bots = agent_specs.with_bot_settings(scenario, [origin.agent for origin in setup.entrants.values()])
    is_same_scenario = setup.scenario in (scenario.spec, for_bots.spec)
    if not is_same_scenario or (maps and _map_kinds(scenario, maps) != setup.kinds):
        kinds = ", ".join(setup.kinds)
        raise InputError(f"the league plays {setup.scenario} on {kinds} maps: leave out --env and --maps")
    for name in withdrawn:
        if name not in setup.entrants:
            raise unknown("entrant", name, setup.entrants)
    staying = {name: origin for name, origin in setup.entrants.items() if name not in withdrawn}
    if withdrawn and len(staying) < 2:
        raise InputError("fewer than 2 entrants would stay: start a new league")
    return _with_entrants(replace(setup, entrants=staying, seeds=seeds or setup.seeds), agents)


def _with_entrants(setup: LeagueSetup, agents: Sequence[str]) -> LeagueSetup:
    """Each run of a group enters alone."""
    entrants, scenario = dict(setup.entrants), next(iter(scenarios_by_kind(setup).values()))
    for group in agent_specs.load(scenario, agents) if agents else ():
        for origin in group.origins:
            name = group.name if len(group.origins) == 1 else origin.agent
            # A pattern that matched one run before entered it under the label.
            earlier = entrants.get(group.name)
            if earlier and agent_specs.identity(earlier, scenario) == agent_specs.identity(origin, scenario):
                name = group.name
            check_same_agent(name, entrants.get(name, origin), origin, scenario)
            entrants[name] = origin
    if not 2 <= len(entrants) <= agent_specs.MAX_ENTRANTS:
        raise InputError(f"a league takes from 2 to {agent_specs.MAX_ENTRANTS} entrants, got {len(entrants)}")
    return replace(setup, entrants=dict(sorted(entrants.items())))


def _map_kinds(scenario: Scenario, maps: Sequence[str]) -> MapKinds:
    known = scenario.game.map_kinds
    if not maps:
        is_open = known and not any(scenario.given & settings.keys() for settings in known.values())
        return {name: dict(settings) for name, settings in known.items()} if is_open else {ANY_MAP: {}}
    if len(maps) > MAX_KINDS:
        raise InputError(f"{len(maps):,} kinds of map are too many: the limit is {MAX_KINDS}")
    kinds: MapKinds = {}
    for name, settings in map(parse_spec, maps):
        if not settings and name not in known:
            raise unknown(f"kind of {scenario.name} map", name, known)
        if name in kinds or not name or not name.isprintable():
            raise InputError(f"each kind of map needs a printable name of its own, got {name!r}")
        kinds[name] = settings or dict(known[name])
        for key in () if settings else sorted(scenario.given & kinds[name].keys()):
            if kinds[name][key] != scenario.settings[key]:
                raise InputError(
                    f"the kind of map {name} has {key}={kinds[name][key]}: leave {key} out of --env"
                )
    return kinds


def scenarios_by_kind(setup: LeagueSetup) -> dict[str, Scenario]:
    """Return the scenario that each kind of map plays."""
    base = envs.scenario(setup.scenario)
    scenarios = {kind: base.replace(**settings) for kind, settings in setup.kinds.items()}
    if {scenario.seats for scenario in scenarios.values()} != {base.seats}:
        raise InputError(f"a league needs kinds of map that all have the {base.seats} seats of {base.spec}")
    return scenarios


def map_checksum(setup: LeagueSetup) -> str:
    """Hash the map files that the league's kinds of map read, as they are now."""
    texts = [stored_files(scenario) for scenario in scenarios_by_kind(setup).values()]
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()


def check_same_agent(name: str, before: Origin, now: Origin, scenario: Scenario) -> None:
    """Refuse another agent under an entrant's name, as it would take over that entrant's results."""
    if agent_specs.identity(before, scenario) != agent_specs.identity(now, scenario):
        raise InputError(f"{name} is no longer the agent that entered the league: give it a new label")
