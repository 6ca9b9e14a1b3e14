import numpy as np
import pytest

import agents
import envs
from agents import loading, store
from eval.games import play
from tests.envs.vindinium.staging import rows_of, staged

SCENARIO = envs.scenario("vindinium")
SEEDS = 500_000 + np.arange(32)
FAR = ["", "", "", "@3          @4"]
SPAWNS = [(0, 6, 3), (1, 6, 4), (2, 3, 6), (3, 4, 6)]


def decision(name, *rows, life=(100, 100), gold=(10, 10, 5, 20), spawns=()):
    """Hero 1's action and explanation, with heroes 3 and 4 and all spawn cells out of the way."""
    rows = [*rows, *[""] * (3 - len(rows)), *FAR]
    referee = staged(*rows, life=[*life, 100, 100], gold=gold, spawns=[*SPAWNS, *spawns])
    bot, row = agents.load(name, SCENARIO), rows_of(referee)
    bot.start(1)
    actions = bot.act(referee.state, row)
    return SCENARIO.game.actions[actions[0]], bot.explain(referee.state, row, actions)[0].text


@pytest.mark.parametrize(
    ("rows", "settings", "action", "reason"),
    [
        (["@1$-      @2"], {"life": (100, 20), "spawns": [(1, 0, 0)]}, "south", "rule 1"),
        (["$-@1  @2$2"], {"life": (100, 20), "spawns": [(1, 3, 0)]}, "west", "rule 2"),
        (["[]@1@2$2"], {"life": (60, 20)}, "west", "rule 3"),
        (["[]    @1  @2", "      $1"], {"life": (30, 100)}, "west", "rule 4"),
        (["$-@1@2", "$1$3"], {"life": (15, 100)}, "west", "rule 5: the fight is lost, so die on a neutral"),
        (
            ["$4@1@2", "$1$3"],
            {"life": (15, 100)},
            "south",
            "rule 5: the fight is lost, so die on the poorest",
        ),
        (["$-@1  @2", "$1$3"], {"life": (35, 100)}, "east", "rule 5: the fight is lost, so do all the harm"),
        (["$-@1  @2$2"], {"life": (100, 40)}, "east", "rule 6"),
        (["$2@1      @2"], {"life": (100, 60)}, "east", "rule 7: hunt"),
        (["$2@1      @2", "  []"], {"life": (75, 100)}, "south", "rule 7: drink"),
        (["$-  @1    []", "", "            @2"], {}, "west", "rule 8: take"),
        (["$-  @1    []", "", "            @2"], {"life": (21, 100)}, "east", "rule 8: drink"),
        (["$1  @1    []", "", "            @2"], {}, "east", "rule 8: no mine"),
    ],
)
def test_each_rule_fires_and_is_named(rows, settings, action, reason):
    chosen, text = decision("rule", *rows, **settings)
    assert chosen == action and text.startswith(reason), text


def test_rule_walks_around_the_spawn_cell_of_a_weak_enemy():
    rows, spawns = ["@1  $-", "", "            @2"], [(1, 1, 0)]
    assert decision("rule", *rows, life=(100, 100), spawns=spawns)[0] == "east"
    assert decision("rule", *rows, life=(100, 20), spawns=spawns)[0] == "south"


@pytest.mark.parametrize(
    ("rows", "life", "expected"),
    [
        (["$-  @1    []", "", "            @2"], 100, ("west", "take mines")),
        (["  $-@1    []", "", "            @2"], 15, ("east", "drink")),
        (["$1  @1  @2", "######"], 30, ("west", "keep clear of danger")),
    ],
)
def test_field_follows_its_three_instincts(rows, life, expected):
    assert decision("field", *rows, life=(life, 100)) == expected


@pytest.mark.parametrize("name", ["rule", "field"])
def test_a_bot_takes_only_legal_actions_and_refuses_more_games_than_it_has_room_for(name):
    batch, bot = envs.batch("vindinium", 16, seed=500_000), agents.load(name, SCENARIO)
    bot.start(15)
    with pytest.raises(envs.InputError, match="start"):
        bot.act(batch.sight, batch.rows)
    bot.start(16)
    for _ in range(1200):
        actions = bot.act(batch.sight, batch.rows)
        assert batch.rows.mask[np.arange(16), actions].all()
        batch.step(actions)


@pytest.mark.parametrize(
    ("name", "opponents", "least"),
    [("rule", "random", 0.9), ("rule", "field", 0.3), ("ppo", "rule", 0.4), ("ppo-grid", "rule", 0.35)],
)
def test_a_baseline_wins_more_than_its_share(name, opponents, least):
    outcomes = play(SCENARIO, agents.load(name, SCENARIO), SEEDS, opponents=opponents, threads=1)
    assert outcomes.won.mean() >= least


def test_the_tuned_bot_earns_more_than_rule():
    seeds = 500_000 + np.arange(200)
    tuned, plain = (play(SCENARIO, agents.load(name, SCENARIO), seeds, threads=1) for name in ("ga", "rule"))
    assert tuned.scores.mean() > 1.02 * plain.scores.mean()


@pytest.mark.parametrize(("name", "trainer"), [("ga", "ga"), ("ppo", "ppo"), ("ppo-grid", "ppo")])
def test_a_shipped_agent_is_small_and_names_its_command(name, trainer):
    file = loading.built_in(SCENARIO)[name]
    assert file.stat().st_size < 500_000
    assert store.load(file).command.startswith(f"python -m train.{trainer} --env vindinium")
