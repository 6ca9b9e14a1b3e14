"""Found a league, change its entrants and seeds, and play the games that it still lacks."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

import envs
from agents import loading
from envs.core import seeds as seed_ranges
from envs.core.agent import Agent
from envs.core.errors import InputError, naming, unknown
from envs.core.scenario import Scenario
from envs.core.settings import parse_spec
from eval.games import BATCH_SIZE, agent_specs
from eval.games.agent_specs import Origin
from eval.games.journal import FinishedGames
from eval.games.matches import play_matches
from eval.games.stored_scenario import stored_files
from eval.league import schedule
from eval.league_file import Charter, Fixture, LeagueFile, Place, Result
from eval.workers import IN_PROCESS, Workers

MAX_GAMES, MAX_KINDS = 500_000, 20
ANY_MAP = "default"


def found(scenario: Scenario, agents: Sequence[str], seeds: str, maps: Sequence[str] = ()) -> Charter:
    """`maps` are the game's kinds by name, or "NAME:key=value"; by default all that are left open."""
    scenario = agent_specs.with_bot_settings(scenario, agents)
    charter = Charter(scenario.spec, _kinds(scenario, maps), seeds, {})
    return amended(replace(charter, maps=_map_checksum(charter)), agents)


def amended(charter: Charter, agents: Sequence[str] = (), seeds: str | None = None) -> Charter:
    """Add entrants as `lineup.load` takes them, each run of a group alone, and replace the seeds."""
    entrants, scenario = dict(charter.entrants), next(iter(_scenarios(charter).values()))
    for group in agent_specs.load(scenario, agents) if agents else ():
        for origin in group.origins:
            name = group.name if len(group.origins) == 1 else origin.agent
            # A pattern that matched one run before entered it under the label.
            earlier = entrants.get(group.name)
            if earlier and agent_specs.identity(earlier, scenario) == agent_specs.identity(origin, scenario):
                name = group.name
            _check_unchanged(name, entrants.get(name, origin), origin, scenario)
            entrants[name] = origin
    if not 2 <= len(entrants) <= agent_specs.MAX_ENTRANTS:
        raise InputError(f"a league takes from 2 to {agent_specs.MAX_ENTRANTS} entrants, got {len(entrants)}")
    return replace(charter, seeds=seeds or charter.seeds, entrants=dict(sorted(entrants.items())))


def without(charter: Charter, names: Sequence[str]) -> Charter:
    for name in names:
        if name not in charter.entrants:
            raise unknown("entrant", name, charter.entrants)
    entrants = {name: origin for name, origin in charter.entrants.items() if name not in names}
    if names and len(entrants) < 2:
        raise InputError("fewer than 2 entrants would stay: start a new league")
    return replace(charter, entrants=entrants)


def check_same_games(charter: Charter, env: str | None, maps: Sequence[str]) -> None:
    """A league that goes on may be given its scenario and kinds of map again, but no others."""
    scenario = envs.scenario(env or charter.scenario)
    suited = agent_specs.with_bot_settings(scenario, [origin.agent for origin in charter.entrants.values()])
    if charter.scenario not in (scenario.spec, suited.spec) or (
        maps and _kinds(scenario, maps) != charter.kinds
    ):
        kinds = ", ".join(charter.kinds)
        raise InputError(f"the league plays {charter.scenario} on {kinds} maps: leave out --env and --maps")


def fixture_list(charter: Charter) -> list[Fixture]:
    """All games of the league, by kind and seed."""
    seats, seeds = envs.scenario(charter.scenario).seats, np.sort(seed_ranges.parse(charter.seeds)).tolist()
    total = len(charter.kinds) * len(seeds) * len(schedule.seatings(charter.entrants, seats, seeds[0]))
    if total > MAX_GAMES:
        raise InputError(f"{total:,} games are too many for one league: the limit is {MAX_GAMES:,}")
    games = [
        (seed, seating) for seed in seeds for seating in schedule.seatings(charter.entrants, seats, seed)
    ]
    return [Fixture(kind, *game) for kind in charter.kinds for game in games]


