"""Gymnasium's single and vector environments, checked against its own tools and against the batch."""

import copy
import io
import pickle
from contextlib import closing
from itertools import pairwise

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

import envs
from envs.core.match import Match
from eval.conformance.random_play import assert_same, legal, nth_legal, split_every_step

MODES = [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP]


@pytest.fixture
def make(gym_id, spec):
    return lambda **settings: gym.make(gym_id, scenario=spec, **settings)


@pytest.fixture
def make_vec(gym_id, spec):
    return lambda games=3, **settings: gym.make_vec(gym_id, games, scenario=spec, **settings)


def native_and_sync(make_vec, mode, **settings):
    """Return our vector environment and Gymnasium's `SyncVectorEnv`, after the same reset."""
    native = make_vec(autoreset_mode=mode, **settings)
    sync = make_vec(vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **settings)
    assert_same(native.reset(seed=5), sync.reset(seed=5))
    return native, sync


def episode(env, seed):
    steps, numbers = [env.reset(seed=seed)], np.random.default_rng(0)
    while len(steps) == 1 or not any(steps[-1][2:4]):
        steps.append(env.step(nth_legal(steps[-1][-1]["action_mask"], numbers.integers(1000))))
    return steps


def run(env, steps):
    """Take seeded random actions, masked ones too. A single environment is reset when it ends."""
    is_vector, history = isinstance(env, gym.vector.VectorEnv), []
    count = (env.single_action_space if is_vector else env.action_space).n
    for actions in np.random.default_rng(1).integers(count, size=(steps, *env.action_space.shape)):
        history.append(env.step(actions))
        if not is_vector and any(history[-1][2:4]):
            history.append(env.reset())
    return history


@pytest.mark.parametrize(("mode", "dtype"), list(zip(MODES, ["float32", "native"], strict=True)))
def test_any_thread_count_gives_the_same_steps(make_vec, mode, dtype, monkeypatch):
    def steps(threads):
        env = make_vec(7, autoreset_mode=mode, dtype=dtype, threads=threads)
        return [env.reset(seed=5), *run(env, 80)]

    expected = steps(1)
    split_every_step(monkeypatch)
    assert_same(steps(3), expected)


def test_a_unit_sees_the_same_whether_it_was_observed_before_or_after_the_earlier_orders(make):
    """Restoring a snapshot discards the observations that a view's `show_orders` would update."""
    env, restored = make().unwrapped, make().unwrapped
    steps = episode(env, 5)
    restored.reset(seed=5)
    numbers = np.random.default_rng(0)
    for before, expected in pairwise(steps[:200]):
        restored.restore(restored.snapshot())
        assert_same(restored.step(nth_legal(before[-1]["action_mask"], numbers.integers(1000))), expected)


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_finds_nothing(make, spec):
    for view in envs.scenario(spec).game.views:
        check_env(make(view=view))


@pytest.mark.parametrize("dtype", ["auto", "float32", "native"])
def test_observations_lie_inside_the_space(make, make_vec, spec, dtype):
    for view in envs.scenario(spec).game.views:
        for env in (make(view=view, dtype=dtype, frames=2), make_vec(view=view, dtype=dtype, frames=2)):
            assert all(step[0] in env.observation_space for step in [env.reset(seed=1), *run(env, 60)])


@pytest.mark.parametrize("reward", ["immediate", "interval", "delayed"])
def test_an_episodes_rewards_sum_to_the_change_in_score(make, spec, reward):
    env, totals = make(reward=reward, interval=5), []
    start = envs.batch(spec, seed=0)
    opening = start.scenario.engine.score(start.state, 0, 0)
    for seed in range(8):
        steps = episode(env, seed)
        totals.append(sum(step[1] for step in steps[1:]))
        assert totals[-1] == steps[-1][-1]["score"] - opening
    assert any(totals)


def test_shaping_telescopes_at_the_learners_discount(make):
    def value(gamma, **settings):
        steps = episode(make(gamma=gamma, **settings), 3)[1:]
        return sum(gamma**index * step[1] for index, step in enumerate(steps))

    assert value(0.9, shaping=2) - value(0.9) == pytest.approx(value(1, shaping=2) - value(1), abs=1e-6)


