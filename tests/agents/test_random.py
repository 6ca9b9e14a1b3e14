import numpy as np

import agents
import envs
from envs.core.rows import ROW, Rows


def test_random_picks_each_legal_action_equally_often_and_no_other():
    info = np.zeros(6000, ROW)
    info["dice"] = np.random.default_rng(0).integers(2**64, size=len(info), dtype=np.uint64)
    mask = np.tile([True, False, True, False, True], (len(info), 1))
    agent = agents.load("random", envs.scenario("halite-solo"))
    agent.start(1)
    counts = np.bincount(agent.act(None, Rows(info, mask, mask)))
    assert counts[1] == counts[3] == 0
    assert (abs(counts[::2] - 2000) < 150).all()
