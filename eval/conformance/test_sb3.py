"""Stable-Baselines3's vector environment, its checker, and short runs of its learners."""

import copy
from contextlib import closing

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

import envs
from agents.extractor import PlanesExtractor
from envs.core.seeds import FIRST_TRAINING_SEED
from eval.conformance.random_play import assert_same


@pytest.mark.filterwarnings("error")
def test_sb3s_checker_finds_nothing(gym_id, spec):
    check_env(gym.make(gym_id, scenario=spec))


@pytest.mark.parametrize("settings", [{}, {"max_episode_steps": 7, "dtype": "native"}])
def test_it_plays_the_games_of_make_vec_and_overwrites_nothing(gym_id, spec, settings):
    ours = envs.sb3_vec_env(spec, 3, **settings)
    theirs = gym.make_vec(gym_id, 3, scenario=spec, autoreset_mode="SameStep", **settings)
    seeds = ours.seed(1)
    assert_same(ours.reset(), theirs.reset(seed=seeds)[0])
    actions = np.random.default_rng(0).integers(ours.action_space.n, size=(200, 3))
    totals, lengths, ended = np.zeros(3), np.zeros(3), 0
    for action, (observations, rewards, dones, infos) in [(action, ours.step(action)) for action in actions]:
        expected, reward, terminated, truncated, info = theirs.step(action)
        assert_same((observations, rewards, dones), (expected, np.float32(reward), terminated | truncated))
        totals, lengths = totals + reward, lengths + 1
        for game in np.flatnonzero(dones):
            assert_same(infos[game]["terminal_observation"], info["final_obs"][game])
            assert infos[game]["TimeLimit.truncated"] == truncated[game]
            assert infos[game]["score"] == info["final_info"]["score"][game]
            assert (infos[game]["episode"]["r"], infos[game]["episode"]["l"]) == (totals[game], lengths[game])
            totals[game], lengths[game], ended = 0, 0, ended + 1
    assert ended >= 3


@pytest.mark.parametrize("frames", [1, 2, 16])
def test_sb3_takes_the_planes_for_the_channels(gym_id, spec, frames):
    for view in envs.scenario(spec).game.views:
        settings = {"view": view, "frames": frames}
        if len(shape := envs.scenario(spec, **settings).layout.shape) != 3:
            continue
        for env in (envs.sb3_vec_env(spec, 2, **settings), gym.make(gym_id, scenario=spec, **settings)):
            policy = {"features_extractor_class": PlanesExtractor}
            model = PPO("CnnPolicy", env, n_steps=2, batch_size=2, policy_kwargs=policy, device="cpu")
            assert model.observation_space.shape == shape
            assert model.policy.features_extractor.layers[0][0].in_channels == shape[0]


def test_a_copy_plays_the_same(gym_id, spec):
    env = envs.sb3_vec_env(spec, 3, seed=0)
    env.reset()
    twin = copy.deepcopy(env)
    for action in np.random.default_rng(0).integers(env.action_space.n, size=(60, 3)):
        assert_same(twin.step(action)[:3], env.step(action)[:3])


class Witness(BaseCallback):
    def __init__(self):
        super().__init__()
        self.seeds, self.legal = [], []

    def _on_step(self):
        masks, actions = self.locals["action_masks"], self.locals["actions"]
        self.legal += masks[np.arange(len(actions)), actions].tolist()
        self.seeds += [info["game_seed"] for info in self.training_env.reset_infos]
        return True


@pytest.mark.parametrize("kind", ["native", "dummy", "subprocess"])
def test_maskable_ppo_trains_on_legal_actions(gym_id, spec, kind):
    makers = [lambda: gym.make(gym_id, scenario=spec)] * 2
    env = {
        "native": lambda: envs.sb3_vec_env(spec, 2),
        "dummy": lambda: DummyVecEnv(makers),
        "subprocess": lambda: SubprocVecEnv(makers, start_method="fork"),
    }[kind]()
    witness = Witness()
    with closing(env):
        model = MaskablePPO("MlpPolicy", env, n_steps=32, n_epochs=1, seed=1, device="cpu")
        before = model.policy.parameters_to_vector()
        model.learn(64, witness)
    assert witness.legal == [True] * 64
    assert not np.array_equal(model.policy.parameters_to_vector(), before)
    if kind == "native":
        assert min(witness.seeds) >= FIRST_TRAINING_SEED
