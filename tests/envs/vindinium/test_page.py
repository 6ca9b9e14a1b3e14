"""The tables of docs/games/vindinium.md say what the code does."""

import re
from dataclasses import asdict
from pathlib import Path

import envs
from agents.vindinium.rule import RuleBot
from envs.core.settings import field_names
from envs.vindinium import boards

PAGE = (Path(__file__).parents[3] / "docs" / "games" / "vindinium.md").read_text(encoding="utf-8")
SCENARIO = envs.scenario("vindinium")


def rows(heading):
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n#")[0].replace("`", "")
    return [
        [cell.strip() for cell in line.split("|")[1:-1]] for line in re.findall(r"^\| .*", section, re.M)
    ][1:]


def test_the_actions_and_options():
    assert tuple(name for _, name, _ in rows("Actions")) == SCENARIO.game.actions
    assert {name: default for name, default, _ in rows("Options")} == {
        name: str(value) for name, value in asdict(SCENARIO.config).items()
    }


def test_the_views():
    layouts = {view: SCENARIO.replace(view=view).layout for view in SCENARIO.game.views}
    assert [row[:3] for row in rows("Views")] == [
        [view, "x".join(map(str, layout.shape)), f"1/{1 / layout.scale:.0f}"]
        for view, layout in layouts.items()
    ]


def test_the_rules_list_every_parameter():
    listed = [name for row in rows("Bots") if row[0].isdigit() for name in row[2].split(", ") if name]
    assert listed == field_names(RuleBot.Parameters)


def test_the_map_loads():
    assert boards.parse(re.search(r"```\n(@1.*?)```", PAGE, re.S)[1]).tiles.shape == (6, 6)
