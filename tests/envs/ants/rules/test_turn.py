from itertools import permutations

import numpy as np
import pytest

import envs
from envs.ants.state import ALIVE, CRASHED, STAY
from envs.core.wire import NO_ANSWER
from eval.conformance.random_play import legal
from tests.envs.ants.boards import ants, food, map_text, staged


def batch_of(tmp_path, *picture, players=2, **settings):
    (path := tmp_path / "staged.map").write_text(
        map_text(staged(*picture, players=players).config.fixed_map.rows, players)
    )
    return envs.batch("ants", seed=0, map=str(path), staged=True, food=False, autoreset=False, **settings)


def rewards_by_cell(batch):
    cells = batch.state.ants[0][["y", "x"]]
    return {
        cells[player, slot].item(): round(reward, 6)
        for table in (batch.closed, batch.rows)
        for player, slot, reward in zip(table.player, table.slot, table.reward.tolist(), strict=True)
        if reward
    }


def test_swaps_and_chains_pass_and_pile_ups_kill_in_any_order_of_lines():
    lines = ["o 0 0 e", "o 0 1 w", "o 2 0 e", "o 2 1 e", "o 4 0 e"]
    for order in list(permutations(lines))[::7]:
        referee = staged("aa", "", "aa", "", "aa")
        referee.play_turn([order, []])
        assert ants(referee, 0) == [(0, 0), (0, 1), (2, 1), (2, 2)]


def test_one_against_one_kills_both_and_two_kill_one_without_loss():
    referee = staged("a.b", "", "", "", "", "", "a.b", "a")
    referee.play_turn([[], []])
    assert (ants(referee, 0), ants(referee, 1)) == ([(6, 0), (7, 0)], [])


def test_water_and_food_block_a_move_and_a_later_line_can_still_be_accepted():
    referee = staged(".%", ".a*")
    assert referee.play_turn([["o 1 1 n", "o 1 1 e", " O\t+1  01 S", "o 1 1 w", "x"], []]) == [(2, 2), (0, 0)]
    assert ants(referee, 0) == [(2, 1)] and food(referee.state) == [[1, 2]]


def test_a_referee_refuses_what_its_kernels_cannot_take():
    referee = staged("a", turns=1)
    for call in (lambda: referee.play_turn([[]]), lambda: referee.play_turn([[], []], {5: "timeout"})):
        with pytest.raises(envs.InputError):
            call()
    referee.play_turn([[], []])
    with pytest.raises(envs.InputError, match="over"):
        referee.play_turn([[], []])


def test_the_razer_gains_two_and_the_losers_ants_share_the_lost_point(tmp_path):
    batch = batch_of(tmp_path, "a1", "", "", "", "", "", "0.....b")
    batch.step([2, STAY, STAY, STAY])
    assert rewards_by_cell(batch) == {(0, 1): 2, (6, 6): -0.5, (16, 12): -0.5}


def test_bonuses_are_shares_of_food_and_kills_less_losses(tmp_path):
    weights = {"food_bonus": 1, "kill_bonus": 10, "defence_bonus": 0, "loss_penalty": 100}
    batch = batch_of(tmp_path, "a*a", "", "", "", "", "", "a.b", "a", bonuses=1, **weights)
    batch.step([STAY] * len(batch.rows))
    assert rewards_by_cell(batch) == {(0, 0): 0.5, (0, 2): 0.5, (6, 0): 5, (7, 0): 5, (6, 2): -100}


def test_a_kill_earns_more_the_nearer_the_own_hill(tmp_path):
    batch = batch_of(tmp_path, "0..a.b", bonuses=1, kill_bonus=1, defence_bonus=8, loss_penalty=0)
    batch.step([STAY] * len(batch.rows))
    assert rewards_by_cell(batch) == {(0, 3): 7, (0, 5): 1}


def test_a_player_without_an_answer_is_dropped_and_its_orders_are_void(tmp_path):
    batch = batch_of(tmp_path, "a", players=3)
    batch.step_unchecked(np.array([1, NO_ANSWER, 1, 1]))
    assert batch.state.players[0, 0].status == CRASHED
    assert batch.state.players["score"][0].tolist() == [0, 1, 1]
    assert batch.state.ants["y"][0, :, 0].tolist() == [0, 17, 17]


def test_the_boards_cells_and_counts_agree_through_crowded_play():
    batch = envs.batch("ants:players=3,rows=18,cols=18,hills=2,food_turn=2,turns=60", 8, seed=0)
    deaths = 0
    for _ in range(150):
        deaths += len(batch.step(legal(batch.rows))[1])
        state = batch.state
        games, owners, slots = np.nonzero(state.ants["status"] == ALIVE)
        living = state.ants[games, owners, slots]
        cells = state.cells[games, living["y"], living["x"]]
        assert (cells["owner"] == owners).all() and (cells["slot"] == slots).all()
        assert state.cells["ants"].sum() == state.colonies["ants"].sum() == len(living) == len(batch.rows)
        assert [len(food(state, game)) for game in range(8)] == state.games["food"].tolist()
    assert deaths > 200
