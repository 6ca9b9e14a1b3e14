import pytest

from envs.core.kernel import Compiled
from envs.halite import combat_bonus, engine
from envs.halite.state import FIRST_SHIP
from tests.envs.halite.boards import staged


@Compiled
def bonuses_of(state, player):
    """Those of the player's first ship: by `combat`, and by the engine."""
    return combat_bonus.bonus(state, 0, player, FIRST_SHIP), engine.bonus(state, 0, player, FIRST_SHIP)


def rammed(row, **settings):
    """The bonuses of both players when the first ship in the row moves east onto the second."""
    game = staged(f"{row}\n{'. ' * 10}\nA . . . . B . . . .", **settings)
    game.play(["m 0 e", ""])
    return [bonuses_of(game.state, player)[0] for player in range(2)]


def test_even_sides_are_each_paid_half_of_the_wreck():
    earnings = combat_bonus.EARNINGS * 900 / 30 * (1 - combat_bonus.GAMMA**399)
    assert rammed("a b900 . . . . . . . .") == pytest.approx([earnings + 450] * 2)


def test_the_side_with_more_ships_around_gets_the_wreck():
    ours, theirs = rammed("a b900 a a a . . . . .")
    assert ours - theirs == pytest.approx(900)


def test_nobody_has_time_to_mine_a_wreck_in_the_last_turn():
    assert rammed("a b900 a a a . . . . .", turns=1) == pytest.approx([450, 450])


def test_a_ship_that_sinks_with_its_own_fleet_gets_the_engines_penalty():
    game = staged("a a900 b .\nA . B .")
    game.play(["m 0 e", ""])
    combat, plain = bonuses_of(game.state, 0)
    assert combat == plain < 0
