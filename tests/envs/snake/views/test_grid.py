import numpy as np
import pytest

import envs
from envs.core.grid.centred import RADIUS
from envs.core.observer import Observer
from envs.snake.state import FOOD, HEAD, as_grid, place_of
from envs.snake.views import grid
from tests.envs.snake.boards import crowded, game


def planes(referee):
    """The planes of the first player's first snake, by name."""
    scenario = envs.scenario("snake", view="grid").with_config(referee.config)
    seen = Observer(scenario).rows(referee.state, [0]).observation[0]
    return dict(zip((*grid.CELL_PLANES, *grid.NUMBERS), seen, strict=True))


def corridor():
    """The head is in the middle, with a friend at the left end and a foe at the right one."""
    return planes(game(".*....**.", [[(5, 1)], [(1, 1)]], [[(9, 1)]]))


@pytest.mark.parametrize(
    ("plane", "row"),
    [
        ("food", [0, 64, 0, 0, 0, 0, 160, 64, 0]),
        ("ground", [0, 128, 128, 255, 0, 255, 128, 128, 0]),
        ("heads", [255, 191, 127, 191, 255, 191, 127, 191, 255]),
        ("foes", [0, 0, 0, 0, 0, 159, 191, 223, 255]),
        ("way to own food", [0, 128, 128, 128, 0, 128, 128, 128, 0]),
        ("way to food", [0, 255, 192, 128, 0, 192, 255, 255, 0]),
        ("far food", [0, 0, 0, 64, 0, 128, 0, 0, 0]),
        ("far friends", [0, 0, 0, 64, 0, 0, 0, 0, 0]),
        ("far foes", [0, 0, 0, 0, 0, 64, 0, 0, 0]),
    ],
)
def test_the_planes_of_a_corridor(plane, row):
    seen = corridor()[plane]
    assert seen[RADIUS].tolist() == row and not np.delete(seen, RADIUS, 0).any()


def test_the_way_to_own_food_passes_over_food_that_another_head_reaches_first():
    seen = planes(game("*....*.", [[(4, 1)]], [[(7, 1)]]))
    assert seen["food"][RADIUS].tolist() == [0, 255, 0, 0, 0, 0, 64, 0, 0]
    assert seen["way to own food"][RADIUS].tolist() == [0, 255, 255, 192, 0, 32, 32, 0, 0]
    assert (seen["own food"] == 191).all() and (seen["nearest food"] == 223).all()


def test_the_way_to_food_leads_round_a_wall():
    way = planes(game("..#* #.#. #...", [[(2, 1)]]))["way to food"]
    assert way[RADIUS : RADIUS + 2, RADIUS - 1 : RADIUS + 2].tolist() == [[32, 0, 0], [0, 192, 0]]


@pytest.mark.parametrize(("length", "flags"), [(1, [24, 255, 0]), (5, [120, 0, 0]), (6, [144, 0, 255])])
def test_the_numbers_show_the_snakes_own_state(length, flags):
    referee = game("........", [[(x, 1) for x in range(length, 0, -1)], [(8, 1)]])
    referee.state.snakes["energy"] = 4
    seen = planes(referee)
    assert [np.unique(seen[name]).item() for name in grid.NUMBERS] == [*flags, 102, 0, 0, 8]


@pytest.mark.parametrize(
    "size", [{}, {"width": 3, "height": 40, "walls": 0, "balance": 20}, {"width": 50, "height": 50}]
)
def test_the_planes_match_the_marks_on_a_board_of_any_shape(size):
    batch = crowded(1, 8, view="grid", **size)
    state, rows = batch.state, batch.rows
    marks = as_grid(state.rules[0], state.board[0])
    for player, slot, seen in zip(rows.player, rows.slot, rows.observation, strict=True):
        x, y = place_of(state.rules[0], state.snakes[0, player, slot].cell)
        far = np.pad(marks, 13)[y : y + 27, x : x + 27]
        assert np.array_equal(seen[grid.FOODS] > 0, far[9:18, 9:18] == FOOD)
        assert np.array_equal(seen[grid.GROUND] > 0, far[9:18, 9:18] > 0)
        food, heads = ((far == mark).reshape(9, 3, 9, 3).sum((1, 3)) for mark in (FOOD, HEAD))
        heads[RADIUS, RADIUS] -= far[13, 13] == HEAD
        assert np.array_equal(seen[grid.FAR_FOOD], (64 * food).clip(0, 255))
        both = seen[[grid.FAR_FRIENDS, grid.FAR_FOES]].sum(0)
        assert np.array_equal(both.clip(0, 255), (64 * heads).clip(0, 255))


def test_the_view_gives_no_advice():
    assert not envs.scenario("snake", view="grid").layout.advice
