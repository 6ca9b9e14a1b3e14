"""The tables of docs/games/snake.md say what the code does."""

import re
from dataclasses import asdict
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import envs
from agents.snake import network, online
from envs.snake import state
from envs.snake.observe import paths

PAGE = (Path(__file__).parents[3] / "docs" / "games" / "snake.md").read_text(encoding="utf-8")


def table(first_column):
    """The rows of the table with this first heading, without backticks."""
    text = re.search(rf"^\| {first_column} \|[^\n]*\n[^\n]*\n((?:\|[^\n]*\n)+)", PAGE.replace("`", ""), re.M)
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text[1].splitlines()]


def test_the_id_the_actions_and_the_options():
    scenario, ((name, gym_id, *_),) = envs.scenario("snake"), table("scenario")
    assert gymnasium.spec(gym_id).kwargs["scenario"] == name == scenario.name
    assert {int(number): name for number, name, _ in table("action")} == dict(
        enumerate(scenario.game.actions)
    )
    assert {name: default for name, default, _ in table("option")} == {
        key: str(value) for key, value in asdict(scenario.config).items()
    }


def test_the_views():
    assert [row[0] for row in table("view")] == list(envs.scenario("snake").game.views)
    for view, *listed in table("view"):
        layout = envs.scenario("snake", view=view).layout
        assert listed == [
            "x".join(map(str, layout.shape)),
            np.dtype(layout.dtype).name,
            f"1/{1 / layout.scale:.0f}",
        ]
    for mark, value, _ in table("mark"):
        assert getattr(state, mark) * state.MARK_SCALE == pytest.approx(float(value))
    starts = np.cumsum([0, *(int(size) for _, size, _ in table("part"))])
    assert starts.tolist() == [*(getattr(paths, part) for part, *_ in table("part")), paths.PER_MOVE]


def test_the_learners_targets_and_schedules():
    assert tuple(float(target) for _, target in table("outcome")) == online.TARGETS
    assert [row[0].split()[0] for row in table("online:credit=")] == list(network.RATES)
