import os
import subprocess
import sys

PROGRAM = """
import gymnasium as gym
import numpy as np
import torch

import envs


class Multiplier:
    options = {}

    def start(self, games):
        pass

    def act(self, sight, rows):
        assert (torch.ones(400, 400) @ torch.ones(400, 400)).relu().min() == 400
        return np.zeros(len(rows), int)


torch.set_num_threads(2)
Multiplier().act(None, [])
games = gym.vector.AsyncVectorEnv(
    [lambda: gym.make("contestgym/Halite-v0", opponents=Multiplier())] * 2, context="fork"
)
try:
    games.reset_async(seed=1)
    games.reset_wait(timeout=300)
finally:
    games.close(terminate=True)
Multiplier().act(None, [])
"""


def test_torch_works_in_forked_workers_after_the_parent_has_used_threads():
    threaded = os.environ | {"OMP_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", PROGRAM], check=True, env=threaded, timeout=600)
