import math
from dataclasses import replace

import numpy as np
import pytest

from agents.networks.pose import Posed
from envs.agario.orders import COS, DIRECTIONS, SIN, command_of_action, direction_of
from envs.agario.position import Position
from envs.agario.referee import Referee
from envs.agario.views import compact, entities, grid, planes
from envs.core.rows import Rows
from tests.envs.agario.worlds import CONFIG, Watcher, fragment, shown

EAST, SOUTH, WEST, NORTH = 0, 4, 8, 12


def crowd(tick=0, turn=lambda x, y: (x, y), heading=0.0):
    """Player 0 heads east. Food is south, a virus north, a hunter west, and prey east and running north."""
    fragments = [
        fragment(0, *turn(500, 500), 200, speed=3, angle=heading),
        fragment(1, *turn(400, 500), 400),
        fragment(2, *turn(590, 500 - 2 * tick), 45),
    ]
    food, viruses = [(1, *turn(500, 560))], [(2, *turn(500, 420), 40, 0, 0, 0)]
    return Position(fragments, viruses=viruses, food=food, tick=tick).state(CONFIG)


def test_compact_shows_each_thing_in_its_direction():
    parts = Watcher(compact).parts(crowd())
    expected = {"nearest food": SOUTH, "food": SOUTH, "virus": NORTH, "threat": WEST, "prey": EAST}
    for name, direction in (expected | {"prey by split": EAST}).items():
        assert np.flatnonzero(parts[name]).tolist() == [direction]
    assert parts["heading"].argmax() == EAST and not parts["threat by split"].any()


def test_compacts_symmetries_hold_those_of_the_world():
    watcher = Watcher(compact)
    symmetries, plain = watcher.layout.symmetries, watcher(crowd())
    for turn, heading, action in (
        (lambda x, y: (990 - y, x), math.pi / 2, SOUTH),
        (lambda x, y: (990 - x, y), math.pi, WEST),
    ):
        turned = Watcher(compact)(crowd(turn=turn, heading=heading)).astype(int)
        (match,) = np.flatnonzero(abs(plain[symmetries.cells] - turned).max(axis=1) <= 1)
        assert symmetries.actions[match, action] == EAST


def test_the_pasture_is_bare_where_the_player_has_been():
    watcher = Watcher(compact)
    for step in range(11):
        parts = watcher.parts(
            Position([fragment(0, 100 + 40 * step, 495, 100)], tick=900 + 4 * step).state(CONFIG)
        )
    assert parts["far pasture"][WEST] < 20 and parts["far pasture"][EAST] > 150


def test_planes_are_centred_and_tell_enemies_by_size_and_velocity():
    watcher = Watcher(planes)
    watcher(crowd())
    parts = watcher.parts(crowd(tick=1))
    for name, (down, across) in {
        "own": (0, 0),
        "food": (1, 0),
        "viruses": (-1, 0),
        "larger enemies": (0, -1),
        "smaller enemies": (0, 1),
    }.items():
        offset = np.argwhere(parts[name]).mean(axis=0) - 16
        assert np.trunc(offset / 5).clip(-1, 1).tolist() == [down, across]
    assert not parts["like enemies"].any() and not parts["outside"].any()
    assert set(parts["vx"][parts["own"] > 0]) == {128 + round(127 * 3 / 16)}
    assert set(parts["vy"][parts["smaller enemies"] > 0]) == {128 - round(127 * 2 / 16)}
    assert parts["speed_factor"] == 128 and parts["viscosity"] == 128


def test_planes_mark_what_lies_beyond_the_walls():
    outside = Watcher(planes).parts(Position([fragment(0, 20, 500)]).state(CONFIG))["outside"]
    assert outside[:, :11].all() and not outside[:, 11:].any()


@pytest.mark.parametrize(("x", "y"), [(20, 30), (970, 500), (500, 975), (500, 500)])
def test_planes_show_walls_and_a_wide_disc_cell_for_cell(x, y):
    state = Position([fragment(0, x, y), fragment(1, x + 7, y - 11, 700)]).state(CONFIG)
    parts, reach = Watcher(planes).parts(state), 10 + 4 * 2 * math.sqrt(40)
    down, across = (np.indices((planes.SIDE, planes.SIDE)) - 16) * 2 * reach / planes.SIDE
    assert np.array_equal(parts["outside"] > 0, np.maximum(abs(x + across - 495), abs(y + down - 495)) > 495)
    assert np.array_equal(parts["larger enemies"] > 0, np.hypot(across - 7, down + 11) < 2 * math.sqrt(700))


CELL = (10 + 4 * 20) / grid.CELLS_IN_SIGHT  # for one fragment of mass 100


def cells(plane):
    """The bytes that are not 0, by their cells' offsets to the right and downwards."""
    return {(int(x) - 4, int(y) - 4): int(plane[y, x]) for y, x in np.argwhere(plane)}


def near(across, down):
    return 500 + across * CELL, 500 + down * CELL


def test_the_grid_shares_a_thing_between_the_cells_around_it():
    food, viruses = [(1, *near(1.75, 0)), (2, *near(-1, -1))], [(3, *near(-4.25, 2.75), 40, 0, 0, 0)]
    me = fragment(0, 500, 500, 100, speed=1.25, angle=math.pi / 2)
    parts = Watcher(grid).parts(Position([me], food=food, viruses=viruses).state(CONFIG))
    assert cells(parts["food"]) == {(1, 0): 128, (2, 0): 255, (-1, -1): 255}
    assert cells(parts["viruses"]) == {(-4, 2): 48, (-4, 3): 143}
    assert cells(parts["heading"]) == {(0, 0): 191, (0, 1): 64}
    assert cells(parts["own"]) == {(0, 0): 255} and not parts["walls"].any()


