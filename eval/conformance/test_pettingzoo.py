"""PettingZoo's Parallel and AEC environments, checked against its own tests and against the batch."""

import copy
import pickle

import numpy as np
import pytest
from pettingzoo import test as checks

import envs
from eval.conformance.random_play import assert_same, legal, lives

# Without `max_units`, a fleet has no `possible_agents`, and then the checks warn of every game's end.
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


def play_places(env, seed):
    """Yield each step of a game, beside a batch in which the units without a place get the idle order."""
    twin = copy.deepcopy(env.batch)
    twin.reset([seed])
    observations, infos = env.reset(seed=seed)
    step = observations, *(dict.fromkeys(infos, value) for value in (0.0, False, False)), infos
    while True:
        yield step, twin
        if not env.agents:
            return
        places = {(info["player"], info["unit"]): name for name, info in step[4].items() if info["decides"]}
        orders, actions = legal(twin.rows), dict.fromkeys(env.agents, 0)
        for row, unit in enumerate(zip(twin.rows.player, twin.rows.id, strict=True)):
            if unit in places:
                actions[places[unit]] = orders[row]
            else:
                orders[row] = twin.scenario.game.idle
        twin.step_unchecked(orders)
        step = env.step(actions)


@pytest.mark.parametrize(
    "settings", [{}, {"max_units": 2, "mask_in_observation": True}, {"max_units": 2, "opponents": "random"}]
)
def test_pettingzoos_checks_find_nothing(spec, settings):
    if envs.scenario(spec).seats == 1:
        settings = {name: value for name, value in settings.items() if name != "opponents"}
    checks.api_test(envs.aec_env(spec, **settings), 200)
    checks.parallel_api_test(envs.parallel_env(spec, **settings), 200)
    checks.seed_test(lambda: envs.aec_env(spec, **settings))
    checks.parallel_seed_test(lambda: envs.parallel_env(spec, **settings))


@pytest.mark.parametrize("max_units", [1, 3, 64])
def test_places_show_the_batchs_units_and_count_those_that_have_none(spec, max_units):
    env, held = envs.parallel_env(spec, dtype="native", max_units=max_units), {}
    assert len(env.possible_agents) == max_units * env.batch.scenario.seats
    for step, twin in play_places(env, seed=2):
        observations, rewards, terminations, truncations, infos = step
        rows, closed = (
            {
                (row.player, row.id): (row, *more)
                for row, *more in zip(table.info, table.observation, table.mask, strict=True)
            }
            for table in (twin.rows, twin.closed)
        )
        assert all(list(column) == env.possible_agents for column in step)
        assert env.agents == (env.possible_agents if twin.live.item() else [])
        assert {terminations[name] + truncations[name] for name in infos} == {not twin.live.item()}
        for name, info in infos.items():
            unit, before = (info["player"], info["unit"]), held.get(name)
            assert unit == before or before is None or before in closed
            assert info["decides"] == (unit in rows)
            paid = [closed[before][0].reward] if before in closed else []
            if unit in rows:
                assert_same((observations[name], info["action_mask"] == 1), rows[unit][1:])
                paid += [rows[unit][0].reward] if unit == before or rows[unit][0].first else []
            elif unit in closed:
                assert_same(observations[name], closed[unit][1])
            elif info["unit"] == -1:
                assert not observations[name].any() and info["action_mask"].sum() == 1
            assert rewards[name] == sum(paid)
            if twin.live.item():
                assert info["unit_terminated"] == (before in closed)
            held[name] = None if info["unit"] == -1 or unit in closed else unit
            waiting = [unit for unit in rows if unit[0] == info["player"]]
            assert info["unplaced_units"] == max(len(waiting) - max_units, 0)
    assert_same(twin.scenario.game.overview(twin.state, 0), env.state())
    for info in infos.values():
        assert info["score"] == twin.finished.scores[0, info["player"]]
        assert info["rank"] == twin.finished.ranks[0, info["player"]]


@pytest.mark.parametrize("settings", [{}, {"max_units": 2}])
def test_info_has_the_same_keys_on_every_step(spec, settings):
    env = envs.parallel_env(spec, **settings)
    infos = list(env.reset(seed=1)[1].values())
    while env.agents:
        assert not any(info["rank"] for info in infos[-len(env.agents) :])
        infos += env.step(dict.fromkeys(env.agents, 0))[4].values()
    assert len({tuple(info) for info in infos}) == 1 and infos[-1]["rank"] >= 1
    assert {info["game_seed"] for info in infos} == {1}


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


@pytest.mark.parametrize("max_units", [None, 64])
def test_nothing_returned_is_overwritten_and_the_state_moves_on(spec, max_units):
    env = envs.parallel_env(spec, max_units=max_units)
    kept = [(env.reset(seed=1), env.state())]
    copies = copy.deepcopy(kept)
    for _ in range(10):
        kept.append((play_steps(env, 1), env.state()))
        copies.append(copy.deepcopy(kept[-1]))
    assert_same(kept, copies)
    assert not np.array_equal(kept[0][1], kept[-1][1])


@pytest.mark.parametrize("max_units", [None, 64])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_after_rendering_plays_the_same(spec, clone, max_units):
    env = envs.parallel_env(spec, render_mode="rgb_array", max_units=max_units)
    env.reset(seed=1)
    play_steps(env, 5)
    assert env.render().ndim == 3
    assert_same(play_steps(clone(env), 100), play_steps(env, 100))


@pytest.mark.parametrize("max_units", [None, 64])
def test_bad_input_is_refused_before_anything_changes(spec, max_units):
    env, turns = envs.parallel_env(spec, max_units=max_units), envs.aec_env(spec, max_units=max_units)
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
