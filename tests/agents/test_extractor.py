import pytest
import torch
from stable_baselines3 import DQN, PPO

import envs
from agents.extractor import PlanesExtractor
from envs.core.errors import InputError


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        (PPO, {"n_steps": 8, "batch_size": 16, "n_epochs": 1}),
        (DQN, {"buffer_size": 64, "learning_starts": 8, "batch_size": 8}),
    ],
)
def test_sb3_trains_the_extractor_on_the_planes(algorithm, settings, tmp_path):
    env = envs.sb3_vec_env("halite-solo", num_envs=4, view="planes")
    extractor = {"features_extractor_class": PlanesExtractor}
    model = algorithm("CnnPolicy", env, policy_kwargs=extractor, seed=0, device="cpu", **settings)
    filters = next(layer for layer in model.policy.modules() if isinstance(layer, torch.nn.Conv2d)).weight
    before = filters.detach().clone()
    model.learn(32).save(tmp_path / "model")
    assert not torch.equal(filters, before)
    observations, loaded = env.reset(), algorithm.load(tmp_path / "model", device="cpu")
    actions = [one.predict(observations, deterministic=True)[0].tolist() for one in (model, loaded)]
    assert actions[0] == actions[1]


def test_a_flat_view_is_refused():
    with pytest.raises(InputError, match="needs a view of planes"):
        PlanesExtractor(envs.sb3_vec_env("halite-solo", num_envs=1).observation_space)
