"""The tables of docs/games/snake.md say what the code does."""

import gymnasium
import numpy as np
import pytest

import envs
from agents.snake.online import network
from agents.snake.online.bot import TARGETS
from envs.snake import state
from envs.snake.views import grid, paths
from tests.envs.pages import Page, written_defaults, written_scale, written_shape

PAGE = Page("games/snake")


def test_the_id_the_actions_and_the_options():
    scenario, ((name, gym_id, *_),) = envs.scenario("snake"), PAGE.table_of("scenario")
    assert gymnasium.spec(gym_id).kwargs["scenario"] == name == scenario.name
    assert {int(number): name for number, name, _ in PAGE.table_of("action")} == dict(
        enumerate(scenario.game.actions)
    )
    assert {name: default for name, default, _ in PAGE.table_of("option")} == written_defaults(
        scenario.config
    )


def test_the_views():
    assert [row[0] for row in PAGE.table_of("view")] == list(envs.scenario("snake").game.views)
    for view, *listed in PAGE.table_of("view"):
        layout = envs.scenario("snake", view=view).layout
        assert listed == [written_shape(layout), np.dtype(layout.dtype).name, written_scale(layout)]
    for mark, value, _ in PAGE.table_of("mark"):
        assert getattr(state, mark) * state.MARK_SCALE == pytest.approx(float(value))
    starts = np.cumsum([0, *(int(size) for _, size, _ in PAGE.table_of("part"))])
    assert starts.tolist() == [*(getattr(paths, part) for part, *_ in PAGE.table_of("part")), paths.PER_MOVE]
    assert [row[0] for row in PAGE.table_of("plane")] == [*grid.CELL_PLANES, *grid.NUMBERS]


def test_the_learners_targets_and_schedules():
    assert tuple(float(target) for _, target in PAGE.table_of("outcome")) == TARGETS
    assert [row[0].split()[0] for row in PAGE.table_of("online:credit=")] == list(network.RATES)
