"""Stable-Baselines3's DQN and PPO in a race, on many games at once, as tuned for `halite-solo`."""

from typing import Any

import numpy as np
import stable_baselines3
from torch import nn

import envs
from envs.api.observations import view_of
from envs.core.game import Sight
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from train.learners.learner import torch_settings, training_scenario
from train.racing.clock import RaceClock
from train.studies import trainers

TUNED: dict[str, dict[str, Any]] = {
    "ppo": {
        "steps": 1_200_000,
        "games": 512,
        "shaping": 0.7,
        "reward_factor": 1.0,
        "hidden": [64, 64],
        "gamma": 0.98,
        "n_steps": 16,
        "batch_size": 1024,
        "n_epochs": 2,
        "learning_rate": lambda left: 6e-3 * left,
        "gae_lambda": 0.8,
        "ent_coef": 0.003,
    },
    "dqn": {
        "steps": 3_000_000,
        "games": 256,
        "shaping": 0.5,
        "reward_factor": 0.2,
        "hidden": [64, 64],
        "gamma": 0.97,
        "train_freq": 1,
        "batch_size": 512,
        "n_steps": 3,
        "buffer_size": 300_000,
        "target_update_interval": 12_800,
        "learning_rate": lambda left: 1.5e-3 * left,
    },
}
"""The fastest settings that we found on validation seeds. From `gamma` on they are SB3's own keywords.
`reward_factor` multiplies the reward scale of our trainers."""


class GreedyAgent:
    """Plays an SB3 model's best actions."""

    def __init__(self, model: Any, scenario: Scenario) -> None:
        self.model, self.scale = model, np.float32(scenario.layout.scale)
        self.options = view_of(scenario)

    def start(self, games: int) -> None:
        pass

    def act(self, sight: Sight, rows: Rows) -> Array:
        return self.model.predict(rows.observation * self.scale, deterministic=True)[0]


@torch_settings(threads=1, convolutions=False)  # SB3 too gets what makes torch faster for our trainers
def run(algorithm: str, seed: int, clock: RaceClock) -> None:
    keywords = dict(TUNED[algorithm])
    ours = training_scenario(trainers.configure(algorithm, env=clock.config.env))
    tuned_steps = keywords.pop("steps")
    steps = clock.config.stock_steps or tuned_steps
    scale = keywords.pop("reward_factor") * ours.options.reward_scale
    scenario = ours.replace(shaping=keywords.pop("shaping"), gamma=keywords["gamma"], reward_scale=scale)
    settings = {name: scenario.settings[name] for name in scenario.given} | {"dtype": "float32"}
    env = envs.sb3_vec_env(scenario.name, keywords.pop("games"), threads=1, **settings)
    policy = {"net_arch": keywords.pop("hidden"), "activation_fn": nn.ReLU}
    model = getattr(stable_baselines3, algorithm.upper())(
        "MlpPolicy", env, seed=seed, device="cpu", policy_kwargs=policy, **keywords
    )
    agent = GreedyAgent(model, scenario)

    def tick(*_: object) -> bool:
        clock.tick(model.num_timesteps, scenario, lambda: agent, last=model.num_timesteps >= steps)
        return True

    model.learn(steps, callback=tick)
