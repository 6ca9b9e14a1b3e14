"""Train an unmodified SB3 model, and save it for our commands to evaluate.

python sb3_in_harness.py
python -m eval.compare --agents sb3:sb3_dqn.zip rule
"""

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


if __name__ == "__main__":
    train()
