import gymnasium as gym
import numpy as np
import pytest

import envs
from envs.core.match.sequential_units import SequentialUnits
from eval.conformance.random_play import assert_same, legal, tables
from tests.envs import toy
from tests.envs.toy import DIE, EAT, LEFT, RIGHT, SPLIT


def colony(actions, **settings):
    env = gym.make("contestgym/Toy-v0", **({"players": 1, "dtype": "native"} | settings))
    return env, [env.reset(seed=1), *map(env.step, actions)]


def test_each_unit_sees_the_orders_given_before_its_own():
    env, steps = colony([SPLIT, EAT, SPLIT, EAT, EAT, LEFT])
    assert [step[0][toy.ID] for step in steps] == [0, 0, 1, 0, 1, 2, 0]
    assert [step[0][toy.ORDERS] for step in steps] == [0, 0, 1, 0, 1, 2, 0]
    assert [step[-1]["turn_done"] for step in steps[1:]] == [1, 0, 1, 0, 0, 1]
    assert [step[1] / env.batch.state.food[0, 0] for step in steps[1:]] == [0, 0, 1, 0, 0, 2]


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
def test_a_game_that_ends_before_the_first_decision_is_refused(make):
    with pytest.raises(envs.InputError, match="ends before seat 2 decides"):
        make("contestgym/Toy-v0", players=3, in_turn=True, turns=1, seat=2, opponents="random").reset(seed=1)


def test_stacked_frames_follow_the_unit_that_decides():
    _, steps = colony([SPLIT, EAT, SPLIT, LEFT, DIE, RIGHT, EAT], frames=2)
    frames = np.array([step[0].reshape(2, -1) for step in steps])
    assert (frames[:, 0, toy.ID] == frames[:, 1, toy.ID]).all()
    assert frames[:, :, toy.TURN].tolist() == [[0, 0], [0, 1], [1, 1], [1, 2], [1, 2], [2, 2], [2, 3], [2, 3]]


def test_when_the_learner_has_no_unit_left_the_opponents_finish_the_game():
    class Eater(toy.Counter):
        def act(self, sight, rows):
            return np.full(len(rows), EAT)

    env, steps = colony(
        [SPLIT, DIE, SPLIT, DIE, SPLIT],
        players=2,
        seat=1,
        opponents=Eater(envs.scenario("toy")),
        win_reward=1000,
    )
    while not steps[-1][2]:
        steps.append(env.step(DIE if steps[-1][-1]["action_mask"][DIE] else EAT))
    info = steps[-1][-1]
    assert (info["turns"], info["seat"]) == (30, 1)
    assert sum(step[1] for step in steps[1:]) == info["score"] + (1000 if info["won"] else -1000)


def test_a_step_limit_in_mid_turn_pays_what_is_pending():
    env = gym.make_vec("contestgym/Toy-v0", 1, players=1, reward="delayed", max_episode_steps=4)
    env.reset(seed=1)
    _, reward, _, truncated, info = [env.step([action]) for action in (SPLIT, EAT, EAT, EAT)][-1]
    assert truncated.all() and not info["turn_done"].any()
    assert reward == info["score"] > 0


@pytest.mark.parametrize("spec", ["toy:turns=8", "toy:turns=9,players=3,in_turn=true"])
def test_without_autoreset_games_drop_out_and_play_as_they_do_alone(spec):
    def decisions(seeds):
        batch, seen = (
            SequentialUnits(envs.scenario(spec), len(seeds), autoreset=False),
            {seed: [] for seed in seeds},
        )
        batch.reset(seeds)
        while len(batch.rows):
            batch.step(legal(batch.rows))
            for table in tables(batch)[:2]:
                for index, game in enumerate(table["game"]):
                    seen[seeds[game]].append((table["observation"][index], table["reward"][index]))
        return seen

    assert_same(decisions([1, 2, 3]), decisions([1]) | decisions([2]) | decisions([3]))
