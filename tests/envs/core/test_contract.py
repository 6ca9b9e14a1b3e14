"""A fault in a game that is written elsewhere is named in one line."""

import dataclasses
import sys
from types import ModuleType

import numpy as np
import pytest

import envs
from envs.core.contract import check_game
from tests.envs import toy


def engine(**changes):
    module = ModuleType("mine")
    vars(module).update(
        {name: value for name, value in (vars(toy) | changes).items() if value is not None}, __name__="mine"
    )
    return {"engine": module}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (engine(gain=None), r"the engine, mine, needs a function gain\(state, game, player, slot\)$"),
        (engine(potential=None), "envs.core.defaults has a simple one"),
        (engine(steer=None), "needs a function steer"),
        (engine(score=lambda state, game: 0), r"score\(state, game, player\)"),
        (engine(new_state=lambda *_: np.zeros(3)), "must return a NamedTuple"),
        (engine(new_state=lambda *args: toy.new_state(*args)._replace(food=np.zeros(8))), "'food' must be"),
        (engine(sight=lambda state: state._replace(food=state.food.copy())), "a copy would never change"),
        ({"views": {"board": toy}}, "must be named 'compact'"),
        ({"views": {"compact": sys}}, "the view 'compact', sys, needs a function layout"),
        ({"config": dataclasses.make_dataclass("Config", ["side"])}, "'side' needs a default"),
        (
            {"config": dataclasses.make_dataclass("Config", [("gamma", int, 1)])},
            "'gamma' is a setting",
        ),
    ],
)
def test_a_game_that_breaks_the_contract_is_refused(changes, cause):
    with pytest.raises(envs.InputError, match=cause):
        check_game(dataclasses.replace(toy.GAME, **changes))


@pytest.mark.parametrize("source", ["tests.envs.toy:GAEM", "tests.envs.tyo:GAME", "tests.envs.toy:AGENTS"])
def test_a_source_that_is_no_game_is_named(source, monkeypatch):
    monkeypatch.setitem(envs.registry.SOURCES, "mine", source)
    with pytest.raises(envs.InputError, match=f"^the game {source}: "):
        envs.scenario("mine")
