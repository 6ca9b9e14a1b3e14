import numpy as np

import envs
from envs.halite.state import CONSTRUCT, SHIPYARD, SPAWN, STAY
from tests.envs.halite.boards import scuffle


def shipyard_rewards(turns, orders, **settings):
    """The first player's shipyard follows these orders, and all else stays."""
    batch, rewards = envs.batch("halite", 1, 1_000_000, turns=turns, bonuses=1, shaping=1, **settings), []
    for order in orders:
        batch.step([order] + [STAY] * (len(batch.rows) - 1))
        rewards.append(batch.rows.reward[0])
    return rewards


def test_a_ship_pays_its_shipyard_in_a_long_game_and_not_in_a_short_one():
    assert shipyard_rewards(400, [SPAWN, STAY]) == [1000, 0]
    assert -1000 < shipyard_rewards(10, [SPAWN])[0] < -500


def test_a_ship_that_sinks_as_it_is_launched_is_worth_nothing():
    assert shipyard_rewards(400, [SPAWN, SPAWN]) == [1000, -1000]


def test_a_shipyard_that_buys_nothing_gets_nothing_whatever_its_ships_do():
    idle, built = None, 0
    for batch, actions in scuffle("halite:bonuses=1,shaping=0.9,turns=200", recklessness=40):
        is_yard = batch.rows.slot == SHIPYARD
        if idle is not None and len(idle) == is_yard.sum():
            assert not np.any(batch.rows.reward[is_yard][idle] < 0)
            assert np.all(batch.rows.reward[is_yard][idle] <= 1000)  # a rival's cargo may sink on a structure
        idle, built = actions[is_yard] != SPAWN, built + (actions == CONSTRUCT).sum()
    assert built