@pytest.mark.parametrize("mode", MODES)
def test_the_native_vector_equals_sync_vector_env(make_vec, mode):
    native, sync = native_and_sync(make_vec, mode, shaping=1.0)
    assert native.metadata["autoreset_mode"] == mode and native.observation_space == sync.observation_space
    history = run(native, 200)
    assert sum((step[2] | step[3]).sum() for step in history) >= 3
    assert_same(history, run(sync, 200))
    while not np.any(run(native, 1)[0][2:4]):
        run(sync, 1)
    run(sync, 1)
    assert_same(native.reset(), sync.reset())
    assert_same(run(native, 5), run(sync, 5))
    assert_same(native.reset(seed=[9, 2, 9]), sync.reset(seed=[9, 2, 9]))


@pytest.mark.parametrize("mode", MODES)
def test_a_step_limit_pays_and_reports_the_same_in_single_games_and_native_vectors(make_vec, mode):
    native, sync = native_and_sync(make_vec, mode, max_episode_steps=5, reward="delayed", shaping=1.0)
    history = run(native, 40)
    assert history[4][3].any()
    assert_same(history, run(sync, 40))


def test_a_step_limit_pays_what_is_pending(make):
    for seed in range(4):
        late, soon = (episode(make(max_episode_steps=20, reward=r), seed) for r in ("delayed", "immediate"))
        assert late[-1][1] == sum(step[1] for step in soon[1:])
        assert late[-1][-1]["score"] == soon[-1][-1]["score"]


def run_some(vectors, steps):
    """Reset the games that end, and now and then one that has not. All the vectors must agree."""
    numbers = np.random.default_rng(2)
    for step in range(steps):
        actions = numbers.integers(vectors[0].single_action_space.n, size=3)
        ours, theirs = (env.step(actions) for env in vectors)
        assert_same(ours, theirs)
        assert_same(*([env.render(), env.call("action_masks")] for env in vectors))
        chosen = numbers.random(3) < 0.15
        if vectors[0].metadata["autoreset_mode"] is AutoresetMode.DISABLED:
            chosen |= ours[2] | ours[3]
        if chosen.any():
            seed = [None, step, [None, step, None]][step % 3]
            assert_same(*(env.reset(seed=seed, options={"reset_mask": chosen}) for env in vectors))
            assert_same(*(env.render() for env in vectors))
            observations = vectors[0].restore(vectors[0].snapshot())
            assert_same(observations, vectors[1]._observations)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_partial_resets_rendering_and_calls_equal_sync_vector_envs(make_vec, mode):
    settings = {"max_episode_steps": 4, "render_mode": "ansi", "frames": 2, "shaping": 1.0}
    native, sync = native_and_sync(make_vec, mode, **settings)
    run_some((native, sync), 80)
    assert_same(native.get_attr("np_random_seed"), sync.get_attr("np_random_seed"))


def test_the_action_space_samples_under_the_boolean_mask_in_info(make, make_vec):
    for env in (make(), make_vec(), make_vec(vectorization_mode="sync")):
        info = env.reset(seed=1)[1]
        for _ in range(10):
            mask, action = info["action_mask"], env.action_space.sample(info["action_mask"])
            assert mask.dtype == np.bool_
            assert np.take_along_axis(mask, np.expand_dims(action, -1), -1).all()
            *_, terminated, truncated, info = env.step(action)
            if np.any(terminated | truncated):
                break


def test_a_snapshot_is_a_dict_of_arrays_that_numpy_can_store(make, make_vec):
    for env in (make(), make_vec(max_episode_steps=5)):
        env.reset(seed=1)
        observation, snapshot, file = run(env, 5)[-1][0], env.snapshot(), io.BytesIO()
        assert isinstance(snapshot, dict) and all(type(array) is np.ndarray for array in snapshot.values())
        np.savez(file, **snapshot)
        expected = run(env, 5)
        for stored in (dict(snapshot), copy.deepcopy(snapshot), np.load(io.BytesIO(file.getvalue()))):
            assert_same(env.restore(stored), observation)
            assert_same(run(env, 5), expected)
        for name in snapshot:
            with pytest.raises(envs.InputError, match="damaged"):
                env.restore({other: array for other, array in snapshot.items() if other != name})


def test_subprocesses_play_the_same_games(make_vec):
    native, workers = make_vec(2), make_vec(2, vectorization_mode="async")
    with closing(workers):
        assert_same(workers.reset(seed=5), native.reset(seed=5))
        assert_same(run(workers, 60), run(native, 60))
    assert not any(process.is_alive() for process in workers.processes)


