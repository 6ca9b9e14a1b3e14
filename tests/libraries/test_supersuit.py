import numpy as np
import pytest
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecMonitor

import envs
from tests.libraries import SEED, require

require("supersuit")

import supersuit  # noqa: E402


def vector(env, copies):
    one = supersuit.pettingzoo_env_to_vec_env_v1(env)
    return supersuit.concat_vec_envs_v1(one, copies, base_class="stable_baselines3")


@pytest.mark.parametrize("frames", [1, 4])
def test_sb3_trains_on_whole_games(game, frames):
    env = envs.parallel_env(**game)
    agents = len(env.possible_agents)
    games = VecMonitor(vector(supersuit.frame_stack_v2(env, frames) if frames > 1 else env, 2))
    model = PPO("MlpPolicy", games, n_steps=game["turns"] + 1, batch_size=game["turns"] + 1, n_epochs=1)
    model.learn(1)
    assert games.observation_space.shape[0] == frames * env.observation_space(env.possible_agents[0]).shape[0]
    assert games.episode_count >= 2 * agents and games.episode_count % agents == 0
    assert len({copy.par_env.unwrapped.batch.seeds.item() for copy in games.venv.venv.vec_envs}) == 2


def test_a_stack_holds_each_agents_latest_observations(game):
    stacked, twin = supersuit.frame_stack_v2(envs.parallel_env(**game), 3), envs.parallel_env(**game)
    stacked.reset(seed=SEED)
    history, rng = 3 * [twin.reset(seed=SEED)[0]], np.random.default_rng(0)
    while twin.agents:
        actions = {name: rng.integers(twin.action_space(name).n) for name in twin.agents}
        history.append(twin.step(actions)[0])
        for name, stack in stacked.step(actions)[0].items():
            assert np.array_equal(stack, np.concatenate([step[name] for step in history[-3:]]))
    assert not stacked.agents
