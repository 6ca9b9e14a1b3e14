import numpy as np
import pytest

import envs
from agents.networks.pose import Posed
from envs.ants import bits
from envs.ants.state import ENEMIES, FRIENDS, WATER
from envs.core.grid.centred import BLOCK, RADIUS, SIDE
from eval.conformance.random_play import legal
from tests.envs.ants.boards import staged
from tests.envs.ants.views.test_views import parts


def seen(referee, y, x):
    return {name: np.array(plane) for name, plane in parts(referee, "grid", y, x).items()}


def marks(plane):
    """The cells that are not 0, by their x and y from the centre."""
    return {(x - RADIUS, y - RADIUS): plane[y, x] for y, x in np.argwhere(plane).tolist()}


def test_a_way_goes_round_water_and_only_the_nearest_ant_has_one_to_a_food():
    referee = staged("", ".%%%", ".%a%*", ".%.%", "", "", "", "..a")
    planes, other = seen(referee, 2, 2), seen(referee, 7, 2)
    way = marks(planes["way to own food"])
    assert [way[cell] for cell in [(0, 1), (0, 2), (1, 2), (2, 0)]] == [128, 192, 255, 255]
    assert not way.keys() & {(0, 0), (1, 0), (-2, 2)}
    assert (planes["own food"] == 255 - 4 * 6).all()
    assert not other["way to own food"].any() and not other["own food"].any()


def test_the_ways_to_the_hills_lead_to_those_that_are_known():
    near, far = seen(staged("", "0..a...1"), 1, 3), seen(staged("", "0..a"), 1, 3)
    assert near["way home"][RADIUS].tolist() == [192, 255, 192, 128, 0, 0, 0, 0, 0]
    assert near["way to enemy hill"][RADIUS].tolist() == [0, 0, 0, 0, 0, 128, 192, 255, 255]
    assert (near["home"][0, 0], near["enemy hill"][0, 0]) == (255 - 4 * 3, 255 - 4 * 4)
    assert not far["way to enemy hill"].any() and not far["enemy hill"].any()


def test_a_friend_marks_the_cells_that_it_could_step_to():
    beside = dict.fromkeys([(1, 0), (3, 0), (2, -1), (2, 1)], 127)
    assert marks(seen(staged("", "a.a"), 1, 0)["friends"]) == beside | {(2, 0): 255}


def test_an_enemy_marks_its_range_and_support_counts_the_ants_that_could_fight_it():
    planes = seen(staged("", "", "a...b", "", "..a"), 2, 0)
    assert planes["enemies"][RADIUS, RADIUS:].tolist() == [0, 0, 85, 85, 255]
    assert planes["threat"][RADIUS, RADIUS:].tolist() == [0, 85, 85, 85, 85]
    assert planes["support"][RADIUS, RADIUS:].tolist() == [0, *[42 + 85] * 4]


def test_the_enemy_with_the_least_support_decides():
    planes = seen(staged("", "", "b..a..b..a"), 2, 3)
    assert planes["threat"][RADIUS, RADIUS] == 170
    assert planes["support"][RADIUS, RADIUS - 1 : RADIUS + 2].tolist() == [85, 85, 170]


@pytest.mark.parametrize("size", ["rows=10,cols=12", "rows=14,cols=70"])
def test_cells_and_blocks_show_the_sight_on_a_map_of_any_size(size):
    batch = envs.batch(f"ants:{size},food_turn=3,turns=30", seed=1, view="grid")
    named, (rows, columns) = batch.scenario.layout.parts, batch.scenario.config.shape

    def square(plane, ant, side):
        span = np.arange(side) - side // 2
        return plane[np.ix_((ant.y + span) % rows, (ant.x + span) % columns)]

    for _ in range(50):
        for row, observation in zip(batch.rows.info, batch.rows.observation, strict=True):
            ant, known = batch.sight.ants[0, row.player, row.slot], batch.sight.layers[0, row.player]
            layers = bits.unpacked(known, columns)
            layers[FRIENDS, ant.y, ant.x] = False
            for name, layer in {"water": WATER, "friends": FRIENDS, "enemies": ENEMIES}.items():
                assert ((observation.flat[named[name]] == 255) == square(layers[layer], ant, SIDE)).all()
            for name, layer in {"far friends": FRIENDS, "far enemies": ENEMIES}.items():
                counts = (
                    square(layers[layer], ant, SIDE * BLOCK).reshape(SIDE, BLOCK, SIDE, BLOCK).sum((1, 3))
                )
                assert (observation.flat[named[name]] == np.minimum(85 * counts, 255)).all()
            left = 30 - batch.sight.colonies["turn"][0, row.player]
            assert (observation.flat[named["turns left"]] == 255 * left // 30).all()
        batch.step(legal(batch.rows))


def test_in_the_standard_pose_the_way_to_an_ants_food_leads_north():
    batch = envs.batch("ants", 16, seed=1, view="grid")
    layout = batch.scenario.layout
    posed = Posed(layout, batch.rows, True).observations
    assert (posed[:, layout.parts["way to own food"][RADIUS - 1, RADIUS]] == 128).all()
