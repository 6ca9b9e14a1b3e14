import dataclasses

import numpy as np
import pytest

import agents
import envs
from eval.games import play
from tests.agents.vindinium.test_bots import decision
from tests.envs.vindinium.staging import rows_of, staged

SCENARIO = envs.scenario("vindinium")
SEEDS = 500_000 + np.arange(8)


@pytest.mark.parametrize(
    ("rows", "life", "action", "reason"),
    [
        (["$-  @1    []", "", "            @2"], (100, 100), "west", "take the mine at (0, 0)"),
        (
            ["$1$-@1  []##", "$1$1########", "            @2"],
            (15, 100),
            "east",
            "drink at the tavern at (4, 0)",
        ),
        (["$-@1  @2##", "##########", "$2$2$2$2$2$2"], (100, 20), "east", "hunt hero 2"),
    ],
)
def test_it_makes_the_plain_move_and_names_its_plan(rows, life, action, reason):
    chosen, text = decision("expert", *rows, life=life)
    assert chosen == action and text.startswith(reason), text


def test_it_wins_most_games_against_three_rule_bots():
    assert play(SCENARIO, agents.load("expert:rollouts=24", SCENARIO), SEEDS, threads=1).won.mean() > 0.6


def test_its_games_do_not_depend_on_the_batch_or_on_earlier_boards():
    scenario = SCENARIO.replace(turns=60)
    bot = agents.load("expert", scenario)
    together, alone = (play(scenario, bot, SEEDS[:3], batch_size=size).scores for size in (3, 1))
    assert together.tolist() == alone.tolist() and together.any()

    batch, fresh = envs.batch(scenario.spec, seed=1), agents.load("expert", scenario)
    bot.start(1)
    for _ in range(70):  # into a second game, on another board
        fresh.start(1)
        actions = bot.act(batch.sight, batch.rows)
        assert actions == fresh.act(batch.sight, batch.rows)
        batch.step(actions)


@pytest.mark.parametrize("spec", ["vindinium:rounds=true", "vindinium:size=60,mine_percent=20"])
def test_it_explains_the_legal_action_that_it_took(spec):
    batch = envs.batch(spec, seed=500_000)
    bot = agents.load("expert", batch.scenario)
    bot.start(1)
    for _ in range(12):
        actions = bot.act(batch.sight, batch.rows)
        explanations = bot.explain(batch.sight, batch.rows, actions)
        for action, mask, explanation in zip(actions, batch.rows.mask, explanations, strict=True):
            assert mask[action] and explanation.values[action] == np.nanmax(explanation.values) == 0
            assert np.isfinite(explanation.values).tolist() == mask.tolist()
            assert explanation.text.startswith(explanation.notes[action])
        batch.step(actions)


def test_each_game_of_a_batch_can_have_its_own_settings():
    scenario = SCENARIO.replace(turns=120)
    bot = agents.load("expert", scenario)
    bot.variants = [bot.settings, dataclasses.replace(bot.settings, rounds=1, mine_rounds=0, life_worth=0)]
    strong, blind = play(scenario, bot, [500_000] * 2).scores.sum(axis=1)
    assert strong > blind and len(bot.search_ranges()) > 20


def test_it_refuses_a_board_for_which_it_has_no_room():
    referee, bot = staged("@1@2@3@4" + "  " * 30), agents.load("expert", SCENARIO)
    bot.start(1)
    with pytest.raises(envs.InputError, match="made for other boards"):
        bot.act(referee.state, rows_of(referee, observe=False))
