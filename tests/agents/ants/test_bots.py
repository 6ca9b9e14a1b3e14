import numpy as np
import pytest

import agents
import envs
from envs.ants.bits import unpacked
from envs.ants.state import DEAD, FRIENDS, STAY, sight
from envs.core.grid import EAST, SOUTH, WEST
from envs.core.kernel.arrays import read_only
from envs.core.observer import Observer
from envs.core.seeds import validation_seeds
from eval.games import play
from tests.envs.ants.boards import staged

SCENARIO = envs.scenario("ants")


def moves(name, *picture):
    """Player 0's orders by cell."""
    referee, bot = staged(*picture), agents.load(name, SCENARIO)
    rows = Observer(SCENARIO, config=referee.config, observe=False).rows(referee.state, [0])
    bot.start(1)
    actions = bot.act(sight(read_only(referee.state)), rows)
    return dict(zip(referee.state.ants[0, 0, rows.slot][["y", "x"]].tolist(), actions.tolist(), strict=True))


def win_rate(name, opponent, seeds):
    return play(
        SCENARIO, agents.load(name, SCENARIO), validation_seeds(seeds), opponents=opponent, threads=1
    ).won.mean()


@pytest.mark.parametrize("name", ["greedy", "rule", "field"])
def test_two_ants_fetch_two_foods(name):
    orders = moves(name, "", "", "", "....*...a.a...*")
    assert (orders[3, 8], orders[3, 10]) == (WEST, EAST)


@pytest.mark.parametrize("name", ["greedy", "rule", "field"])
def test_food_beyond_the_own_hill_is_fetched_across_it(name):
    assert moves(name, "%%%%%%%%", "%a0..*.%", "%%%%%%%%")[1, 1] == EAST


def test_a_lone_ant_shuns_an_even_trade_that_greedy_walks_into():
    picture = ["%%%%%%%%%%", "%..a.*.b.%", "%%%%%%%%%%"]
    assert moves("greedy", *picture)[1, 3] == EAST
    assert moves("rule", *picture)[1, 3] in (WEST, STAY)


def test_two_ants_step_in_together_on_an_enemy_that_cannot_move():
    orders = moves("rule", "", "", ".....%", "..a.%b%", "..a..%")
    assert (orders[3, 2], orders[4, 2]) == (EAST, EAST)


def test_an_ant_gives_its_life_for_the_hill_only_with_that_rule():
    picture = ["%%%%%%%%%%%%", "%....0.a..b%", "%%%%%%%%%%%%"]
    assert moves("rule:menace=100", *picture)[1, 7] in (EAST, STAY)
    assert moves("rule:menace=100,guard_hill=false", *picture)[1, 7] == WEST


def test_an_idle_ant_leaves_its_hill():
    assert moves("rule", "%%%", "%A%", "%.%", "%%%")[1, 1] == SOUTH


@pytest.mark.parametrize("name", ["greedy", "rule", "field", "rule:no_pushing=false"])
def test_ants_collide_only_when_told_to_push_and_never_take_a_masked_move(name):
    batch = envs.batch("ants:food_turn=4,turns=120", 3, seed=1, autoreset=False)
    bot, collisions = agents.load(name, batch.scenario), 0
    bot.start(3)
    while len(rows := batch.rows):
        actions = bot.act(batch.sight, rows)
        assert rows.mask[np.arange(len(rows)), actions].all()
        batch.step(actions)
        games, owners, slots = np.nonzero(batch.state.ants["status"] == DEAD)
        dead = batch.state.ants[games, owners, slots]
        collisions += len(dead) - len(set(zip(games, owners, dead["y"], dead["x"], strict=True)))
    assert (collisions > 0) == ("no_pushing" in name)


def clumping(name):
    """The share of ants with two or more friends on the eight cells around, from turn 60 on."""
    batch = envs.batch("ants:players=4,maps=maze,rows=48,cols=48,turns=150", 4, seed=500_000, autoreset=False)
    bot, crowds = agents.load(name, batch.scenario), []
    bot.start(4)
    while len(batch.rows):
        ants = unpacked(batch.sight.layers[batch.live, :, FRIENDS], 48)
        crowds.append(sum(np.roll(ants, (y, x), (2, 3)) for y in (-1, 0, 1) for x in (-1, 0, 1))[ants])
        batch.step(bot.act(batch.sight, batch.rows))
    return np.mean(np.concatenate(crowds[60:]) > 2)


@pytest.mark.parametrize("name", ["rule", "field"])
def test_ants_do_not_clump_in_mazes(name):
    shares = clumping(name), clumping(f"{name}:raid_share=1,spacing=0")
    assert shares[0] < min(0.3, shares[1] / 2)


def test_explaining_changes_no_later_move():
    def history(explains):
        batch, bot, moves = envs.batch("ants", 2, seed=1), agents.load("rule", SCENARIO), []
        bot.start(2)
        for _ in range(50):
            moves.append(bot.act(batch.sight, batch.rows).tolist())
            assert not explains or len(bot.explain(batch.sight, batch.rows, moves[-1])) == len(batch.rows)
            batch.step(moves[-1])
        return moves

    assert history(True) == history(False)


@pytest.mark.parametrize(
    ("name", "opponent", "least"),
    [
        ("greedy", "random", 0.95),
        ("rule", "greedy", 0.8),
        ("field", "greedy", 0.7),
        ("ppo", "greedy", 0.65),
        ("ga", "rule", 0.5),
        ("ppo-scratch", "rule", 0.4),
        ("ppo-grid", "rule", 0.3),
    ],
)
def test_the_baselines_keep_their_order(name, opponent, least):
    assert win_rate(name, opponent, 20) >= least
