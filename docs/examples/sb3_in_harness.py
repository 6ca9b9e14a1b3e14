"""Train an unmodified SB3 model, and wrap it as an agent that our commands can evaluate.

python sb3_in_harness.py
python -m eval.compare --agents sb3_in_harness:Saved rule
"""

from types import MappingProxyType

import numpy as np
from stable_baselines3 import DQN

import envs

FILE = "sb3_dqn.zip"


def train(steps=1_000_000):
    env = envs.sb3_vec_env("halite-solo", num_envs=256, shaping=0.5, gamma=0.97, reward_scale=0.001)
    settings = {"train_freq": 1, "batch_size": 512, "n_steps": 3, "gamma": 0.97, "buffer_size": 300_000}
    model = DQN(
        "MlpPolicy", env, lambda left: 1.5e-3 * left, target_update_interval=12_800, seed=0, **settings
    )
    model.learn(steps).save(FILE)


class Saved:
    options = MappingProxyType({"view": "compact"})

    def __init__(self, scenario):
        self.model = DQN.load(FILE)  # SB3's files hold pickles: load only your own
        self.scale = np.float32(scenario.replace(**self.options).layout.scale)

    def start(self, games):
        pass

    def act(self, sight, rows):
        """Rows hold the view's raw bytes, so scale them to floats as `sb3_vec_env` did in training."""
        return self.model.predict(rows.observation * self.scale, deterministic=True)[0]


if __name__ == "__main__":
    train()
