"""Continuous actions and training bonuses, on the toy game."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import envs
from tests.envs.toy import EAT, LEFT, RIGHT, Counter

CONTROLS = np.zeros((3, 2))
CONTROLS[[EAT, LEFT, RIGHT]] = (0, 7), (-0.5, -1), (1e300, 0)


class Steerer(Counter):
    def act(self, sight, rows):
        return CONTROLS[rows.dice % 3]


class Chooser(Counter):
    def act(self, sight, rows):
        return rows.dice % 3


def test_controls_play_the_same_game_as_their_actions():
    scenario = envs.scenario("toy")
    steered, chosen = (envs.batch("toy", 5, 1, opponents=kind(scenario)) for kind in (Steerer, Chooser))
    for _ in range(40):
        actions = chosen.rows.dice % 3
        steered.step(CONTROLS[actions])
        chosen.step(actions)
        assert np.array_equal(steered.state.grubs, chosen.state.grubs)
    assert chosen.state.players["score"].any()


def test_gymnasium_takes_controls():
    steered, chosen = (gym.make("contestgym/Toy-v0", continuous=flag) for flag in (True, False))
    check_env(steered.unwrapped, skip_render_check=True)
    steered.reset(seed=2), chosen.reset(seed=2)
    for action in [EAT, LEFT, EAT, RIGHT, RIGHT, EAT]:
        np.testing.assert_equal(steered.step(CONTROLS[action]), chosen.step(action))


def test_pettingzoo_takes_controls():
    env = envs.aec_env("toy", continuous=True, in_turn=True)
    env.reset(seed=1)
    for agent in env.agent_iter():
        *_, terminated, _, info = env.last()
        assert "action_mask" not in info and env.action_space(agent).shape == (2,)
        env.step(None if terminated else CONTROLS[EAT])
    assert env.batch.state.players["score"].all()


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_control_that_is_not_finite_changes_nothing(bad):
    batch = envs.batch("toy", 1, 1)
    before = batch.snapshot().arrays
    with pytest.raises(envs.InputError, match="not finite"):
        batch.step([[0, 1], [bad, 0]])
    np.testing.assert_equal(batch.snapshot().arrays, before)


@pytest.mark.parametrize("reward", ["immediate", "interval", "delayed"])
def test_bonuses_come_on_top_of_the_score(reward):
    env = gym.make("contestgym/Toy-v0", bonuses=0.5, reward=reward, turns=10, interval=4)
    env.reset(seed=1)
    steps = [env.step(EAT) for _ in range(10)]
    assert sum(step[1] for step in steps) == steps[-1][-1]["score"] + 5

    batch = envs.batch("toy", 1, 1, bonuses=0.5, reward=reward, turns=10, interval=4, autoreset=False)
    paid = sum(table.reward.sum() for _ in range(10) for table in batch.step([EAT, EAT])[:2])
    assert paid == batch.finished.scores.sum() + 10


@pytest.mark.parametrize("setting", [{"continuous": True}, {"bonuses": 1}])
def test_what_a_game_lacks_is_refused(setting):
    with pytest.raises(envs.InputError, match="halite-solo has no"):
        envs.scenario("halite-solo", **setting)
