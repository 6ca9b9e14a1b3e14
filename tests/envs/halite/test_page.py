"""The tables of docs/games/halite.md say what the code does."""

import re
from dataclasses import asdict
from pathlib import Path

import gymnasium
import pytest

import envs

PAGE = (Path(__file__).parents[3] / "docs" / "games" / "halite.md").read_text(encoding="utf-8")
SCENARIOS = ["halite-solo", "halite"]


def table(heading):
    """The rows of the first table under a heading, without backticks."""
    text = re.search(rf"^#+ {heading}\n.*?^\|-[^\n]*\n((?:\|[^\n]*\n)+)", PAGE.replace("`", ""), re.M | re.S)
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text[1].splitlines()]


def test_the_gymnasium_ids():
    ids = {name: gymnasium.spec(gym_id).kwargs["scenario"] for name, gym_id, *_ in table("Halite III")}
    assert ids == dict(zip(SCENARIOS, SCENARIOS, strict=True))


def test_the_actions():
    names = {int(number): name for number, name, *_ in table("Actions")}
    assert names == dict(enumerate(envs.scenario("halite").game.actions))
    assert envs.scenario("halite-solo").game.actions == tuple(names.values())[:5]


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_options_and_their_defaults(name):
    column = 1 + SCENARIOS.index(name)
    listed = {row[0]: row[column] for row in table("Options") if row[column]}
    assert listed == {key: str(value) for key, value in asdict(envs.scenario(name).config).items()}


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_views_and_their_parts(name):
    listed = {view: rest for scenario, view, *rest in table("Views") if scenario == name}
    assert listed.keys() == envs.scenario(name).game.views.keys()
    for view, (shape, scale) in listed.items():
        scenario, offset = envs.scenario(name, view=view), 0
        assert shape == "x".join(map(str, scenario.layout.shape))
        assert scale == f"1/{1 / scenario.layout.scale:.0f}"
        for part, *rest in table(f"{name}, {view}"):
            assert getattr(scenario.view, part) == offset
            offset += int(rest[0]) if view == "compact" else 1
        assert offset == scenario.layout.shape[0]
