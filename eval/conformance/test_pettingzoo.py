"""PettingZoo's Parallel and AEC environments, checked against its own tests and against the batch."""

import copy
import pickle

import numpy as np
import pytest
from pettingzoo import test as checks

import envs
from eval.conformance.random_play import assert_same, legal, lives

# Births have no bound, so there are no `possible_agents`, and then the checks warn of every game's end.
pytestmark = pytest.mark.filterwarnings(
    "error", "ignore:.*possible_agents", "ignore:No agents present", "ignore:.*is all zeros"
)


def agent_name(player, unit):
    return f"player_{player}_unit_{unit}"


def actions_of(env):
    return dict(zip(env.deciding, legal(env.batch.rows), strict=True))


def play_steps(env, steps):
    return [env.step(actions_of(env)) if env.agents else env.reset() for _ in range(steps)]


def expected_lives(spec, **settings):
    return {
        agent_name(*unit): [(shown, row.reward, row.terminated, row.truncated) for row, shown in life]
        for (_, *unit), life in lives(envs.batch(spec, seed=2, autoreset=False, **settings)).items()
    }


def test_pettingzoos_checks_find_nothing(spec):
    checks.api_test(envs.aec_env(spec), 200)
    checks.parallel_api_test(envs.parallel_env(spec), 200)
    checks.seed_test(lambda: envs.aec_env(spec))
    checks.parallel_seed_test(lambda: envs.parallel_env(spec))


@pytest.mark.parametrize("settings", [{}, {"max_episode_steps": 7}, {"seat": 0}])
def test_parallel_agents_live_the_lives_of_the_batchs_units(spec, settings):
    env, units = envs.parallel_env(spec, dtype="native", **settings), {}
    observations, infos = env.reset(seed=2)
    for name in env.agents:
        units[name] = [(observations[name], 0.0, False, False)]
    while env.agents:
        *columns, infos = env.step(actions_of(env))
        assert env.state() in env.state_space
        for name, info in infos.items():
            step = tuple(column[name] for column in columns)
            if info["decides"] or any(step[2:]):
                units.setdefault(name, []).append(step)
            else:
                assert step[1] == 0
    rounds = {} if "seat" in settings else env.batch.scenario.game.in_rounds
    assert_same(units, expected_lives(spec, **settings, **rounds))
    assert all(info["score"] == env.batch.finished.scores[0, info["player"]] for info in infos.values())


@pytest.mark.parametrize("settings", [{}, {"max_episode_steps": 7}])
def test_aec_agents_live_the_lives_of_the_batchs_units(spec, settings):
    env, units = envs.aec_env(spec, dtype="native", **settings), {}
    env.reset(seed=2)
    for name in env.agent_iter():
        step, rows = env.last()[:4], env.batch.rows
        units.setdefault(name, []).append(step)
        is_unit = [agent_name(*unit) == name for unit in zip(rows.player, rows.id, strict=True)]
        env.step(None if any(step[2:]) else legal(rows)[is_unit].item())
    assert_same(units, expected_lives(spec, **settings))


def test_nothing_returned_is_overwritten_and_the_state_moves_on(spec):
    env = envs.parallel_env(spec)
    kept = [(env.reset(seed=1), env.state())]
    copies = copy.deepcopy(kept)
    for _ in range(10):
        kept.append((play_steps(env, 1), env.state()))
        copies.append(copy.deepcopy(kept[-1]))
    assert_same(kept, copies)
    assert not np.array_equal(kept[0][1], kept[-1][1])


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_after_rendering_plays_the_same(spec, clone):
    env = envs.parallel_env(spec, render_mode="rgb_array")
    env.reset(seed=1)
    play_steps(env, 5)
    assert env.render().ndim == 3
    assert_same(play_steps(clone(env), 100), play_steps(env, 100))


def test_bad_input_is_refused_before_anything_changes(spec):
    env, turns = envs.parallel_env(spec), envs.aec_env(spec)
    for call in (lambda: env.step({}), lambda: turns.step(0), env.state, lambda: env.reset(seed=-1)):
        with pytest.raises(envs.InputError):
            call()
    env.reset(seed=1), turns.reset(seed=1)
    twin, good, last = copy.deepcopy(env), actions_of(env), env.deciding[-1]
    for actions in ({}, [0], good | {"nobody": 0}, good | {last: 99}, good | {last: 0.0}):
        with pytest.raises(envs.InputError):
            env.step(actions)
    assert_same(play_steps(env, 5), play_steps(twin, 5))
    for action in (None, 99, 0.0):
        with pytest.raises(envs.InputError):
            turns.step(action)
        assert turns.agent_selection == turns.agents[0]
