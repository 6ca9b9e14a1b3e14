"""Kernels check no bounds, so every referee checks its config and its seed before it runs one."""

from dataclasses import replace

import pytest

import envs
from envs.agario.referee import Referee as AgarioReferee
from envs.ants.referee import Referee as AntsReferee
from envs.halite.referee import Referee as HaliteReferee
from envs.snake.referee import Referee as SnakeReferee
from envs.vindinium.referee import Referee as VindiniumReferee

REFEREES = {
    "agario": lambda config, seed: AgarioReferee(config, str(seed)),
    "ants": AntsReferee,
    "halite": HaliteReferee,
    "snake": SnakeReferee,
    "vindinium": VindiniumReferee.from_seed,
}


@pytest.mark.parametrize(
    ("game", "name", "value"),
    [
        ("agario", "players", 9),
        ("ants", "hills", 0),
        ("ants", "food_turn", 0),
        ("halite", "extract_ratio", 0),
        ("snake", "energy", 0),
        ("vindinium", "size", 2),
        ("vindinium", "turns", -5),
    ],
)
def test_a_setting_out_of_bounds_is_refused(game, name, value):
    config = replace(envs.scenario(game).config, **{name: value})
    with pytest.raises(envs.InputError, match=f"{name}={value} is not allowed"):
        REFEREES[game](config, 1)


@pytest.mark.parametrize("game", ["ants", "halite", "snake", "vindinium"])
@pytest.mark.parametrize("seed", [-1, 2**70, 1.5])
def test_a_seed_that_no_batch_takes_is_refused(game, seed):
    with pytest.raises(envs.InputError, match="is not a whole number"):
        REFEREES[game](envs.scenario(game).config, seed)
