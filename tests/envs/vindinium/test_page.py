"""The tables of docs/games/vindinium.md say what the code does."""

import re

import envs
from agents.vindinium.rule import RuleBot
from envs.core.settings import field_names
from envs.vindinium import boards
from tests.envs.pages import Page, written_defaults, written_scale, written_shape

PAGE = Page("games/vindinium")
SCENARIO = envs.scenario("vindinium")


def test_the_actions_and_options():
    assert tuple(name for _, name, _ in PAGE.table("Actions")) == SCENARIO.game.actions
    assert {name: default for name, default, _ in PAGE.table("Options")} == written_defaults(SCENARIO.config)


def test_the_views():
    layouts = {view: SCENARIO.replace(view=view).layout for view in SCENARIO.game.views}
    assert [row[:3] for row in PAGE.table("Views")] == [
        [view, written_shape(layout), written_scale(layout)] for view, layout in layouts.items()
    ]


def test_the_rules_list_every_parameter():
    listed = [name for row in PAGE.table_of("rule") for name in row[2].split(", ") if name]
    assert listed == field_names(RuleBot.Parameters)


def test_the_map_loads():
    assert boards.parse(re.search(r"```\n(@1.*?)```", PAGE.text, re.S)[1]).tiles.shape == (6, 6)
