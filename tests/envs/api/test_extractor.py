import pickle

import gymnasium as gym
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.preprocessing import is_image_space, is_image_space_channels_first
from stable_baselines3.common.vec_env import VecFrameStack, VecTransposeImage

import envs
from agents.extractor import PlanesExtractor

SPEC = "halite-solo:view=planes"


def test_a_space_that_comes_from_a_worker_is_an_image_with_its_channels_first():
    space = gym.make("contestgym/HaliteSolo-v0", scenario=SPEC, frames=12).observation_space
    sent = pickle.loads(pickle.dumps(space))
    assert sent.shape == (36, 33, 33) and is_image_space(sent) and is_image_space_channels_first(sent)


@torch.no_grad()
def test_planes_that_sb3_stacks_and_transposes_reach_the_layers_as_they_were(recwarn):
    stacked = VecFrameStack(envs.sb3_vec_env(SPEC, 2, seed=0), 12)
    policy = {"features_extractor_class": PlanesExtractor}
    model = PPO("CnnPolicy", stacked, n_steps=2, batch_size=2, policy_kwargs=policy, device="cpu")
    assert isinstance(model.env, VecTransposeImage)
    planes = stacked.reset()
    found = model.policy.extract_features(model.policy.obs_to_tensor(planes)[0])
    assert torch.allclose(found, model.policy.features_extractor.layers(torch.as_tensor(planes) / 255))