@pytest.mark.parametrize("dtype", ["float32", "native"])
def test_nothing_returned_is_overwritten_later(make, make_vec, dtype):
    for env in (make(dtype=dtype), *(make_vec(dtype=dtype, autoreset_mode=mode) for mode in MODES)):
        kept = [env.reset(seed=1)]
        copies = copy.deepcopy(kept)
        for _ in range(80):
            returned = [run(env, 1), env.action_masks()]
            kept.append(returned), copies.append(copy.deepcopy(returned))
        assert_same(kept, copies)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_after_rendering_plays_the_same(make, make_vec, clone):
    for env in (make(render_mode="rgb_array"), make_vec(render_mode="rgb_array")):
        env.reset(seed=1)
        run(env, 23), env.render()
        twin = clone(env)
        assert_same(run(twin, 100), run(env, 100))
        assert_same(twin.render(), env.render())


def test_a_snapshot_replays_from_every_step(make, make_vec):
    for env in (make(), *(make_vec(autoreset_mode=mode) for mode in MODES)):
        env.reset(seed=1)
        for _ in range(30):
            observation, snapshot = run(env, 1)[-1][0], env.snapshot()
            expected = run(env, 3)
            assert_same(env.restore(snapshot), observation)
            assert_same(run(env, 3), expected)
            env.restore(snapshot)


def test_action_masks_agree_with_info(make, make_vec):
    for env in (make(), *(make_vec(autoreset_mode=mode) for mode in MODES)):
        env.reset(seed=1)
        for _ in range(80):
            assert_same(run(env, 1)[-1][-1]["action_mask"], env.action_masks())


def test_pictures_and_text_follow_the_game(make):
    for mode, kind in (("rgb_array", np.ndarray), ("ansi", str)):
        env = make(render_mode=mode)
        env.reset(seed=1)
        first = env.render()
        run(env, 7)
        assert isinstance(first, kind) and not np.array_equal(first, env.render())


def test_the_window_shows_the_picture_and_is_left_out_of_copies(make):
    shown, drawn = make(render_mode="human"), make(render_mode="rgb_array")
    shown.reset(seed=1), drawn.reset(seed=1)
    shown.step(0), drawn.step(0)
    import pygame

    assert_same(pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1), drawn.render())
    assert_same(copy.deepcopy(shown).step(1), shown.step(1))
    shown.close()
    assert not pygame.display.get_init()


def test_bad_input_is_refused_before_anything_changes(make, make_vec):
    single, vector = make(), make_vec()
    count = single.action_space.n
    for env, actions in (
        (single, [count, -1, 0.0, "0", None, [0, 0], 2**70]),
        (vector, [[0, 0, count], [0, 0, -1], [0.0] * 3, [0, 0], [[0]] * 3, 0, None]),
    ):
        with pytest.raises(envs.InputError, match="reset"):
            run(env, 1)
        env.reset(seed=1)
        twin = copy.deepcopy(env)
        for action in actions:
            with pytest.raises(envs.InputError):
                env.step(action)
        for keywords in ({"seed": -1}, {"seed": 2**32}, {"seed": 1.0}, {"seed": [1]}, {"options": {"a": 1}}):
            with pytest.raises(envs.InputError):
                env.reset(**keywords)
        assert_same(run(env, 60), run(twin, 60))


def test_a_finished_game_cannot_be_stepped(make):
    env = make()
    episode(env, 1)
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)


def test_it_plays_the_game_that_the_batch_plays(make, spec):
    """Each decision is that of the batch's row, in the same order, and so is the result."""
    env, match = make(dtype="native"), Match(envs.scenario(spec), 1, autoreset=False)
    match.reset(4)
    observation, info = env.reset(seed=4)
    while match.live.any():
        actions = legal(match.rows)
        if len(actions):
            assert_same(observation, match.rows.observation[0])
        for index, action in enumerate(actions):
            assert_same(env.batch.rows.id, match.rows.id[index : index + 1])
            observation, reward, terminated, truncated, info = env.step(action)
            assert info.get("turn_done", True) == (index == len(actions) - 1)
            assert info.get("turn_done", True) or reward == 0
        finished = match.step(actions)[2]
    assert terminated or truncated
    assert [info[key] for key in ("score", "rank", "seat")] == [finished.score, finished.rank, finished.seat]
