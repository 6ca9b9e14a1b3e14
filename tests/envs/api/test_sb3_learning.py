"""Unmodified SB3 algorithms on short games of `halite-solo`, scored on validation seeds."""

import gymnasium as gym
import pytest
from stable_baselines3 import DQN, PPO

import agents
import envs
from envs.core.seeds import validation_seeds
from eval.games import play

SPEC, GAMMA = "halite-solo:turns=40", 0.9
RECIPES = {
    PPO: (40_000, {"n_steps": 16, "batch_size": 512, "n_epochs": 4}),
    DQN: (
        150_000,
        {
            "train_freq": 1,
            "batch_size": 128,
            "n_steps": 3,
            "target_update_interval": 3200,
            "buffer_size": 50_000,
            "exploration_fraction": 0.3,
        },
    ),
}


@pytest.mark.parametrize("algorithm", RECIPES)
def test_it_learns_to_beat_random_play_by_far(algorithm, one_torch_thread):
    steps, settings = RECIPES[algorithm]
    env = envs.sb3_vec_env(SPEC, 128, shaping=0.5, gamma=GAMMA, reward_scale=0.002, threads=1)
    model = algorithm("MlpPolicy", env, gamma=GAMMA, learning_rate=2e-3, seed=0, device="cpu", **settings)
    model.learn(steps)

    seeds, scenario = validation_seeds(200), envs.scenario(SPEC)
    games = gym.make_vec("contestgym/HaliteSolo-v0", len(seeds), scenario=SPEC, threads=1)
    observations, info = games.reset(seed=seeds)
    while "score" not in info:
        observations, *_, info = games.step(model.predict(observations, deterministic=algorithm is DQN)[0])
    baseline = play(scenario, agents.load("random", scenario), seeds).scores.mean()
    assert info["score"].mean() > 2.5 * baseline
