"""The tables of docs/games/agario.md say what the code does."""

import re
from dataclasses import asdict
from pathlib import Path

import envs
from agents.agario.planner.parameters import Parameters
from envs.agario import orders
from envs.agario.config import CONTEST_RANGES, Config
from envs.agario.observe import compact, planes

PAGE = (Path(__file__).parents[3] / "docs" / "games" / "agario.md").read_text(encoding="utf-8")


def table(heading):
    """The rows of the first table under a heading, without backticks, by their first cells."""
    text = re.search(rf"^#+ {heading}\n.*?^\|-[^\n]*\n((?:\|[^\n]*\n)+)", PAGE.replace("`", ""), re.M | re.S)
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in text[1].splitlines()]
    return {first: rest for first, *rest in rows}


def test_the_options_their_defaults_and_ranges():
    options = table("Options")
    assert {name: row[0] for name, row in options.items()} == {k: str(v) for k, v in asdict(Config()).items()}
    ranges = {name: f"{low} to {high}" for name, (low, high) in CONTEST_RANGES.items()}
    assert {name: row[1] for name, row in options.items() if row[1]} == ranges


def test_the_views_and_controls():
    layouts = {view: envs.scenario("agario", view=view).layout for view in envs.scenario("agario").game.views}
    assert table("Views") == {
        view: ["x".join(map(str, layout.shape)), f"1/{1 / layout.scale:.0f}"]
        for view, layout in layouts.items()
    }
    assert (tuple(table("compact")), tuple(table("planes"))) == (compact.RINGS, planes.NAMES)
    assert tuple(table("Continuous actions")) == orders.CONTROLS


def test_the_planners_switches():
    assert list(table("The planner")) == [
        name for name, value in asdict(Parameters()).items() if value is True
    ]
