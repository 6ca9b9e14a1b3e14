"""Play the games that a league's file still lacks."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from agents import loading
from envs.core.agent import Agent
from envs.core.errors import InputError, naming
from envs.core.scenario import Scenario
from eval.games import agent_specs
from eval.games.agent_specs import Origin
from eval.games.journal import FinishedGames
from eval.games.matches import play_matches
from eval.games.runner import Runner
from eval.league.schedule import scheduled_games
from eval.league.setup import check_same_agent, map_checksum, scenarios_by_kind
from eval.league_file import LeagueFile
from eval.league_file.records import GameResult, LeagueSetup, ScheduledGame, SeatResult


def play(
    file: LeagueFile,
    setup: LeagueSetup,
    trusted: Sequence[str] = (),
    *,
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> dict[ScheduledGame, GameResult]:
    """Store a league's setup, and play and store the games that its file lacks.

    Args:
        file: What `league_file.opened` yields.
        setup: What `found` returns.
        trusted: The entrants that may run a command or import a module, named as they were for `found`.
        progress: Called with the number of games that have ended, and the number in the league.
        **options: `batch_size`, `threads` and `workers`, as for `comparison.compare`.

    Returns:
        The result of every game of the setup.
    """
    runner = Runner(**options)
    if setup.map_checksum != map_checksum(setup):
        raise InputError("a map file has changed since the league began: restore it, or start a new league")
    games, results = scheduled_games(setup), file.results() if file.version else {}
    # Games of the same entrants share a batch, which then needs few agents.
    missing = sorted((game for game in games if game not in results), key=lambda game: sorted(game.seating))
    sessions = []  # every agent is loaded and checked before the file changes
    for kind, scenario in scenarios_by_kind(setup).items():
        if not (pending := [game for game in missing if game.kind == kind]):
            continue
        names = sorted({name for game in pending for name in game.seating})
        agents = [_load(name, setup.entrants[name], scenario, trusted) for name in names]
        sessions.append((scenario, pending, names, agents))
    file.write_setup(setup)

    done = len(games) - len(missing)
    for scenario, pending, names, agents in sessions:
        seeds = np.array([game.seed for game in pending])
        seating = np.array([[names.index(name) for name in game.seating] for game in pending])
        for finished in play_matches(scenario, agents, seeds, seating, runner, timed=True):
            new = {pending[game]: _result(finished, row) for row, game in enumerate(finished.games)}
            file.add(new, np.stack(finished.columns[3:], axis=-1).tolist())
            results |= new
            done += len(new)
            if progress:
                progress(done, len(games))
    return {game: results[game] for game in games}


def _result(finished: FinishedGames, row: int) -> GameResult:
    turns, scores, ranks = (column[row].tolist() for column in finished.columns[:3])
    seats = list(map(SeatResult, scores, ranks))
    for failure in finished.failures:
        if failure.game == finished.games[row]:
            fault = f"{failure.cause} (turn {failure.turn})"
            seats[failure.seat] = seats[failure.seat]._replace(fault=fault, stderr=failure.stderr)
    return GameResult(turns, tuple(seats))


def _load(name: str, origin: Origin, scenario: Scenario, trusted: Sequence[str]) -> Agent:
    is_trusted = origin.agent in trusted or f"{name}={origin.agent}" in trusted
    if loading.needs_consent(origin.agent, scenario) and not is_trusted:
        given = origin.agent if name == origin.agent else f"{name}={origin.agent}"
        raise InputError(f"the league would run {origin.agent}: to allow it, add {given!r} to --agents")
    with naming(f"{name} cannot play {scenario.spec}"):
        entrant = agent_specs.load_entrant(scenario, name, [origin.agent])
    check_same_agent(name, origin, entrant.origins[0], scenario)
    return entrant.agents[0]
