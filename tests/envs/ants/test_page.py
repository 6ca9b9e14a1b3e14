"""The tables of docs/games/ants.md say what the code does."""

import envs
from tests.envs.pages import Page, written_defaults, written_shape

PAGE = Page("games/ants")
SCENARIO = envs.scenario("ants")


def test_the_actions_and_options():
    assert tuple(name for _, name, _ in PAGE.table("Actions")) == SCENARIO.game.actions
    assert {name: default for name, default, _ in PAGE.table("Options")} == written_defaults(SCENARIO.config)


def test_the_views_and_their_parts():
    layouts = {view: SCENARIO.replace(view=view).layout for view in SCENARIO.game.views}
    shapes = {view: written_shape(layout) for view, layout in layouts.items()}
    assert {view: shape for view, shape, _ in PAGE.table("Sights and views")} == shapes
    assert PAGE.table("Sights and views")[-1][-1].split(", ") == list(layouts["planes"].parts)
    grid = [name for names, _ in PAGE.table("grid") for name in names.split(", ")]
    assert grid == list(layouts["grid"].parts)
    for view, rows in (
        ("compact", PAGE.table("compact")),
        ("fields", PAGE.table("compact") + PAGE.table("fields")),
    ):
        assert [row[:2] for row in rows] == [
            [name, written_shape(at)] for name, at in layouts[view].parts.items()
        ]
