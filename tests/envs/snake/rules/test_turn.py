"""What no trace covers: the article's options, our repairs, and the rules as the batch plays them."""

import numpy as np
import pytest

import envs
from envs.snake import engine, split_cost
from envs.snake.config import Config
from envs.snake.protocol import COMMANDS
from envs.snake.referee import Referee
from envs.snake.render import board_lines
from envs.snake.state import ALIVE, FOOD, SPLIT, WALL, as_grid, listed_slots
from tests.envs.snake.boards import bodies, crowded, game, inside, play

PAIR = [(2, 1), (1, 1)]


def test_the_earlier_player_wins_a_contested_cell():
    referee = game("...", [[(1, 1)]], [[(3, 1)]])
    play(referee, "r l")
    assert (bodies(referee.state, 0), bodies(referee.state, 1)) == ([[(2, 1)]], [[(3, 1)]])


@pytest.mark.parametrize(("restores", "energy", "length"), [(False, 3, 2), (True, 2, 3)])
def test_a_meal_puts_off_the_shrink_only_as_an_option(restores, energy, length):
    referee = game("....* #####", [PAIR], energy=3, eat_restores_energy=restores)
    play(referee, "r", "r", "r")
    snake = referee.state.snakes[0, 0, 0]
    assert (snake.energy, snake.length) == (energy, length)


def test_a_last_snake_lives_on_unless_it_is_mortal():
    for mortal, score, board in [(False, 1, "."), (True, 0, "*")]:
        referee = game(".", [[(1, 1)]], energy=2, mortal=mortal)
        play(referee, "l", "l")
        assert (referee.state.players[0, 0].score, inside(referee)) == (score, board)


def test_mortal_players_go_out_one_by_one_and_the_game_ends_with_the_last():
    batch = envs.batch("snake", seed=1, mortal=True, balance=0, start_length=2, autoreset=False)
    batch.step([SPLIT, 0])  # the halves starve in ticks 2 and 10, and the whole snake in tick 20
    players = []
    while len(batch.rows):
        players.append(batch.rows.player.tolist())
        batch.step(np.zeros(len(batch.rows), int))
    assert players == [[0, 0, 1]] + [[0, 1]] * 8 + [[1]] * 10
    assert (batch.finished.turns.tolist(), batch.finished.scores.tolist()) == ([20], [[0, 0]])
    assert batch.closed.terminated.all() and not batch.finished.won.any()


def test_a_balance_that_cannot_be_kept_is_skipped():
    referee = game("...", [PAIR])
    for balance, board in [(0, "o@."), (50, "o@*")]:
        referee.state.rules["balance"] = balance
        play(referee, "u")
        assert inside(referee) == board


def test_a_full_board_refuses_a_player_and_a_left_seat_is_used_again():
    referee = Referee(Config(1, width=4, height=3, walls=0, balance=0), seats=3)
    assert [referee.join(player) for player in range(3)] == [True, True, False]
    referee.leave(0)
    referee.tick()
    assert referee.join(0)
    assert referee.state.players["score"].tolist() == [[4, 4, 0]] and referee.state.games["length"] == 8
    assert len(bodies(referee.state, 0)) == 1 and not referee.state.players[0, 0].left


def test_the_referee_refuses_what_would_leave_its_arrays():
    referee = Referee(Config())
    referee.join(0)
    for call in (
        lambda: referee.join(0),
        lambda: referee.join(2),
        lambda: referee.leave(-1),
        lambda: referee.command(2, "l"),
        lambda: referee.feed([(39, 1)]),
        lambda: Referee(Config(), seats=0),
        lambda: Referee(Config(energy=0)),
    ):
        with pytest.raises(envs.InputError):
            call()


def test_a_board_must_hold_its_walls_food_and_snakes():
    full = {"width": 5, "height": 5, "walls": 3, "balance": 4}
    assert "." not in "".join(board_lines(envs.batch("snake", **full).state, 0))
    with pytest.raises(envs.InputError, match="4 snakes do not fit the 9 cells"):
        envs.scenario("snake", snakes=2, **full)


