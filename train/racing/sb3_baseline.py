"""Stable-Baselines3's DQN and PPO in a race, with their default settings, on one Gymnasium environment."""

from typing import Any

import numpy as np
import stable_baselines3
from stable_baselines3.common.vec_env import DummyVecEnv

from envs.api.gym import GymEnv
from envs.core import seeds
from envs.core.game import Sight
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from train.learners.learner import torch_settings, training_scenario
from train.racing.clock import RaceClock
from train.studies import trainers


class GreedyAgent:
    """Plays an SB3 model's best actions."""

    def __init__(self, model: Any, scenario: Scenario) -> None:
        self.model, self.scale = model, np.float32(scenario.layout.scale)
        self.options = {"view": scenario.options.view, "frames": scenario.options.frames}

    def start(self, games: int) -> None:
        pass

    def act(self, sight: Sight, rows: Rows) -> Array:
        return self.model.predict(rows.observation * self.scale, deterministic=True)[0]


@torch_settings(threads=1, convolutions=False)  # SB3 too gets what makes torch faster for our trainers
def run(algorithm: str, seed: int, clock: RaceClock) -> None:
    scenario = training_scenario(trainers.configure(algorithm, env=clock.config.env))
    settings = {name: scenario.settings[name] for name in scenario.given} | {"dtype": "float32"}
    env = DummyVecEnv([lambda: GymEnv(scenario.name, **settings)])
    model = getattr(stable_baselines3, algorithm.upper())("MlpPolicy", env, seed=seed, device="cpu")
    env.seed(int(seeds.training_seeds(seed, 1)[0]))  # or the first game would be that of `seed`
    agent, steps = GreedyAgent(model, scenario), clock.config.stock_steps

    def tick(*_: object) -> bool:
        clock.tick(model.num_timesteps, scenario, lambda: agent, last=model.num_timesteps >= steps)
        return True

    model.learn(steps, callback=tick)
