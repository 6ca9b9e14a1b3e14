"""The tables of docs/games/halite.md say what the code does."""

import gymnasium
import pytest

import envs
from tests.envs.pages import Page, written_defaults, written_scale, written_shape

PAGE = Page("games/halite")
SCENARIOS = ["halite-solo", "halite"]


def test_the_gymnasium_ids():
    ids = {name: gymnasium.spec(gym_id).kwargs["scenario"] for name, gym_id, *_ in PAGE.table("Halite III")}
    assert ids == dict(zip(SCENARIOS, SCENARIOS, strict=True))


def test_the_actions():
    names = {int(number): name for number, name, *_ in PAGE.table("Actions")}
    assert names == dict(enumerate(envs.scenario("halite").game.actions))
    assert envs.scenario("halite-solo").game.actions == tuple(names.values())[:5]


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_options_and_their_defaults(name):
    column = 1 + SCENARIOS.index(name)
    listed = {row[0]: row[column] for row in PAGE.table("Options") if row[column]}
    assert listed == written_defaults(envs.scenario(name).config)


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_views_and_their_parts(name):
    listed = {view: rest for scenario, view, *rest in PAGE.table("Views") if scenario == name}
    assert listed.keys() == envs.scenario(name).game.views.keys()
    for view, (shape, scale) in listed.items():
        scenario = envs.scenario(name, view=view)
        assert shape == written_shape(scenario.layout)
        assert scale == written_scale(scenario.layout)
        if view == "grid":
            assert [row[0] for row in PAGE.table(f"{name}, {view}")] == list(scenario.layout.parts)
            continue
        offset = envs.scenario(name).layout.size if view == "tactics" else 0
        for part, *rest in PAGE.table(f"{name}, {view}"):
            assert getattr(scenario.view, part) == offset
            offset += int(rest[0]) if view != "planes" else 1
        assert offset == scenario.layout.shape[0]