@pytest.mark.parametrize(
    ("mass", "heavier", "lighter"),
    [(41, 0, 255), (42, 0, 192), (84, 0, 48), (100, 48, 48), (120, 48, 0), (121, 192, 0), (241, 255, 0)],
)
def test_the_grid_tells_who_can_eat_whom(mass, heavier, lighter):
    position = Position([fragment(0, 500, 500, 100), fragment(1, *near(2, 0), mass)])
    parts = Watcher(grid).parts(position.state(CONFIG))
    assert (parts["heavier enemies"][4, 6], parts["lighter enemies"][4, 6]) == (heavier, lighter)


def test_the_grid_shows_an_enemy_where_its_velocity_takes_it_in_four_ticks():
    watcher = Watcher(grid)
    for tick in range(2):
        fragments = [fragment(0, 500, 500, 100), fragment(1, *near(2, (1 - tick) / 4), 40)]
        parts = watcher.parts(Position(fragments, tick=tick).state(CONFIG))
    assert cells(parts["lighter enemies"]) == {(2, -1): 255}


def test_the_grid_shows_a_wide_enemy_on_its_edge():
    position = Position([fragment(0, 500, 500, 100), fragment(1, *near(-8, 4), 20_000)])
    assert cells(Watcher(grid).parts(position.state(CONFIG))["heavier enemies"]) == {(-4, 2): 255}


def test_the_grid_shows_the_nearest_point_of_each_wall_and_no_food_out_of_reach():
    position = Position([fragment(0, CELL, 600 - 1.25 * CELL, 100)], food=[(1, 3, 597)])
    config = replace(CONFIG, height=600)
    state = position.state(config)
    parts = Watcher(grid, config).parts(state)
    assert cells(parts["walls"]) == {(-1, 0): 255, (0, 1): 191, (0, 2): 64}
    assert state.counts[0, 0].food == 1 and not parts["food"].any()


def test_the_grids_pasture_is_bare_where_the_player_has_been_and_beyond_the_walls():
    watcher = Watcher(grid)
    for step in range(21):
        position = Position([fragment(0, 100 + 40 * step, 495, 200)], tick=2920 + 4 * step)
        parts = watcher.parts(position.state(CONFIG))
    pasture = parts["pasture"]
    assert pasture[4, :5].max() < 10 and not pasture[:, 6:].any()
    assert pasture[0, :6].tolist() == [255] * 5 + [128]
    assert (parts["clock"] == 191).all() and (parts["mass"] == 128).all()


def test_the_grid_has_one_standard_pose_in_which_actions_keep_their_meaning():
    poses = []
    for turn, heading in (
        (lambda x, y: (x, y), 0.3),
        (lambda x, y: (990 - y, x), math.pi / 2 + 0.3),
        (lambda x, y: (990 - x, y), math.pi - 0.3),
        (lambda x, y: (y, x), math.pi / 2 - 0.3),
    ):
        watcher, state = Watcher(grid), crowd(turn=turn, heading=heading)
        rows = Rows(shown(state)[1].info, watcher(state)[None], np.ones((1, 48), bool))
        posed = Posed(watcher.layout, rows, standard_pose=True)
        poses.append(posed.observations.astype(int))
        for action in range(48):
            (real,) = posed.real_actions(np.array([action]))
            x, y = turn(495 + COS[action % DIRECTIONS], 495 + SIN[action % DIRECTIONS])
            assert divmod(real, DIRECTIONS) == (action // DIRECTIONS, direction_of(x - 495, y - 495))
    assert np.ptp(poses, axis=0).max() <= 1


def test_entities_are_the_nearest_in_order():
    distances = np.random.default_rng(0).permutation(np.arange(30, 110, 2))
    food = [(number, 500, 500 + distance) for number, distance in enumerate(distances)]
    table = Watcher(entities).parts(Position([fragment(0, 500, 500, 200)], food=food).state(CONFIG))["food"]
    assert table.tolist() == [[round(25500 / (100 + distance)), 128, 255] for distance in range(30, 62, 2)]
    enemies = Watcher(entities).parts(crowd())["enemies"]
    assert enemies[:2, entities.COS].tolist() == [255, 1] and not enemies[2:].any()


@pytest.mark.parametrize("view", [compact, planes, entities, grid])
def test_the_dead_have_a_view_with_every_byte_written(view):
    assert 77 not in Watcher(view, player=3)(crowd())


@pytest.mark.parametrize("view", [compact, entities, planes, grid])
def test_a_fragment_that_is_wider_than_the_world_is_shown_and_steered(view):
    """The walls then push its centre out of the world."""
    config = replace(CONFIG, width=110, height=110, virus_radius=5)
    referee = Referee(config, position=Position([fragment(0, 55, 55, 20_000)]))
    referee.play([None] * 4)
    assert referee.position.fragments[0][2] < -100
    assert Watcher(view, config)(referee.state).any()
    for action in range(DIRECTIONS):
        x, y, _ = command_of_action(referee.state, 0, 0, action)
        assert -1e-9 < x < 110 + 1e-9 and -1e-9 < y < 110 + 1e-9
