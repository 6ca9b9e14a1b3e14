import runpy

import numpy as np
import pytest
import torch

import envs
from tests import ROOT
from tests.libraries import SEED, require

require("torchrl")

from torchrl.envs import PettingZooWrapper, check_env_specs  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")


def rollout(played):
    torch.manual_seed(0)
    env = PettingZooWrapper(played, use_mask=True, return_state=True, seed=SEED)
    check_env_specs(env, seed=SEED)
    return env, env.rollout(10_000)


@pytest.mark.parametrize("make", [envs.parallel_env, envs.aec_env])
def test_a_rollout_is_a_whole_game_with_its_states_and_results(game, make):
    played = make(**game)
    env, steps = rollout(played)
    finished, last = played.batch.finished, steps["next"][-1]
    assert len(finished) == 1 and steps["next", "done"].sum() == 1
    assert np.array_equal(last["state"], played.state())
    if game["name"] == "agario" and "opponents" not in game:
        assert any((steps[group, "info", "unit"] == -1).any() for group in env.group_map)  # one was eaten
    for group in env.group_map:
        info = last[group, "info"]
        assert info["score"].tolist() == finished.scores[0, info["player"].int().numpy()].tolist()
        assert info["rank"].tolist() == finished.ranks[0, info["player"].int().numpy()].tolist()


@pytest.mark.parametrize("mask_in_observation", [False, True])
def test_torchrl_sees_the_observations_masks_and_rewards_of_the_game(game, mask_in_observation):
    played, twin = (
        envs.parallel_env(**game, mask_in_observation=mask_in_observation),
        envs.parallel_env(**game),
    )
    env, steps = rollout(played)
    observations, infos = twin.reset(seed=played.batch.seeds.item())
    places = {name: (group, at) for group, names in env.group_map.items() for at, name in enumerate(names)}
    key = ("observation", "observation") if mask_in_observation else "observation"
    for step in steps:
        actions = {name: step[group, "action"][at].item() for name, (group, at) in places.items()}
        for name, (group, at) in places.items():
            assert np.array_equal(step[group, key][at], observations[name])
            assert np.array_equal(step[group, "action_mask"][at], infos[name]["action_mask"])
        observations, rewards, _, _, infos = twin.step(actions)
        for name, (group, at) in places.items():
            assert step["next", group, "reward"][at].item() == np.float32(rewards[name])
    assert not twin.agents


def test_the_mappo_example_learns_to_feed_its_snakes(one_torch_thread):
    scores = runpy.run_path(ROOT / "docs" / "examples" / "torchrl_mappo.py")["train"](20)
    assert np.mean(scores[:3]) < 10 and np.mean(scores[-5:]) > 25
