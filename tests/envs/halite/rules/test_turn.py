from copy import deepcopy

import numpy as np
import pytest

from envs.core.grid import DX, DY
from envs.halite.state import AFLOAT, CONSTRUCT, CONVERTED, NOBODY, STAY, SUNK
from tests.envs.halite.boards import banks, scuffle, ships, staged


def test_mining_takes_a_quarter_rounded_up_and_stops_at_a_full_hold():
    game = staged("A a+101 a990+400 .")
    game.play([""])
    assert ships(game) == {0: (1, 0, 26), 1: (2, 0, 1000)}
    assert game.state.cells["halite"][0].tolist() == [[0, 75, 390, 0]]


def test_a_move_costs_a_tenth_of_the_cell_left_and_a_ship_that_cannot_pay_mines():
    game = staged("A a10+109 . a9+100 .")
    game.play(["m 0 e m 1 e"])
    assert ships(game) == {0: (2, 0, 0), 1: (3, 0, 34)}


def test_the_map_wraps():
    game = staged("a A a\n. . 9\n. . .")
    game.play(["m 0 n m 1 e"])
    assert ships(game) == {0: (0, 2, 0), 1: (0, 0, 0)}


def test_ships_that_swap_cells_or_follow_do_not_collide():
    game = staged("A a1 b2 a3 B")
    game.play(["m 0 e m 2 w", "m 1 w"])
    assert ships(game) == {1: (1, 0, 2)}
    game = staged("A a1 b2 a3 a4 . B")
    game.play(["m 0 e m 2 e m 3 e", "m 1 w"])
    assert ships(game) == {0: (2, 0, 1), 1: (1, 0, 2), 2: (4, 0, 3), 3: (5, 0, 4)}


def test_ships_that_meet_sink_and_leave_their_cargo():
    game = staged("A a100 5 b30 B")
    game.play(["m 0 e", "m 1 w"])
    assert not ships(game) and game.state.cells[0, 0, 2].halite == 135


def test_a_wreck_on_a_structure_pays_the_structures_owner():
    game = staged("A 9 a100 B! a30 B")
    game.play(["m 0 e m 1 w", ""])
    assert not ships(game) and banks(game) == [5000, 5130]


def test_a_ship_unloads_only_on_its_own_structures():
    game = staged("A a100 9 a30 B")
    game.play(["m 0 w m 1 e", ""])
    assert ships(game) == {0: (0, 0, 0), 1: (4, 0, 30)} and banks(game) == [5100, 5000]


def test_a_spawn_under_a_ship_sinks_both():
    game = staged("A b70 9 B")
    game.play(["g", "m 0 w"])
    assert not ships(game) and banks(game) == [4070, 5000]


def test_cargo_and_the_cell_count_towards_a_dropoff():
    game = staged("A a700+300 9", banks=[3000])
    game.play(["c 0"])
    cell = game.state.cells[0, 0, 1]
    assert banks(game) == [0] and (cell.owner, cell.halite) == (0, 0) and not ships(game)


def test_overspending_on_the_wire_forfeits():
    game = staged("A a 9 B", banks=[4999, 1000])
    game.play(["g c 0", ""])
    assert game.finished and game.standings() == [(0, 2), (1000, 1)]


def test_the_last_player_with_means_wins_with_any_bank():
    game = staged("A a 9 b b B", banks=[999, 0])
    game.play(["m 0 e", "m 1 w"])
    assert game.finished and game.standings() == [(0, 2), (0, 1)]


@pytest.mark.parametrize(("last", "cargo"), [("b .", 75), (". b", 25)])
def test_two_rivals_within_four_cells_triple_the_gain(last, cargo):
    game = staged(f"a+100 b . . {last} . . . A B" + "\n. . . . . . . . . . ." * 8)
    game.play(["", ""])
    assert ships(game)[0] == (0, 0, cargo) and game.state.cells[0, 0, 0].halite == 75


@pytest.mark.parametrize(("width", "radius", "needed"), [(32, 4, 2), (64, 6, 3), (100, 4, 2), (20, 2, 0)])
def test_inspiration_counts_rivals_in_reach_on_any_map(width, radius, needed):
    cells = np.random.default_rng(width).choice([".", "a", "b", "c"], (14, width), p=[0.91, 0.03, 0.03, 0.03])
    cells[0, :3] = "A", "B", "C"
    picture = "\n".join(map(" ".join, cells))
    state = staged(picture, inspiration_radius=radius, inspiration_ships=needed).state
    owners, slots = np.nonzero(state.ships["status"][0] == AFLOAT)
    fleet = state.ships[0, owners, slots]
    dx, dy = (abs(fleet[axis][:, None] - fleet[axis]) for axis in "xy")
    in_reach = np.minimum(dx, width - dx) + np.minimum(dy, 14 - dy) <= radius
    assert (fleet["inspired"] == ((in_reach & (owners[:, None] != owners)).sum(axis=1) >= needed)).all()
    assert fleet["inspired"].any()


def wealth(state):
    return state.cells["halite"].sum() + state.ships["cargo"].sum() + state.players["bank"].sum()


def expected_change(before, after, orders):
    """Bonuses less spending and the cost of moves, from the ships' orders and fates alone."""
    change = -1000 * (after.games[0].next_ship - before.games[0].next_ship)
    for (owner, slot), order in orders.items():
        ship, fate = before.ships[0, owner, slot], after.ships[0, owner, slot].status
        cell = before.cells[0, ship.y, ship.x]
        if order == CONSTRUCT and fate == CONVERTED:
            change -= 4000
        elif order < STAY:
            change -= cell.halite // 10
        elif fate != SUNK and ship.inspired and cell.owner == NOBODY:
            take, room = -(-cell.halite // 4), 1000 - ship.cargo
            change += min(3 * take, room) - min(take, room)
    return change


@pytest.mark.parametrize("spec", ["halite:turns=200", "halite:players=4,turns=120", "halite-solo"])
def test_all_halite_is_accounted_for_on_every_turn(spec):
    first_ship, before, orders = int(spec != "halite-solo"), None, {}
    for batch, actions in scuffle(spec, games=1):
        state, rows = batch.state, batch.rows
        assert state.games[0].halite == state.cells["halite"].sum()
        if before:
            assert wealth(state) - wealth(before) == expected_change(before, state, orders)
            for (owner, slot), order in orders.items():
                old, new = before.ships[0, owner, slot], state.ships[0, owner, slot]
                dx, dy = (DX[order], DY[order]) if order < STAY else (0, 0)
                assert (new.x, new.y) == ((old.x + dx) % 32, (old.y + dy) % 32)
        before = deepcopy(state)
        carried_out = np.where(rows.mask[np.arange(len(rows)), actions], actions, STAY)
        units = zip(rows.player, rows.slot - first_ship, carried_out, strict=True)
        orders = {(owner, slot): order for owner, slot, order in units if slot >= 0}
    assert before.games[0].turn > 100 and before.players["deposited"].any()
