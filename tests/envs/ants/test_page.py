"""The tables of docs/games/ants.md say what the code does."""

import re
from dataclasses import asdict
from pathlib import Path

import envs

PAGE = (Path(__file__).parents[3] / "docs" / "games" / "ants.md").read_text(encoding="utf-8")
SCENARIO = envs.scenario("ants")


def table(heading):
    text = re.search(rf"^#+ {heading}\n.*?^\|-[^\n]*\n((?:\|[^\n]*\n)+)", PAGE.replace("`", ""), re.M | re.S)
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text[1].splitlines()]


def written(shape):
    return "x".join(map(str, shape))


def test_the_actions_and_options():
    assert tuple(name for _, name, _ in table("Actions")) == SCENARIO.game.actions
    defaults = {name: str(value) for name, value in asdict(SCENARIO.config).items()}
    assert {name: default for name, default, _ in table("Options")} == defaults


def test_the_views_and_their_parts():
    layouts = {view: SCENARIO.replace(view=view).layout for view in SCENARIO.game.views}
    shapes = {view: written(layout.shape) for view, layout in layouts.items()}
    assert {view: shape for view, shape, _ in table("Sights and views")} == shapes
    assert table("Sights and views")[-1][-1].split(", ") == list(layouts["planes"].parts)
    for view, rows in (("compact", table("compact")), ("fields", table("compact") + table("fields"))):
        assert [row[:2] for row in rows] == [
            [name, written(at.shape)] for name, at in layouts[view].parts.items()
        ]
