"""`max_episode_steps`, however it reaches Gymnasium."""

import copy
import pickle
from dataclasses import replace

import gymnasium as gym
import pytest
from gymnasium.envs.registration import EnvSpec

import envs
from eval.conformance.random_play import assert_same
from eval.conformance.test_gymnasium import episode, run

ID, DELAYED = "contestgym/HaliteSolo-v0", {"reward": "delayed"}


def limited(steps=100, **keywords):
    return gym.make(ID, max_episode_steps=steps, **DELAYED, **keywords)


WAYS = {
    "keyword": limited,
    "checker": lambda: limited(disable_env_checker=False),
    "wrapper": lambda: gym.wrappers.RecordEpisodeStatistics(limited()).spec.make(),
    "own spec": lambda: limited().spec.make(),
    "json": lambda: EnvSpec.from_json(limited().spec.to_json()).make(),
    "longer than the spec's": lambda: gym.make(limited(7).spec, max_episode_steps=100),
    "spec without a limit": lambda: gym.make(gym.make(ID, **DELAYED).spec, max_episode_steps=100),
    "registered spec": lambda: replace(gym.spec(ID), max_episode_steps=100).make(**DELAYED),
    "pickle": lambda: pickle.loads(pickle.dumps(limited())),
    "copy": lambda: copy.deepcopy(limited()),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_pending_reward_and_the_result_come_with_the_truncation(way):
    env = WAYS[way]()
    steps = episode(env, 1)
    _, reward, terminated, truncated, info = steps[-1]
    assert (len(steps), terminated, truncated, env.spec.max_episode_steps) == (101, False, True, 100)
    assert reward == info["score"] > 0


@pytest.mark.parametrize("mode", ["sync", "async", "vector_entry_point"])
def test_every_kind_of_vector_takes_the_limit_from_a_spec(mode):
    games = gym.make_vec(limited().spec, 2, mode)
    try:
        games.reset(seed=1)
        _, rewards, _, truncated, info = run(games, 100)[-1]
    finally:
        games.close()
    assert truncated.all() and rewards.any() and rewards.tolist() == info["score"].tolist()


def test_a_snapshot_holds_the_count_of_steps():
    env = limited(10)
    env.reset(seed=1)
    start, expected = env.snapshot(), run(env, 6)
    env.restore(start)
    assert_same(run(env, 6), expected)


def test_minus_one_lifts_a_specs_limit():
    assert episode(gym.make(limited(7).spec, max_episode_steps=-1, turns=20), 1)[-1][2:4] == (True, False)


@pytest.mark.parametrize(("reward", "bootstraps"), [("immediate", True), ("delayed", False)])
def test_sb3_does_not_bootstrap_on_top_of_a_delayed_reward(reward, bootstraps):
    games = envs.sb3_vec_env("halite-solo", 1, max_episode_steps=1, reward=reward)
    games.reset()
    _, _, dones, infos = games.step([0])
    assert dones[0] and infos[0]["TimeLimit.truncated"] is bootstraps
