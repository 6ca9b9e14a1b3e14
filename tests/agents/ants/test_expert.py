import itertools
import re

import numpy as np
import pytest

import agents
import envs
from envs.ants.state import STAY, STEP_X, STEP_Y
from envs.core.grid import EAST, SOUTH, WEST
from tests.agents.ants.test_bots import moves, win_rate
from tests.agents.test_reasons import choices


def turns(batch, bot):
    """Yield the actions of each turn before it is played."""
    bot.start(batch.games)
    while len(batch.rows):
        yield (actions := bot.act(batch.sight, batch.rows))
        batch.step(actions)


def worst_outcome(ours, theirs):
    """The least lead in kills that any joint move of the enemies leaves, by trying them all."""
    steps = np.column_stack([STEP_Y, STEP_X])
    replies = np.array(theirs) + np.array(list(itertools.product(steps, repeat=len(theirs))))
    replies = replies[[len(set(map(tuple, reply))) == len(theirs) for reply in replies]]
    touch = ((np.array(ours)[None, :, None] - replies[:, None]) ** 2).sum(-1) <= 5
    our_focus, their_focus = touch.sum(2, keepdims=True), touch.sum(1, keepdims=True)
    killed, lost = (touch & (our_focus <= their_focus)).any(1), (touch & (their_focus <= our_focus)).any(2)
    return (killed.sum(1) - lost.sum(1)).min()


def test_two_ants_fetch_two_foods():
    orders = moves("expert", "", "", "", "....*...a.a...*")
    assert (orders[3, 8], orders[3, 10]) == (WEST, EAST)


def test_one_ant_takes_a_cluster_of_food_and_leaves_its_friend_to_scout():
    orders = moves("expert", "%" * 24, "%*.*.a....a.............", "%" * 24)
    assert (orders[1, 5], orders[1, 10]) == (WEST, EAST)


def test_an_ant_leaves_its_hill():
    assert moves("expert", "%%%", "%A%", "%.%", "%%%")[1, 1] == SOUTH


def test_the_worth_of_an_enemy_decides_whether_an_ant_risks_an_even_trade():
    picture = ["%%%%%%%%%%", "%..a...b.%", "%%%%%%%%%%"]
    assert moves("expert:trade=1.1", *picture)[1, 3] == EAST
    assert moves("expert:trade=0.6", *picture)[1, 3] in (WEST, STAY)


def test_two_ants_step_in_together_on_an_enemy_that_cannot_move():
    orders = moves("expert", "", "", ".....%", "..a.%b%", "..a..%")
    assert (orders[3, 2], orders[4, 2]) == (EAST, EAST)


def test_an_ant_steps_onto_an_enemy_hill():
    assert moves("expert", "", "", "", "....a1")[3, 4] == EAST


@pytest.mark.parametrize("seed", range(20))
def test_no_reply_of_the_enemies_wins_a_battle_in_the_open(seed):
    """Falling back is always safe here, so the search must find orders that lose no more than they kill."""
    dice, picture = np.random.default_rng(seed), np.full((12, 24), ".")
    ours = [(3 + at // 2, 6 + at % 2) for at in dice.choice(10, dice.integers(2, 6), replace=False)]
    theirs = [(3 + at // 2, 10 + at % 2) for at in dice.choice(10, dice.integers(2, 6), replace=False)]
    picture[tuple(zip(*ours, strict=True))], picture[tuple(zip(*theirs, strict=True))] = "a", "b"
    orders = moves("expert:trade=1,boldness=0,menace=0,advance=0.01,inertia=0", *map("".join, picture))
    assert worst_outcome([(y + STEP_Y[orders[y, x]], x + STEP_X[orders[y, x]]) for y, x in ours], theirs) >= 0


@pytest.mark.parametrize(
    "settings", ["food_turn=3,turns=100", "players=10,turns=40", "rows=10,cols=10,attackradius2=1,turns=50"]
)
def test_ants_never_collide_or_take_a_masked_move(settings):
    batch = envs.batch(f"ants:{settings}", 2, seed=1, autoreset=False)
    for actions in turns(batch, agents.load("expert", batch.scenario)):
        rows, (height, width) = batch.rows, batch.scenario.config.shape
        assert rows.mask[np.arange(len(rows)), actions].all()
        ants = batch.state.ants[rows.game, rows.player, rows.slot]
        y, x = (ants["y"] + STEP_Y[actions]) % height, (ants["x"] + STEP_X[actions]) % width
        assert len(set(zip(rows.game, rows.player, y, x, strict=True))) == len(rows)


def test_each_reason_fits_the_order_that_the_ant_gets():
    claims = {
        "^Stay": lambda c: c.stays,
        "^Move": lambda c: c.moves,
        "^Stay here to fetch": lambda c: c.distance(c.here, c.why.paths[0][-1]) == 1,
        "^(Close in|Fall back)": lambda c: c.moves,
        "battle": lambda c: c.nearest(is_own=False) <= 5,
        "^Give way": lambda c: c.nearest(is_own=True) <= 2,
        "^Wander": lambda c: c.why.values[c.action] < 0.2,
    }
    made = set()
    for choice in choices("ants:turns=60,food_turn=5", "expert expert"):
        why = choice.why
        patterns = {pattern for pattern in claims if re.search(pattern, why.text)}
        assert patterns and all(claims[pattern](choice) for pattern in patterns), why.text
        assert np.array_equal(np.isfinite(why.values), choice.mask)
        assert set(np.flatnonzero(why.values > why.values[choice.action])) == why.notes.keys()
        made |= patterns
    assert made >= claims.keys() - {"^Wander"}


@pytest.mark.parametrize(
    ("name", "opponent", "least"),
    [("expert", "rule", 0.8), ("expert", "ppo", 0.7), ("ppo-expert", "ppo", 0.55)],
)
def test_the_expert_and_its_clone_beat_the_baselines(name, opponent, least):
    assert win_rate(name, opponent, 10) >= least
