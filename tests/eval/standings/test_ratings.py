import itertools

import numpy as np
import pytest

from eval import standings
from eval.games.agent_specs import Origin
from eval.league import schedule
from eval.league_file.records import GameResult, LeagueSetup, ScheduledGame, SeatResult
from eval.standings import ratings


def test_the_fit_finds_the_strengths_behind_the_points():
    elos = np.array([-600.0, -50, 50, 600])
    points = 1e6 / (1 + 10 ** ((elos - elos[:, None]) / 400))
    assert ratings.fit(points) == pytest.approx(elos, abs=0.1)


def test_an_unbeaten_entrant_has_a_finite_rating():
    elos = ratings.fit(np.triu(np.full((6, 6), 1e5), 1))
    assert np.isfinite(elos).all() and (np.diff(elos) < 0).all()


def simulated(strengths, seats, seeds, random):
    """A league in which a seed favours some entrants in all of its games."""
    setup = LeagueSetup(
        "toy", {"a": {}, "b": {}}, f"1-{seeds}", {name: Origin(name, {}) for name in strengths}
    )
    results = {}
    for seed in range(1, seeds + 1):
        form = {name: strength + random.normal() for name, strength in strengths.items()}
        for kind, seating in itertools.product(setup.kinds, schedule.seatings(strengths, seats, seed)):
            scores = [round(100 * (form[name] + random.normal(0, 0.3))) for name in seating]
            seat_results = tuple(SeatResult(own, 1 + sum(other > own for other in scores)) for own in scores)
            results[ScheduledGame(kind, seed, seating)] = GameResult(1, seat_results)
    return setup, results


@pytest.mark.parametrize("seats", [1, 2, 4])
def test_standings_do_not_depend_on_the_order_of_the_games(seats):
    setup, results = simulated({"weak": -2, "fair": 0, "strong": 2}, seats, 30, np.random.default_rng(0))
    table = standings.table(setup, results)
    assert table == standings.table(setup, dict(reversed(results.items())))
    assert [(line.name, line.rank_interval) for line in table] == [
        ("strong", (1, 1)),
        ("fair", (2, 2)),
        ("weak", (3, 3)),
    ]
    strong, fair, weak = table
    assert strong.conservative > fair.conservative > weak.conservative == weak.mu - 3 * weak.sigma
    assert strong.games == fair.games == weak.games
    assert strong.against["weak"].wins == weak.against["strong"].losses > weak.against["strong"].wins
    assert sum(kind.wins for kind in fair.by_kind.values()) == sum(
        other.wins for other in fair.against.values()
    )


def test_an_entrant_with_several_seats_in_a_game_has_played_and_won_it_once():
    setup, results = simulated({"a": 0, "b": 1, "c": 2}, 4, 2, np.random.default_rng(0))
    winners = [
        game.seating[seat]
        for game, result in results.items()
        for seat, own in enumerate(result.seats)
        if [other.rank for other in result.seats].count(1) == own.rank == 1
    ]
    for row in standings.table(setup, results):
        assert (row.games, row.seats, row.wins) == (len(results), 64, winners.count(row.name))
        assert row.win_rate == row.wins / 48


def test_intervals_hold_the_truth_although_a_seeds_games_are_alike():
    random = np.random.default_rng(0)
    tables = [standings.table(*simulated({"a": 0, "b": 0}, 2, 25, random)) for _ in range(60)]
    assert sum(table[0].rank_interval == (1, 2) for table in tables) >= 53
    assert sum(table[0].elo.low <= 0 for table in tables) >= 53
