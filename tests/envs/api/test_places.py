"""PettingZoo's fixed agents, in the cases that only some games have."""

import numpy as np
import pytest
from pettingzoo.utils import aec_to_parallel

import envs
from eval.conformance.random_play import assert_same
from tests.envs import toy

CROWDED_AGARIO = "agario:turns=60,size=200,food_mass=20,virus_radius=10,speed_factor=100,inertia_factor=20"


@pytest.fixture(autouse=True)
def toy_game():
    with toy.registered():
        yield


def random_actions(env, rng):
    return {name: rng.integers(env.action_space(name).n) for name in env.agents}


@pytest.mark.parametrize(
    ("spec", "settings", "names"),
    [
        ("halite-solo", {}, ["player_0_unit_0"]),
        ("agario", {}, [f"player_{seat}_unit_{seat}" for seat in range(4)]),
        ("agario", {"opponents": "random"}, ["learner_0"]),
        ("vindinium", {"opponents": "random"}, ["learner_0"]),
        ("vindinium", {"opponents": "random", "seat": 2}, ["player_2_unit_2"]),
        ("toy", {"max_units": 2, "opponents": "random"}, ["learner_0", "learner_1"]),
        ("toy", {"max_units": 1}, ["player_0_place_0", "player_1_place_0"]),
    ],
)
@pytest.mark.parametrize("make", [envs.parallel_env, envs.aec_env])
def test_the_possible_agents_are_those_of_every_game(make, spec, settings, names):
    env = make(spec, **settings)
    assert env.possible_agents == list(env.observation_spaces) == list(env.action_spaces) == names
    for seed in range(6):
        env.reset(seed=seed)
        assert env.agents == names


def test_a_fleet_without_places_says_how_to_get_possible_agents():
    with pytest.raises(AttributeError, match="pass max_units"):
        _ = envs.parallel_env("toy").possible_agents


@pytest.mark.parametrize(
    "settings",
    [{"max_units": bad} for bad in (0, -1, 1.5, True, "many", 4097)]
    + [{"mask_in_observation": 2}, {"mask_in_observation": True, "continuous": True}],
)
def test_bad_keywords_are_named(settings):
    with pytest.raises(envs.InputError, match=next(iter(settings))):
        envs.parallel_env("toy", **settings)


@pytest.mark.parametrize("in_turns", [False, True])
def test_an_eaten_player_stays_and_gets_its_result(in_turns):
    env = aec_to_parallel(envs.aec_env(CROWDED_AGARIO)) if in_turns else envs.parallel_env(CROWDED_AGARIO)
    env.reset(seed=1)
    steps, rng = [], np.random.default_rng(0)
    while env.agents:
        assert env.agents == env.possible_agents
        steps.append(env.step(random_actions(env, rng)))
    turn, name = min(
        (at, name) for at, step in enumerate(steps) for name in step[4] if step[4][name]["unit_terminated"]
    )
    assert turn < len(steps) - 1
    for observations, rewards, _, _, infos in steps[turn + 1 :]:
        assert infos[name]["unit"] == -1 and not observations[name].any() and rewards[name] == 0
    finished, info = env.unwrapped.batch.finished, steps[-1][4][name]
    assert (info["score"], info["rank"]) == (
        finished.scores[0, info["player"]],
        finished.ranks[0, info["player"]],
    )


def test_a_game_that_ends_before_the_learners_move_has_ended_for_it():
    env = envs.aec_env("vindinium", turns=1, opponents="random", seat=3)
    env.reset(seed=1)
    _, _, terminated, _, info = env.last()
    assert terminated and info["rank"] >= 1


@pytest.mark.parametrize(("name", "action"), [("halite", 6), ("snake", 0)])
def test_a_unit_without_a_place_stands_still(name, action):
    env = envs.parallel_env(name, max_units=1, **({"snakes": 3} if name == "snake" else {}))
    env.reset(seed=1)
    infos = env.step(dict.fromkeys(env.agents, action))[4]  # in Halite, the shipyards spawn
    waiting = env.batch.rows.slot > 0
    assert waiting.sum() == sum(info["unplaced_units"] for info in infos.values()) > 0
    cells = env.batch.cells()[waiting]
    for _ in range(3):
        env.step(dict.fromkeys(env.agents, 0))
        assert_same(env.batch.cells()[env.batch.rows.slot > 0], cells)


@pytest.mark.parametrize("continuous", [False, True])
def test_a_unit_without_a_place_gets_the_idle_order_beside_any_kind_of_action(continuous):
    env = envs.parallel_env("toy", max_units=1, continuous=continuous)
    env.reset(seed=1)
    env.batch.step([toy.SPLIT] * 2)
    env.roster.show(is_over=False)
    _, rewards, _, _, infos = env.step(dict.fromkeys(env.agents, [1.0, -1.0] if continuous else toy.RIGHT))
    assert all(info["score"] > 0 and info["unplaced_units"] == 1 for info in infos.values())  # it has eaten
    assert not any(rewards.values())


def test_the_oldest_unit_without_a_place_takes_over_in_the_step_of_a_death():
    env = envs.parallel_env("toy", max_units=1, players=1)
    env.reset(seed=1)
    for action in toy.SPLIT, toy.EAT, toy.SPLIT:
        info = env.step({"player_0_place_0": action})[4]["player_0_place_0"]
    assert (info["unit"], info["unplaced_units"]) == (0, 2)
    _, rewards, terminations, _, infos = env.step({"player_0_place_0": toy.DIE})
    info = infos["player_0_place_0"]
    assert (info["unit"], info["unplaced_units"], info["unit_terminated"], info["decides"]) == (
        1,
        1,
        True,
        True,
    )
    assert rewards["player_0_place_0"] == env.batch.closed.reward.item() and not any(terminations.values())


@pytest.mark.parametrize("spec", ["toy", "toy:in_turn=true"])
@pytest.mark.parametrize("max_units", [None, 2])
def test_a_mask_moves_into_the_observation_unchanged(spec, max_units):
    plain, moved = (
        envs.parallel_env(spec, max_units=max_units, mask_in_observation=on) for on in (False, True)
    )
    plain.reset(seed=1), moved.reset(seed=1)
    rng = np.random.default_rng(0)
    while plain.agents:
        actions = random_actions(plain, rng)
        (observations, *_, infos), step = plain.step(actions), moved.step(actions)
        masks = {name: info.pop("action_mask") for name, info in infos.items()}
        assert_same(
            step[0], {name: {"observation": observations[name], "action_mask": masks[name]} for name in masks}
        )
        assert step[4] == infos
