import numpy as np
import pytest

import envs
from envs.core.grid import EAST, NORTH, SOUTH, WEST
from envs.halite import engine
from envs.halite.game import GAME
from envs.halite.state import CONSTRUCT, SHIPYARD, SPAWN, STAY
from tests.envs.halite.boards import banks, scuffle, ships, staged


def allowed(game, slot, player=0):
    mask = np.zeros(7, bool)
    engine.mask(game.state, 0, player, slot, mask)
    return set(np.flatnonzero(mask))


def play(game, *actions):
    for slot, action in enumerate(actions):
        engine.order(game.state, 0, 0, slot, action)
    game.advance()


def test_masks_follow_the_cell_the_cargo_and_the_bank():
    game = staged("A+a a9+100 a500+500 .", banks=[3000])
    assert allowed(game, SHIPYARD) == {STAY, SPAWN}
    assert allowed(game, 1) == {NORTH, SOUTH, EAST, WEST, STAY}
    assert allowed(game, 2) == {STAY}
    assert allowed(game, 3) == {NORTH, SOUTH, EAST, WEST, STAY, CONSTRUCT}


def test_masked_actions_do_nothing():
    game = staged("A A!+a a+100 . B", banks=[999, 1000])
    play(game, SPAWN, CONSTRUCT, SPAWN)
    play(game, EAST, SPAWN, CONSTRUCT)
    assert ships(game) == {0: (1, 0, 0), 1: (2, 0, 44)} and banks(game) == [999, 1000] and not game.finished


def test_paid_orders_are_taken_in_slot_order_while_the_bank_lasts():
    game = staged("A a a a1000+2500 9", banks=[5500])
    engine.order(game.state, 0, 0, SHIPYARD, SPAWN)
    engine.order(game.state, 0, 0, 1, CONSTRUCT)
    assert CONSTRUCT not in allowed(game, 2) and CONSTRUCT in allowed(game, 3)
    play(game, SPAWN, CONSTRUCT, CONSTRUCT, CONSTRUCT)
    assert game.state.dropoffs[0, :2].tolist() == [(1, 0), (3, 0)]
    assert ships(game) == {1: (2, 0, 0), 3: (0, 0, 0)} and banks(game) == [0]


def test_a_replaced_order_frees_its_price():
    game = staged("A a a a 9", banks=[8000])
    for slot, action in [(1, CONSTRUCT), (2, CONSTRUCT), (1, STAY), (3, CONSTRUCT)]:
        engine.order(game.state, 0, 0, slot, action)
    game.advance()
    assert game.state.dropoffs[0, :2].tolist() == [(2, 0), (3, 0)] and banks(game) == [0]


def test_a_ship_gains_what_it_brings_to_the_bank():
    game = staged("A a300 a200+100 a50 a60 9")
    play(game, STAY, WEST, CONSTRUCT, EAST, STAY)
    assert [engine.gain(game.state, 0, 0, slot) for slot in range(5)] == [-3400, 300, -3700, 0, 0]


@pytest.mark.parametrize("recklessness", [1, 10])
def test_a_shipyards_rewards_sum_to_the_change_in_score(recklessness):
    totals, seen = np.zeros((8, 4)), set()
    for batch, _ in scuffle("halite:players=4,turns=80", games=8, recklessness=recklessness):
        for table in (batch.closed, batch.rows):
            yards = table[table.slot == SHIPYARD]
            np.add.at(totals, (yards.game, yards.player), yards.reward)
        new = batch.rows[batch.rows.first]
        names = set(zip(new.game, new.id, strict=True))
        assert len(names) == len(new) and not names & seen
        seen |= names
    yards = batch.closed[batch.closed.slot == SHIPYARD]
    np.add.at(totals, (yards.game, yards.player), yards.reward)
    players = batch.state.players
    assert (5000 + totals == players["bank"] * ~players["out"]).all()
    assert recklessness > 1 or players["out"].any()


def test_size_sets_both_sides_and_the_turn_limit():
    scenario = envs.scenario("halite:size=48").replace(players=4)
    assert (scenario.config.width, scenario.config.height, scenario.config.turn_limit) == (48, 48, 450)
    assert envs.scenario(scenario.spec) == scenario


@pytest.mark.parametrize(
    "settings",
    ["players=3", "size=8", "size=31", "width=65", "size=33", "size=40,height=48", "size=48,width=32"],
)
def test_maps_that_cannot_be_played_are_refused(settings):
    with pytest.raises(envs.InputError, match=r"players|size|width|tiles"):
        envs.scenario(f"halite:{settings}")


def test_pictures_and_text_show_every_fleet():
    game = staged("A a1000 B! b1000 B .\n. . 900 . . .", banks=[1200, 70])
    assert GAME.describe(game.state, 0).splitlines() == [
        "turn 0/400   bank (ships) 1,200 (1) | 70 (1)",
        "[0@0[1@1[1  ",
        "    %%      ",
    ]
    scene = GAME.scene(game.state, 0)
    assert scene.players == ["bank 1,200, ships 1", "bank 70, ships 1"]
    assert scene.marks[2].table()[:4].T.tolist() == [[1, 0, 0, 1], [3, 0, 1, 1]]  # x, y, owner, slot
    assert scene.ground[1, 2] == 900


def test_a_wrong_number_of_players_is_told_the_choices():
    with pytest.raises(envs.InputError, match="players=3 is not allowed: choose from: 1, 2, 4"):
        envs.scenario("halite", players=3)
