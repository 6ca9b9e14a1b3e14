"""What the native vector shares with `SyncVectorEnv` in any game, and what it refuses."""

import copy

import gymnasium as gym
import numpy as np
import pytest

import envs
from envs.core.seeds import FIRST_TRAINING_SEED
from eval.conformance.random_play import assert_same
from eval.conformance.test_gymnasium import run

ID = "contestgym/HaliteSolo-v0"


@pytest.mark.parametrize("mode", ["sync", "vector_entry_point"])
def test_single_games_have_attributes_of_their_own(mode):
    games = gym.make_vec(ID, 2, mode, max_episode_steps=9)
    games.reset(seed=1)
    (
        games.set_attr("level", [1, 2]),
        games.set_attr("note", "all"),
        games.set_attr("render_mode", ("ansi", None)),
    )
    assert (games.get_attr("level"), games.call("note")) == ((1, 2), ("all", "all"))
    assert [type(shown) for shown in games.render()] == [str, type(None)]
    assert games.get_attr("action_space") == (games.single_action_space,) * 2
    assert games.get_attr("spec")[1] == gym.make(ID, max_episode_steps=9).spec
    with pytest.raises(AttributeError):
        games.get_attr("nothing")
    with pytest.raises(ValueError, match="values"):
        games.set_attr("level", [1, 2, 3])


def test_none_in_the_first_list_of_seeds_draws_a_training_seed():
    named, drawn = gym.make_vec(ID, 2).reset(seed=[1, None])[1]["game_seed"]
    assert named == 1 and drawn >= FIRST_TRAINING_SEED


def test_bad_calls_are_refused_before_anything_changes():
    games = gym.make_vec(ID, 2, autoreset_mode="Disabled", max_episode_steps=3)
    with pytest.raises(envs.InputError, match="every game"):
        games.reset(options={"reset_mask": np.array([True, False])})
    games.reset(seed=1)
    twin = copy.deepcopy(games)
    for call in (
        *(lambda m=m: games.reset(options={"reset_mask": m}) for m in ([False] * 2, [1, 0], [True], None)),
        *(lambda s=s: games.reset(seed=s) for s in ([None], [None, -1], [None, 1.0])),
        lambda: games.set_attr("turns", 5),
        lambda: games.call("step", 0),
        lambda: games.action_space.sample(np.ones(5, bool)),
    ):
        with pytest.raises(envs.InputError):
            call()
    assert_same(run(games, 3), run(twin, 3))
    with pytest.raises(gym.error.ResetNeeded, match="reset_mask"):
        run(games, 1)


@pytest.mark.parametrize("mode", ["sync", "vector_entry_point"])
def test_a_mask_rules_out_no_controls(mode):
    games = gym.make_vec("contestgym/Agario-v0", 2, mode, continuous=True, opponents="random")
    masks = games.reset(seed=1)[1]["action_mask"]
    assert games.action_space.sample(masks) in games.action_space
    assert games.single_action_space.sample(masks[0]) in games.single_action_space
