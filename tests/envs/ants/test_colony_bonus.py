import pytest

from envs.ants import colony_bonus
from envs.ants.colony_bonus import ADVANCE_BONUS, BLOCKING_PENALTY
from envs.core.kernel import Compiled
from tests.envs.ants.boards import staged


@Compiled
def bonus_of(state, slot):
    return colony_bonus.bonus(state, 0, 0, slot)


def earned(row, orders, hive=0):
    """The bonus of the ant that starts at x=3 in this row."""
    referee = staged("", row)
    slot = int(referee.state.cells[0, 1, 3].slot)
    referee.state.players["hive"][0, 0] = hive
    referee.play_turn([orders, []])
    return bonus_of(referee.state, slot)


@pytest.mark.parametrize(
    ("row", "orders", "hive", "expected"),
    [
        ("...A", [], 2, -BLOCKING_PENALTY),
        ("...a0", ["o 1 3 e"], 2, -BLOCKING_PENALTY),
        ("...A", [], 0, 0),
        ("...A", ["o 1 3 e"], 3, 0),
    ],
)
def test_an_ant_pays_for_standing_on_its_hill_only_while_that_stops_a_birth(row, orders, hive, expected):
    assert earned(row, orders, hive) == expected


@pytest.mark.parametrize(("orders", "steps"), [(["o 1 3 e"], 1), (["o 1 3 n"], -1), ([], 0)])
def test_a_step_towards_an_enemy_hill_pays_once_the_hill_is_known(orders, steps):
    assert earned("...a...1", orders) == steps * ADVANCE_BONUS
    assert earned("...a", orders) == 0


def test_it_includes_the_engines_bonuses():
    assert earned("...a*", []) == pytest.approx(0.15)
