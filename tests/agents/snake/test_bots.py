import numpy as np
import pytest

import agents
import envs
from agents import loading, store
from envs.core.kernel.arrays import read_only
from envs.core.observer import Observer
from envs.snake.state import DOWN, LEFT, RIGHT, SPLIT, Sight, sight
from eval.games import play
from tests.envs.snake.boards import crowded, game

SEEDS = range(500_000, 500_004)


def decide(referee, name="rule"):
    """The first snake's action and its explanation."""
    scenario = envs.scenario("snake").with_config(referee.config)
    rows, bot = Observer(scenario, observe=False).rows(referee.state, [0]), agents.load(name, scenario)
    seen = read_only(sight(referee.state))
    bot.start(1)
    actions = bot.act(seen, rows)
    return actions[0], bot.explain(seen, rows, actions)[0]


def test_rule_walks_round_a_wall_to_food():
    action, why = decide(game("..#* #.#. #...", [[(2, 1)]]))
    assert action == DOWN and why.text.startswith("feed") and why.paths[0].tolist() == [[2, 1], [4, 1]]


def test_rule_leaves_food_that_another_head_reaches_first():
    picture = "*...*."
    assert decide(game(picture, [[(4, 1)]]))[0] == RIGHT
    assert decide(game("*....*.", [[(4, 1)]], [[(7, 1)]]))[0] == LEFT


def test_rule_can_prefer_food_that_a_foe_is_after():
    players = [[(4, 1)]], [[(11, 1)]]
    assert decide(game(".*....*....", *players))[0] == LEFT
    assert decide(game(".*....*....", *players), "rule:disputed=3")[0] == RIGHT


def test_rule_enters_a_dead_end_only_if_it_can_turn_round():
    picture = "...*# #.### #.... #...*"
    assert decide(game(picture, [[(2, 1)]]))[0] == RIGHT
    assert decide(game(picture, [[(2, 1), (1, 1)]]))[0] == DOWN


def test_rule_splits_when_trapped_and_when_long_with_food_for_two():
    long = [(x, 1) for x in range(6, 0, -1)]
    for picture, action, text in [
        ("......#...", SPLIT, "split: trapped"),
        (".......*..", SPLIT, "split: there is food for two"),
        ("..........", RIGHT, "roam"),
    ]:
        chosen, why = decide(game(picture + " " + "#" * 10, [long]), "rule:dead_end=0")
        assert chosen == action and why.text.startswith(text)


@pytest.mark.parametrize(("length", "actions"), [(8, {0, 1, 2, 3}), (9, {SPLIT})])
def test_random_splits_only_above_eight_segments(length, actions):
    batch = crowded(8, 0, start_length=length)
    bot = agents.load("random", batch.scenario)
    bot.start(batch.games)
    assert set(bot.act(batch.sight, batch.rows)) == actions


def test_idle_never_moves_and_starves_down_to_one_segment():
    batch = crowded(2, 0, snakes=1, turns=40, autoreset=False)
    bot, cells = agents.load("idle", batch.scenario), batch.state.snakes["cell"][:, :, 0].copy()
    bot.start(batch.games)
    while len(rows := batch.rows):
        heads = batch.state.snakes["cell"][rows.game, rows.player, rows.slot]
        assert np.array_equal(heads, cells[rows.game, rows.player])
        batch.step(bot.act(batch.sight, rows))
    assert (batch.state.players["score"] == 1).all()


@pytest.mark.parametrize("name", ["random", "rule", "ga", "online"])
def test_a_bot_reads_nothing_of_another_players_snakes(name):
    batch = crowded(4, 12)
    rows = batch.rows[batch.rows.player == 1]
    rows.info.flags.writeable = False
    alone = Sight(*(array.copy() for array in batch.sight))
    alone.snakes[:, 0] = alone.players[:, 0] = 0
    chosen = []
    for seen in (batch.sight, read_only(alone)):
        bot = agents.load(name, batch.scenario)
        bot.start(batch.games)
        chosen.append(bot.act(seen, rows))
    assert np.array_equal(*chosen)


@pytest.mark.parametrize("name", ["random", "rule", "online"])
def test_a_bot_refuses_games_that_it_was_not_started_for(name):
    batch = envs.batch("snake", 2, seed=1)
    for settings, games in [({}, None), ({}, 1), ({"width": 30}, 2), ({"players": 1}, 2)]:
        bot = agents.load(name, envs.scenario("snake", **settings))
        if games:
            bot.start(games)
        with pytest.raises(envs.InputError, match=r"start|made for"):
            bot.act(batch.sight, batch.rows)


@pytest.mark.parametrize(
    ("name", "opponent", "share"),
    [
        ("rule", "random", 0.95),
        ("ga", "rule", 0.65),
        ("ppo", "rule", 0.65),
        ("ppo-grid", "rule", 0.65),
        ("ppo", "online", 0.95),
        ("dqn", "online", 0.95),
    ],
)
def test_an_agent_takes_most_of_the_board_from_a_weaker_one(name, opponent, share):
    scenario = envs.scenario("snake", turns=300)
    assert play(scenario, agents.load(name, scenario), SEEDS, opponents=opponent).shares.mean() > share


@pytest.mark.parametrize("name", ["ga", "dqn", "ppo", "ppo-grid"])
def test_a_shipped_agent_is_small_and_names_its_command(name):
    file = loading.built_in(envs.scenario("snake"))[name]
    assert file.stat().st_size < 1_000_000
    assert store.load(file).command.startswith(f"python -m train.{name.split('-')[0]} --env snake")