def test_boards_have_their_walls_and_food_and_every_inner_cell_is_drawn():
    state = envs.batch("snake", 300, seed=1, width=9, height=7, walls=1, balance=5).state
    marks = np.array([as_grid(state.rules[0], board)[1:-1, 1:-1] for board in state.board])
    assert ((marks == WALL).sum(axis=(1, 2)) == 1).all() and ((marks == FOOD).sum(axis=(1, 2)) == 5).all()
    assert (marks == WALL).any(axis=0).all()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"mortal": True, "eat_restores_energy": True, "players": 3},
        {"width": 6, "height": 5, "walls": 0, "balance": 1, "players": 8, "snakes": 1, "energy": 2},
        {"start_length": 40, "snakes": 1, "energy": 50},
    ],
)
def test_counts_and_gains_agree_with_the_board_and_the_lists(settings):
    batch, rng = crowded(3, 0, turns=1000, **settings), np.random.default_rng(0)
    scores = batch.state.players["score"].astype(float)
    for _ in range(80):
        rows, closed, finished = batch.step(rng.choice(5, len(batch.rows), p=[0.22] * 4 + [0.12]))
        state = batch.state
        for table in (rows, closed):
            np.add.at(scores, (table.game, table.player), table.reward)
        assert np.array_equal(scores[finished.game], finished.scores)
        scores[finished.game] = state.players["score"][finished.game]
        assert np.array_equal(scores, state.players["score"])
        assert np.array_equal((state.board == FOOD).sum(axis=1), state.games["food"])
        totals = np.maximum(state.rules["balance"], scores.sum(axis=1))
        assert np.array_equal(
            (state.games["food"] + scores.sum(axis=1))[state.games["tick"] > 0],
            totals[state.games["tick"] > 0],
        )
        assert (state.games["segments"] + state.players["alive"].sum(axis=1) <= state.segments.shape[1]).all()
        living = [
            (index, player, slot)
            for index, player in np.ndindex(scores.shape)
            for slot in listed_slots(state, index, player)
            if state.snakes[index, player, slot].status == ALIVE
        ]
        assert sorted(living) == list(zip(rows.game, rows.player, rows.slot, strict=True))


def test_the_batch_plays_the_referees_game():
    batch, rng = crowded(1, 0, seed=9, snakes=1, players=3, start_length=12), np.random.default_rng(0)
    referee = Referee(batch.scenario.config, seed=9)
    assert all(referee.join(player) for player in range(3))
    for _ in range(100):
        rows, actions = batch.rows, rng.integers(5, size=len(batch.rows))
        given = {
            (player, slot): COMMANDS[each]
            for player, slot, each in zip(rows.player, rows.slot, actions, strict=True)
        }
        for player in range(3):
            referee.command(
                player, [given.get((player, slot), "_") for slot in listed_slots(batch.state, 0, player)]
            )
        batch.step(actions), referee.tick()
        assert board_lines(batch.state, 0) == board_lines(referee.state, 0)
    assert batch.state.games["born"] > 10


@pytest.mark.parametrize(("length", "paid"), [(5, 0.0), (6, 1.0)])
def test_a_split_earns_its_bonus_if_both_halves_are_fit(length, paid):
    referee = game("......", [[(x, 1) for x in range(length, 0, -1)]])
    play(referee, "/")
    assert [engine.bonus(referee.state, 0, 0, slot) for slot in range(2)] == [paid, 0]


@pytest.mark.parametrize(("length", "paid"), [(1, 0.0), (2, -1.0), (5, -1.0), (6, 1.0)])
@pytest.mark.parametrize("energy", [1, 10])
def test_split_cost_pays_from_six_segments_and_charges_before(length, paid, energy):
    referee = game(".......", [[(x, 1) for x in range(length, 0, -1)]], energy=energy)
    play(referee, "/")
    assert [split_cost.bonus(referee.state, 0, 0, slot) for slot in range(2)] == [paid, 0]


def test_a_trapped_snake_splits_free_of_charge():
    referee = game("....", [[(x, 1) for x in range(4, 0, -1)]])
    play(referee, "/")
    assert referee.state.players[0, 0].alive == 2 and split_cost.bonus(referee.state, 0, 0, 0) == 0


@pytest.mark.parametrize(("kin", "foe", "paid"), [(4, 6, 0.0), (6, 4, 1.0)])
def test_a_meal_earns_its_bonus_among_foes(kin, foe, paid):
    referee = game(".*....", [[(1, 1)], [(kin, 1)]], [[(foe, 1)]])
    play(referee, "ru u")
    assert engine.bonus(referee.state, 0, 0, 0) == split_cost.bonus(referee.state, 0, 0, 0) == paid
