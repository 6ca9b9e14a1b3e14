"""Train a Halite fleet against the scripted one with sb3-contrib's MaskablePPO, unmodified.

Run `python docs/examples/maskable_ppo.py [STEPS]`. A step is one unit's decision.
"""

import sys

import gymnasium as gym
import numpy as np
from sb3_contrib import MaskablePPO

import envs

# A short game with cheap ships. At the real price, a short run only learns to build none.
GAME = {"turns": 60, "starting_bank": 10, "ship_cost": 10, "opponents": "rule"}
GAMMA = 0.97


def train(steps: int) -> MaskablePPO:
    env = envs.sb3_vec_env("halite", num_envs=64, shaping=0.5, gamma=GAMMA, reward_scale=0.005, **GAME)
    model = MaskablePPO(
        "MlpPolicy",
        env,
        n_steps=32,
        batch_size=512,
        n_epochs=4,
        learning_rate=2e-3,
        gamma=GAMMA,
        seed=0,
        device="cpu",
    )
    return model.learn(steps)


def mean_score(model: MaskablePPO, seeds: range) -> float:
    env, scores = gym.make("contestgym/Halite-v0", **GAME), []
    for seed in seeds:
        (observation, info), over = env.reset(seed=seed), False
        while not over:
            action, _ = model.predict(observation, action_masks=info["action_mask"])
            observation, _, terminated, truncated, info = env.step(action)
            over = terminated or truncated
        scores.append(info["score"])
    return float(np.mean(scores))


if __name__ == "__main__":
    seeds = range(500_000, 500_010)  # validation seeds
    print(f"Before: {mean_score(train(0), seeds):,.0f}")
    print(f"After: {mean_score(train(int(sys.argv[1]) if sys.argv[1:] else 100_000), seeds):,.0f}")
