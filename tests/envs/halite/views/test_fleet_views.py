import os
import subprocess
import sys
from itertools import islice

import numpy as np
import pytest

from envs.core.grid import DX, DY, EAST, WEST
from envs.core.kernel import Compiled
from envs.halite import engine
from envs.halite.config import Config
from envs.halite.referee import Referee
from envs.halite.state import AFLOAT, NOBODY, SHIPYARD, SPAWN, STAY
from envs.halite.views import compact, planes, tactics
from tests.envs.halite.boards import scuffle

NEAR = np.array([(dx, dy) for dy in range(-4, 5) for dx in range(-4, 5) if abs(dx) + abs(dy) <= 4])
FAR = np.array([(dx, dy) for dy in range(-10, 11, 5) for dx in range(-10, 11, 5)])
TARGETS = np.array([*zip(DX, DY, strict=True), (0, 0)])
BLOCK = FAR // 5


def observer(view):
    def observe(state, canvas, player, out):
        view.refresh(state, canvas, 0, True)
        for slot in range(len(out)):
            view.observe(state, canvas, 0, player, slot, out[slot])

    return Compiled(observe, variant=view.__name__)


OBSERVERS = {view: observer(view) for view in (compact, tactics, planes)}


def observations(view, game, player=0):
    out = np.zeros((1 + game.state.players[0, player].slots, view.layout(game.config).size), np.uint8)
    OBSERVERS[view](game.state, view.new_canvas(game.config, 1), player, out)
    return out


def level(amount):
    return np.minimum(np.round(32 * np.log2(1 + amount / 16)), 255)


def summed(plane, offsets):
    return sum(np.roll(plane, (-dy, -dx), (0, 1)) for dx, dy in offsets)


def at(plane, x, y, offsets):
    return plane[(y + offsets[:, 1]) % plane.shape[0], (x + offsets[:, 0]) % plane.shape[1]]


