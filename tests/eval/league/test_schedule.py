import itertools
from collections import Counter

import pytest

from eval.league import schedule


@pytest.mark.parametrize("seats", [1, 2, 3, 4, 10])
@pytest.mark.parametrize("entrants", [2, 3, 4, 5, 9, 23])
def test_every_entrant_has_every_seat_equally_often_on_every_seed(entrants, seats):
    names = [f"bot{number}" for number in range(entrants)]
    for seed in range(5):
        games = schedule.seatings(names, seats, seed)
        counts = Counter(seated for game in games for seated in enumerate(game))
        assert len(counts) == entrants * seats and len(set(counts.values())) == 1
        assert {len(set(game)) for game in games} == {min(entrants, seats)}
        assert games == schedule.seatings(names[::-1], seats, seed)
        assert len(games) == len(set(games)) == len(schedule.seatings(names, seats, 0))


@pytest.mark.parametrize(("entrants", "seats", "dropped"), [(3, 1, 0), (20, 2, 0), (4, 4, 0), (20, 4, 12)])
def test_a_newcomer_leaves_the_others_games_in_place(entrants, seats, dropped):
    names = [f"bot{number}" for number in range(entrants)]
    before, after = (set(schedule.seatings(each, seats, 1)) for each in (names, [*names, "new"]))
    assert len(before - after) == dropped


def test_neighbours_change_from_seed_to_seed():
    games = {game for seed in range(40) for game in schedule.seatings("abcd", 4, seed)}
    assert games == set(itertools.permutations("abcd"))
