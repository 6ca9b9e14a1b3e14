"""A fault in a game that is written elsewhere is named in one line."""

import dataclasses
import sys
from types import ModuleType

import numpy as np
import pytest

import envs
from envs.core.kernel import Compiled
from envs.game_checks import check_game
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


def undecorated(cells):
    return cells[0].id


def calls_python(cells):
    return undecorated(cells)


def allocates(cells):
    return np.zeros(len(cells))[0]


def misspells(cells):
    cells[0].idd = 1


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (calls_python, r"test_game_checks.py, line \d+: .* undecorated must be a @kernel"),
        (allocates, r"`return np.zeros.*`: it allocates"),
        (misspells, "no field 'idd'"),
    ],
)
def test_a_kernel_that_does_not_compile_is_named_in_one_line(function, cause):
    with pytest.raises(envs.InputError, match=cause) as refusal:
        Compiled(function)(np.zeros(1, [("id", np.int64)]))
    assert "\n" not in str(refusal.value)


def test_a_rule_without_its_decorator_is_named_at_the_first_step(monkeypatch):
    game = dataclasses.replace(toy.GAME, **engine(order=lambda state, game, player, slot, action: None))
    monkeypatch.setattr(toy, "BROKEN", game, raising=False)
    monkeypatch.setitem(envs.registry.SOURCES, "broken", "tests.envs.toy:BROKEN")
    with pytest.raises(envs.InputError, match="order must be a @kernel"):
        envs.batch("broken")
