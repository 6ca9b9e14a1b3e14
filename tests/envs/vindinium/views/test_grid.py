import numpy as np
import pytest

import envs
from envs.core.grid.centred import RADIUS
from envs.vindinium.boards import AIR, MINE, TAVERN
from envs.vindinium.views import grid
from tests.envs.vindinium.staging import rows_of, staged, steps_from
from tests.envs.vindinium.views.test_views import played, walks

LAYOUT = envs.scenario("vindinium", view="grid").layout
FAR = [*[""] * 10, "                        @3@4"]
SPAWNS = [(1, 13, 0), (2, 13, 1), (3, 13, 2)]


def seen(*rows, spawns=(), **columns):
    """Hero 1's planes by name, on a board of 14x14 with heroes 3 and 4 and the spawn cells far away."""
    referee = staged(*rows, *[""] * (3 - len(rows)), *FAR, spawns=[*SPAWNS, *spawns], **columns)
    observation = rows_of(referee, "grid").observation.ravel()
    return {name: observation[at] for name, at in LAYOUT.parts.items()}


def marks(plane):
    """The cells that are not 0, by their x and y from the centre."""
    return {(x - RADIUS, y - RADIUS): plane[y, x] for y, x in np.argwhere(plane).tolist()}


def test_a_way_rises_towards_its_goal_and_is_0_on_other_solid_tiles():
    planes = seen("##$-  @1  []$2", "$1########  ##", "@2")
    assert planes["way to a target"][RADIUS].tolist() == [0, 0, 255, 176, 96, 16, 0, 255, 176]
    assert planes["way to a tavern"][RADIUS].tolist() == [0, 0, 0, 16, 96, 176, 255, 0, 16]
    assert not planes["way to a target"][:RADIUS].any()
    assert planes["steps to a target"][0, 0] == planes["steps to a tavern"][0, 0] == int(48 * 2**0.5)


def test_a_way_without_a_goal_is_level():
    planes = seen("$-  @1  @2")
    assert set(marks(planes["way to an enemy's mine"]).values()) == {grid.LEVEL}
    assert planes["steps to an enemy's mine"][0, 0] == 255


def test_targets_are_the_mines_of_others_and_blocks_count_them():
    planes = seen("$1@1$-$2$3    $-", "@2")
    assert marks(planes["targets"]) == {(1, 0): 128, (2, 0): 255, (3, 0): 255}
    assert marks(planes["far targets"]) == {(0, 0): 85, (1, 0): 170, (2, 0): 85}


def test_an_enemy_threatens_the_air_that_it_can_hit_after_one_step():
    planes = seen("@1    @2##  $2", "########", life=[100, 30, 100, 100], spawns=[(1, 1, 2)])
    assert marks(planes["enemies"]) == {(3, 0): 115}
    assert marks(planes["threats"]) == {(1, 0): 115, (2, 0): 115, (3, 0): 115}
    assert marks(planes["enemy spawns"]) == {(1, 2): 197}
    assert marks(planes["far enemies"]) == {(1, 0): 55 + 48, (4, 4): 2 * 55}


def test_the_numbers_show_the_hero_the_clock_and_the_nearest_enemies():
    planes = seen("$1@1  @2[]$2", "$1  $-", life=[41, 20, 100, 100], gold=[2, 0, 0, 0])
    assert all(len(np.unique(planes[name])) == 1 for name in grid.NUMBERS)
    expected = {"life": 104, "hits to die": 153, "life at a target": 240, "gold": 128, "mines": 67}
    expected |= {"share of mines": 127, "time left": 255, "ending": 0, "second enemy's closeness": 0}
    enemy = {"closeness": 216, "life": 51, "hits to die": 51, "mines": 48, "steps to a tavern": 48}
    expected |= {f"nearest enemy's {name}": value for name, value in enemy.items()}
    assert {name: planes[name][0, 0] for name in expected} == expected


@pytest.mark.parametrize("settings", [{}, {"size": 8}, {"size": 40, "mine_percent": 20}])
def test_the_ways_follow_the_walking_distances_on_boards_of_any_size(settings):
    batch = played("grid", **settings)
    for game, parts, tiles, heroes, targets in walks(batch):
        (x, y), near = heroes[0], np.s_[RADIUS - 1 : RADIUS + 2, RADIUS - 1 : RADIUS + 2]
        cells = [(u, v) for v in range(y - 1, y + 2) for u in range(x - 1, x + 2)]
        air = [(u, v) for u, v in cells if min(u, v) >= 0 and max(u, v) < len(tiles) and tiles[v, u] == AIR]
        steps = {cell: steps_from(batch.state, game, *cell) for cell in air}
        kinds = {
            "a target": targets,
            "an enemy's mine": targets & (tiles != MINE),
            "a tavern": tiles == TAVERN,
        }
        for name, goals in kinds.items():
            nearest = {cell: found[goals].min(initial=254) for cell, found in steps.items()}
            for u, v in air:
                expected = np.clip(96 + 80 * (nearest[x, y] - nearest[u, v]), 16, 255)
                assert parts[f"way to {name}"][near][v - y + 1, u - x + 1] == expected
