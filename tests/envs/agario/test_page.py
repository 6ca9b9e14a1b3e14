"""The tables of docs/games/agario.md say what the code does."""

from dataclasses import asdict

import envs
from agents.agario.planner.parameters import Parameters
from envs.agario import orders
from envs.agario.config import CONTEST_RANGES, Config
from envs.agario.views import compact, grid, planes
from tests.envs.pages import Page, written_defaults, written_scale, written_shape

PAGE = Page("games/agario")


def table(heading):
    return {first: rest for first, *rest in PAGE.table(heading)}


def test_the_options_their_defaults_and_ranges():
    options = table("Options")
    assert {name: row[0] for name, row in options.items()} == written_defaults(Config())
    ranges = {name: f"{low} to {high}" for name, (low, high) in CONTEST_RANGES.items()}
    assert {name: row[1] for name, row in options.items() if row[1]} == ranges


def test_the_views_and_controls():
    layouts = {view: envs.scenario("agario", view=view).layout for view in envs.scenario("agario").game.views}
    assert table("Views") == {
        view: [written_shape(layout), written_scale(layout)] for view, layout in layouts.items()
    }
    assert (tuple(table("compact")), tuple(table("planes"))) == (compact.RINGS, planes.NAMES)
    assert tuple(table("grid")) == grid.NAMES
    assert tuple(table("Continuous actions")) == orders.CONTROLS


def test_the_planners_switches():
    assert list(table("The planner")) == [
        name for name, value in asdict(Parameters()).items() if value is True
    ]
