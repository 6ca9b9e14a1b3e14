"""The code of docs/reference/libraries.md, and the libraries' faults that the page lists."""

import numpy as np
import pytest
from stable_baselines3 import PPO

import envs
from tests import ROOT
from tests.docs import manual
from tests.libraries import SEED, require

for library in "torchrl", "supersuit", "tianshou", "skrl":
    require(library)

import supersuit  # noqa: E402
from skrl.multi_agents.torch.mappo import MAPPO_CFG  # noqa: E402
from tianshou.env import PettingZooEnv  # noqa: E402


def test_the_pages_python_blocks_run():
    page = manual.LIBRARIES_PAGE
    for block in manual.blocks(page, "python"):
        exec(compile("\n" * block.line + block.text, ROOT / page, "exec"), {})


def test_supersuits_black_death_steps_a_game_that_is_over():
    env = supersuit.black_death_v3(envs.parallel_env("vindinium", turns=4))
    env.reset(seed=SEED)
    env.step(dict.fromkeys(env.agents, 0))
    assert env.agents and not env.unwrapped.agents


def test_supersuits_vector_loses_the_result_the_truncation_and_the_seed():
    one = supersuit.pettingzoo_env_to_vec_env_v1(envs.parallel_env("snake", turns=1, max_units=1))
    games = supersuit.concat_vec_envs_v1(one, 1, base_class="stable_baselines3")
    games.reset()
    _, _, dones, infos = games.step(np.zeros(2, np.int64))
    assert dones.all() and infos[0]["rank"] == 0 and "TimeLimit.truncated" not in infos[0]
    with pytest.raises(AttributeError, match="seed"):
        PPO("MlpPolicy", games, seed=SEED)


def test_tianshou_overlooks_a_mask_in_info():
    observation, info = PettingZooEnv(envs.aec_env("halite", max_units=1)).reset(seed=SEED)
    assert all(observation["mask"]) and not info["action_mask"].all()


def test_skrl_refuses_its_own_defaults():
    with pytest.raises(ValueError, match="do not match possible agents"):
        MAPPO_CFG().expand(possible_agents=["agent_0"])