def play(
    file: LeagueFile,
    charter: Charter,
    trusted: Sequence[str] = (),
    *,
    batch_size: int = BATCH_SIZE,
    threads: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    workers: Workers = IN_PROCESS,
) -> dict[Fixture, Result]:
    """Store the charter, play and store the games that the file lacks, and return all of the charter's.

    An entrant that runs a command or imports a module plays only if `trusted` names it, as `agents` did.
    `progress` is told how many games have ended, and of how many.
    """
    if charter.maps != _map_checksum(charter):
        raise InputError("a map file has changed since the league began: restore it, or start a new league")
    games, results = fixture_list(charter), file.results() if file.version else {}
    # Games of the same entrants share a batch, which then needs few agents.
    missing = sorted((game for game in games if game not in results), key=lambda game: sorted(game.seating))
    sessions = []
    for kind, scenario in _scenarios(charter).items():
        if not (pending := [game for game in missing if game.kind == kind]):
            continue
        names = sorted({name for game in pending for name in game.seating})
        agents = [_load(name, charter.entrants[name], scenario, trusted) for name in names]
        sessions.append((scenario, pending, names, agents))
    file.set_charter(charter)

    left = len(missing)
    for scenario, pending, names, agents in sessions:
        seeds = np.array([game.seed for game in pending])
        seating = np.array([[names.index(name) for name in game.seating] for game in pending])
        for ended in play_matches(
            scenario, agents, seeds, seating, batch_size=batch_size, threads=threads, workers=workers
        ):
            new = {pending[game]: _result(ended, at) for at, game in enumerate(ended.games)}
            file.add(new)
            results |= new
            left -= len(new)
            if progress:
                progress(len(games) - left, len(games))
    return {game: results[game] for game in games}


def _result(ended: FinishedGames, at: int) -> Result:
    turns, scores, ranks = (column[at].tolist() for column in ended.columns)
    places = list(map(Place, scores, ranks))
    for failure in ended.failures:
        if failure.game == ended.games[at]:
            fault = f"{failure.cause} (turn {failure.turn})"
            places[failure.seat] = places[failure.seat]._replace(fault=fault, stderr=failure.stderr)
    return Result(turns, tuple(places))


def _kinds(scenario: Scenario, maps: Sequence[str]) -> dict[str, dict[str, Any]]:
    known = scenario.game.map_kinds
    if not maps:
        is_open = known and not any(scenario.given & settings.keys() for settings in known.values())
        return {name: dict(settings) for name, settings in known.items()} if is_open else {ANY_MAP: {}}
    if len(maps) > MAX_KINDS:
        raise InputError(f"{len(maps):,} kinds of map are too many: the limit is {MAX_KINDS}")
    kinds: dict[str, dict[str, Any]] = {}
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


def _scenarios(charter: Charter) -> dict[str, Scenario]:
    base = envs.scenario(charter.scenario)
    scenarios = {kind: base.replace(**settings) for kind, settings in charter.kinds.items()}
    if {scenario.seats for scenario in scenarios.values()} != {base.seats}:
        raise InputError(f"a league needs kinds of map that all have the {base.seats} seats of {base.spec}")
    return scenarios


def _map_checksum(charter: Charter) -> str:
    texts = [stored_files(scenario) for scenario in _scenarios(charter).values()]
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()


def _load(name: str, origin: Origin, scenario: Scenario, trusted: Sequence[str]) -> Agent:
    is_trusted = origin.agent in trusted or f"{name}={origin.agent}" in trusted
    if loading.needs_consent(origin.agent, scenario) and not is_trusted:
        given = origin.agent if name == origin.agent else f"{name}={origin.agent}"
        raise InputError(f"the league would run {origin.agent}: to allow it, add {given!r} to --agents")
    with naming(f"{name} cannot play {scenario.spec}"):
        entrant = agent_specs.load_entrant(scenario, name, [origin.agent])
    _check_unchanged(name, origin, entrant.origins[0], scenario)
    return entrant.agents[0]


def _check_unchanged(name: str, before: Origin, now: Origin, scenario: Scenario) -> None:
    """Another agent may not take over an entrant's results."""
    if agent_specs.identity(before, scenario) != agent_specs.identity(now, scenario):
        raise InputError(f"{name} is no longer the agent that entered the league: give it a new label")
