import numpy as np
import pytest

import envs
from envs.ants import bits
from envs.ants.config import GivenConfig
from envs.ants.fixed_map import FixedMap
from envs.ants.referee import Referee
from envs.ants.state import ENEMIES, EXPLORED, FOOD, FRIENDS, STAY, VISIBLE, WATER
from envs.core.grid import EAST, NORTH, SOUTH, WEST, turned_squares
from envs.core.observer import Observer
from eval.conformance.random_play import legal, nth_legal
from tests.envs.ants.boards import staged


def parts(referee, view, y, x):
    observer = Observer(envs.scenario("ants", view=view), config=referee.config)
    rows = observer.rows(referee.state, [0])
    observation = rows.observation[rows.slot == referee.state.cells[0, y, x].slot].ravel()
    return {name: observation[indices].tolist() for name, indices in observer.scenario.layout.parts.items()}


@pytest.mark.parametrize("view", ["compact", "planes"])
def test_squares_show_the_sight_and_the_turns_since_each_cell_was_seen(view):
    batch = envs.batch("ants:rows=14,cols=70,food_turn=3,viewradius2=10,turns=30", seed=1, view=view)
    named, ages = batch.scenario.layout.parts, np.zeros((2, 14, 70), int)
    for _ in range(50):
        layers = bits.unpacked(batch.sight.layers[0], 70)
        ages = np.where(layers[:, VISIBLE], 0, np.where(layers[:, EXPLORED], ages + 1, 255))
        for row, observation in zip(batch.rows.info, batch.rows.observation, strict=True):
            ant, own = batch.sight.ants[0, row.player, row.slot], 255 * layers[row.player]
            planes = {
                "water": own[WATER],
                "food": own[FOOD],
                "friends": own[FRIENDS],
                "enemies": own[ENEMIES],
            }
            for name, plane in (planes | {"age": ages[row.player]}).items():
                side = len(named[name])
                span = (np.arange(side) - side // 2) * (6 if (view, name) == ("compact", "age") else 1)
                assert (
                    observation.flat[named[name]] == plane[np.ix_((ant.y + span) % 14, (ant.x + span) % 70)]
                ).all()
        batch.step(legal(batch.rows))


def test_walking_directions_go_round_water_and_food_goes_to_the_nearest_ant():
    referee = staged("", ".%%%", ".%a%*", ".%.%", "", "", "", "..a")
    seen = parts(referee, "fields", 2, 2)
    assert np.argmax(seen["nearest food"]) == EAST and np.flatnonzero(seen["way to own food"]).tolist() == [
        SOUTH
    ]
    assert not any(parts(referee, "fields", 7, 2)["way to own food"])


def test_threat_counts_enemies_a_move_from_range_and_support_counts_friends():
    seen = parts(staged("", "", "a..b", "", ".a"), "fields", 2, 0)
    assert [seen["contact"][way] for way in (EAST, STAY)] == [85, 0]
    assert [seen["threat"][way] for way in (NORTH, WEST, STAY)] == [85, 0, 85]
    assert seen["support"][EAST] == 85


def test_ants_that_keep_to_cleared_moves_never_collide():
    batch = envs.batch("ants:food_visible=90,turns=40,rows=64,cols=96", 2, seed=1)
    cleared, rng = batch.scenario.layout.parts["cleared"], np.random.default_rng(0)
    for _ in range(25):
        allowed = np.column_stack([batch.rows.observation[:, cleared] > 0, np.ones(len(batch.rows), bool)])
        assert not (allowed & ~batch.rows.mask).any()
        assert not len(batch.step(nth_legal(allowed, rng.integers(60, size=len(allowed))))[1])
    assert len(batch.rows) > 12


@pytest.mark.parametrize("view", ["compact", "planes"])
def test_a_turned_world_gives_the_turned_observation(view):
    glyphs = np.random.default_rng(2).choice(list(".%*b"), 21 * 21, p=[0.8, 0.1, 0.07, 0.03])
    glyphs[[220, 150, 300, 90]] = "a", "A", "a", "1"
    symmetries, seen = envs.scenario("ants", view=view).layout.symmetries, []
    for cells in turned_squares(21):
        board = FixedMap(tuple(map("".join, glyphs[cells].reshape(21, 21))), 2)
        named = parts(Referee(GivenConfig(staged=True, food=False, given=board)), view, 10, 10)
        seen.append(np.concatenate([np.ravel(observation) for observation in named.values()]))
    assert all((seen[0][cells] == turned).all() for cells, turned in zip(symmetries.cells, seen, strict=True))