def expected_parts(state, player, x, y):
    """The compact view's grids, worked out from whole planes."""
    halite = np.minimum(state.cells["halite"][0], 2047)
    loads, stuck = np.zeros((2, *halite.shape), int), np.zeros(halite.shape, bool)
    for owner, slot in np.argwhere(state.ships["status"][0] == AFLOAT):
        ship = state.ships[0, owner, slot]
        loads[int(owner != player), ship.y, ship.x] = 64 + 128 * ship.cargo // 1000
        stuck[ship.y, ship.x] = ship.cargo < state.cells[0, ship.y, ship.x].halite // 10
    inspired = summed(loads[1] > 0, NEAR) >= 2
    worth = at(level(np.where(inspired, 3 * halite, halite)), x, y, NEAR)
    worth[(at(loads.sum(axis=0), x, y, NEAR) > 0) & NEAR.any(axis=1)] = 0
    net = worth - np.round(32 * np.log2(1 + abs(NEAR).sum(axis=1) / 6))
    return {
        compact.HALITE: at(level(halite), x, y, NEAR),
        compact.WORTH: worth,
        compact.FRIENDS: at(loads[0], x, y, NEAR),
        compact.RIVALS: at(loads[1], x, y, NEAR),
        compact.FAR_HALITE: at(level(summed(halite, BLOCK) // 25), x, y, FAR),
        compact.FAR_FRIENDS: at(np.minimum(32 * summed(loads[0] > 0, BLOCK), 255), x, y, FAR),
        compact.FAR_RIVALS: at(np.minimum(32 * summed(loads[1] > 0, BLOCK), 255), x, y, FAR),
        compact.STUCK: 128 * at(stuck, x, y, TARGETS),
        compact.INSPIRED: 128 * at(inspired, x, y, TARGETS),
        compact.THREAT: 128 * at((loads[1] + summed(loads[1] * ~stuck, TARGETS)) > 0, x, y, TARGETS),
        compact.PROSPECT: [max(0, net[NEAR @ way > 0].max()) for way in TARGETS[:4]],
    }


def place(state, game, player, slot):
    unit = state.players[game, player] if slot == SHIPYARD else state.ships[game, player, slot - 1]
    return int(unit.x), int(unit.y)


@pytest.mark.parametrize("settings", ["players=2", "players=4,width=64,height=40", "players=1,size=33"])
def test_the_compact_view_keeps_up_with_the_game(settings):
    checked = 0
    for batch, _ in islice(scuffle(f"halite:{settings}", games=1, recklessness=30), 0, None, 57):
        for row, observation in zip(batch.rows.info[::3], batch.rows.observation[::3], strict=True):
            parts = expected_parts(batch.state, row.player, *place(batch.state, 0, row.player, row.slot))
            for start, values in parts.items():
                assert observation[start : start + len(values)].tolist() == list(values), start
            checked += 1
    assert checked > 30


@pytest.mark.parametrize("spec", ["halite:turns=150", "halite:players=4,turns=100,starting_bank=40000"])
def test_no_cell_is_cleared_for_two_units_and_every_ship_has_one(spec):
    for batch, _ in scuffle(spec, games=1, recklessness=100):
        state, given = batch.state, set()
        is_ending = state.rules[0].turn_limit - state.games[0].turn < 12
        for row, observation in zip(batch.rows.info, batch.rows.observation, strict=True):
            cleared = observation[compact.CLEARED :][:5] > 0
            assert cleared.any() or row.slot == SHIPYARD
            for x, y in (place(state, 0, row.player, row.slot) + TARGETS[cleared]) % 32:
                assert (row.player, x, y) not in given or (is_ending and state.cells[0, y, x].owner != NOBODY)
                given.add((row.player, x, y))
        cleared = batch.rows.observation[:, compact.CLEARED :][:, :STAY] > 0
        assert batch.rows.mask[:, :STAY][cleared].all()


def random_position(turn=lambda plane: plane, seats=(0, 1, 2, 3)):
    """One crowded position, turned and with its players seated anew."""
    random = np.random.default_rng(1)
    halite, cells = random.integers(0, 600, (32, 32)), random.permutation(1024)
    moved = np.argsort(turn(np.arange(1024).reshape(32, 32)).ravel())[cells]
    places = [(int(cell % 32), int(cell // 32)) for cell in moved]
    halite.flat[cells[:4]] = 0
    fleets = [(seats[index % 4], *places[index], int(random.integers(1001))) for index in range(3, 260)]
    game = Referee(Config(players=4), 0)
    order = np.argsort(seats)
    game.stage(turn(halite), [places[player] for player in order], (4000 + 500 * order).tolist(), fleets)
    return game


@pytest.mark.parametrize("view", [compact, tactics, planes])
def test_a_view_means_the_same_from_every_seat(view):
    seats = (3, 2, 1, 0)
    for player, seat in enumerate(seats):
        seen = observations(view, random_position(), player)
        assert (observations(view, random_position(seats=seats), seat) == seen).all()


@pytest.mark.parametrize("view", [tactics, planes])
def test_the_declared_symmetries_are_those_of_the_turned_world(view):
    symmetries, seen = view.layout(Config()).symmetries, observations(view, random_position())
    for index, (flips, turns) in enumerate(np.ndindex(2, 4)):
        game = random_position(lambda plane: np.rot90(plane.T if flips else plane, turns))  # noqa: B023
        differs = observations(view, game) != seen[:, symmetries.cells[index]]
        if view is tactics:  # where a blocked ship has two ways home, the order of directions picks one
            assert differs[:, compact.CLEARED :][:, :5].any(axis=1).mean() < 0.05
            differs[:, compact.CLEARED :][:, :5] = False
        assert not differs.any()


def neighbours():
    game = Referee(Config(), 0)
    fleets = [(0, 9, 8, 0), (0, 11, 8, 0), (0, 7, 8, 0), (1, 10, 9, 0)]
    game.stage(np.ones((32, 32), int), [(8, 8), (20, 20)], [5000, 5000], fleets, [(1, 12, 8)])
    return game


def test_the_compact_view_shows_own_orders_given_so_far():
    game = neighbours()
    for slot, action in [(SHIPYARD, SPAWN), (1, EAST)]:
        engine.order(game.state, 0, 0, slot, action)
    yard, _, second, third = observations(compact, game)
    assert np.flatnonzero(second[compact.BOOKED :][:5]).tolist() == [WEST]
    assert np.flatnonzero(third[compact.BOOKED :][:5]).tolist() == [EAST]
    assert np.flatnonzero(yard[compact.VACATED :][:5]).tolist() == [EAST]
    assert second[compact.BANK] == level(4000 // 32)


def duel(*others):
    """What an empty ship sees when a ship with 900 is to its east, and more ships are as given."""
    game, halite = Referee(Config(), 0), np.zeros((32, 32), int)
    halite[8, 6] = 400
    game.stage(halite, [(0, 0), (20, 8)], [0, 0], [(0, 9, 8, 0), (1, 10, 8, 900), *others])
    seen = observations(tactics, game)[1]
    assert (seen[: compact.SIZE] == observations(compact, game)[1]).all()
    return {name: seen[at].tolist() for name, at in tactics.layout(game.config).parts.items()}


def test_the_tactics_view_shows_what_a_collision_brings_by_who_controls_the_wreck():
    even, backed = duel(), duel((0, 10, 6, 0), (0, 10, 10, 0))
    assert even["gain"] == [0, 0, 229, 0, 229] and not any(even["loss"])
    assert backed["gain"][EAST] == 255 and backed["share"][EAST] > even["share"][EAST]
    assert np.flatnonzero(even["prey"]).tolist() == [EAST] and not any(even["hunter"])


def test_the_tactics_view_points_to_the_best_cell_to_mine():
    assert duel()["rate"] == [0, 0, 0, level(int(400 * 2.3 / 6)), 0]


def test_the_planes_show_ships_structures_and_own_orders():
    game = neighbours()
    engine.order(game.state, 0, 0, 2, WEST)
    seen = observations(planes, game)[1].reshape(-1, 33, 33)
    offsets = [(np.argwhere(plane)[:, ::-1] - 16).tolist() for plane in seen]
    assert offsets[planes.FRIENDS] == [[-2, 0], [0, 0], [2, 0]] and offsets[planes.RIVALS] == [[1, 1]]
    assert offsets[planes.STRUCTURES] == [[-1, 0]] and offsets[planes.RIVAL_STRUCTURES] == [[3, 0], [11, 12]]
    assert offsets[planes.BOOKED] == [[1, 0]] and not offsets[planes.IS_SHIPYARD]


@pytest.mark.parametrize("view", [compact, tactics, planes])
def test_a_view_never_shows_another_players_orders(view):
    game = neighbours()
    before = observations(view, game, player=1)
    for slot, action in enumerate([SPAWN, EAST, WEST, 5]):
        engine.order(game.state, 0, 0, slot, action)
    assert (observations(view, game, player=1) == before).all()


def test_fleets_play_the_same_without_the_compiler():
    script = (
        "import zlib; from tests.envs.halite.boards import scuffle\n"
        "spec = 'halite:players=4,turns=24,starting_bank=9000'\n"
        "print([zlib.crc32(b.rows.observation.tobytes()) for b, _ in scuffle(spec, games=1)])"
    )
    plain, compiled = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"NUMBA_DISABLE_JIT": flag})
        for flag in "10"
    )
    assert plain == compiled and plain.count(b",") == 23
