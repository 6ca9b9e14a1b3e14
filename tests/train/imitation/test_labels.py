import numpy as np

import envs
from agents.networks import Network, NetworkSpec
from agents.networks.pose import Posed
from envs.halite.state import SPAWN, STAY
from envs.halite.views.compact import CLEARED
from train.imitate import is_learnable


def test_a_shipyard_that_is_not_cleared_learns_to_wait_and_never_to_spawn():
    batch = envs.batch("halite", 1, seed=500_000)
    scenario = batch.scenario
    network = Network(NetworkSpec("mlp", (8,)), scenario.layout, len(scenario.game.actions))

    def learnable(action):
        rows = Posed(scenario.layout, batch.rows, standard_pose=False)
        return is_learnable(network, scenario, rows, np.full(len(batch.rows), action))[0]

    assert learnable(STAY) and learnable(SPAWN)
    batch.rows.observation[0, CLEARED + STAY] = 0
    assert learnable(STAY) and not learnable(SPAWN)
