"""Every unit of every player dies in the first turn."""

import numpy as np

import envs
from tests.envs.toy import DIE

SPEC = "toy:energy=0"


class Lemming:
    options = {}  # noqa: RUF012

    def start(self, games):
        pass

    def act(self, sight, rows):
        return np.full(len(rows), DIE)


def test_a_parallel_game_ends_for_all():
    env = envs.parallel_env(SPEC)
    names = list(env.reset(seed=1)[0])
    _, rewards, terminations, _, _ = env.step(dict.fromkeys(names, DIE))
    assert terminations == dict.fromkeys(names, True) and all(rewards.values()) and not env.agents


def test_an_aec_game_shows_each_agent_its_end():
    env, seen = envs.aec_env(SPEC), []
    env.reset(seed=1)
    for _ in env.agent_iter():
        seen.append(env.last()[2])
        env.step(None if seen[-1] else DIE)
    assert seen == [False, False, True, True]


def test_sb3_goes_on_to_the_next_game():
    env = envs.sb3_vec_env(SPEC, 3, opponents=Lemming())
    env.reset()
    for _ in range(3):
        _, rewards, dones, infos = env.step(np.full(3, DIE))
        assert dones.all() and rewards.tolist() == [info["score"] for info in infos]
        assert not any(info["TimeLimit.truncated"] for info in infos)
