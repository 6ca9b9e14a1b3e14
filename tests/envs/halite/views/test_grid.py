import numpy as np
import pytest

import envs
from envs.halite.state import FIRST_SHIP, afloat
from tests.envs.halite.boards import scuffle

AROUND = np.arange(-4, 5)


def root(amount):
    return np.minimum(np.sqrt(64 * np.asarray(amount)).round(), 255)


def planes(batch, row):
    flat = batch.rows.observation[row].ravel()
    return {name: flat[indices].astype(int) for name, indices in batch.scenario.layout.parts.items()}


@pytest.mark.parametrize(
    "spec", ["halite-solo:view=grid,turns=60", "halite:view=grid,turns=60,size=10,players=4"]
)
def test_the_planes_of_halite_and_of_the_way_home_follow_the_map(spec):
    for batch, _ in scuffle(spec):
        units, state = batch.scenario.units(batch.sight, batch.rows), batch.state
        for row, (game, player) in enumerate(zip(batch.rows.game, batch.rows.player, strict=True)):
            seen, cells, x, y = planes(batch, row), state.cells[game], units["x"][row], units["y"][row]
            halite, size = np.roll(cells["halite"], (-y, -x), (0, 1)), len(cells)
            assert (seen["halite"] == root(halite[np.ix_(AROUND % size, AROUND % size)])).all()
            wide = np.minimum(halite, 1016)[np.ix_(*[np.arange(-13, 14) % size] * 2)]
            assert seen["far halite"] == pytest.approx(root(wide.reshape(9, 3, 9, 3).mean((1, 3))), abs=4)
            homes = np.argwhere(cells["owner"] == player)
            steps = min(sum(min(d % size, -d % size) for d in (u - x, v - y)) for v, u in homes)
            assert (seen["steps home"] == min(10 * steps, 255)).all()
            beside = seen["way home"][[3, 5, 4, 4], [4, 4, 3, 5]]
            assert seen["way home"][4, 4] == 128 and beside.max() == (192 if steps else 64)
            assert (seen["cargo"] == units["cargo"][row] // 4).all()


def test_a_unit_sees_every_ship_near_it_and_no_advice():
    for batch, _ in scuffle("halite:view=grid,turns=60,size=10,players=4"):
        units = batch.scenario.units(batch.sight, batch.rows)
        for row, (game, player) in enumerate(zip(batch.rows.game, batch.rows.player, strict=True)):
            seen, expected = planes(batch, row), np.zeros((2, 10, 10), int)
            for owner in range(4):
                ships = afloat(batch.state, game, owner)
                where = (ships["y"] - units["y"][row] + 4) % 10, (ships["x"] - units["x"][row] + 4) % 10
                expected[int(owner != player)][where] = 64 + ships["cargo"] * 128 // 1000
            assert (np.array([seen["friends"], seen["rivals"]]) == expected[:, :9, :9]).all()
            assert (seen["is shipyard"] == 255 * (batch.rows.slot[row] < FIRST_SHIP)).all()
    assert not envs.scenario("halite:view=grid").layout.advice
