import pytest

import agents
import envs
from agents import loading, store
from envs.agario.orders import ACTIONS
from envs.agario.position import Position
from envs.core.seeds import validation_seeds
from eval.games import play
from tests.envs.agario.worlds import CONFIG, fragment, shown

SCENARIO = envs.scenario("agario")
ME, HUNTER, PREY = fragment(0, 500, 500, 200), fragment(1, 420, 500, 300), fragment(2, 500, 420, 50)
FOOD = [(1, 500, 590), (2, 450, 550)]


@pytest.mark.parametrize(
    ("position", "action", "reason"),
    [
        (Position([ME, HUNTER, PREY], food=FOOD), "east", "flee"),
        (Position([ME, PREY], food=FOOD), "north", "chase"),
        (Position([ME], food=FOOD), "SW", "head for the nearest food"),
        (Position([fragment(0, 60, 60, 400)], food=[(1, 5, 5), (2, 160, 60)]), "east", "head for"),
    ],
)
def test_rule_flees_before_it_chases_and_chases_before_it_feeds(position, action, reason):
    bot, (sight, rows) = agents.load("rule", SCENARIO), shown(position.state(CONFIG))
    bot.start(1)
    actions = bot.act(sight, rows)
    assert ACTIONS[actions[0]] == action
    assert bot.explain(sight, rows, actions)[0].text.startswith(reason)


@pytest.mark.parametrize("name", ["ga", "ppo", "ppo-grid"])
def test_a_shipped_agent_is_small_names_its_command_and_outscores_rule(name):
    file = loading.built_in(SCENARIO)[name]
    assert file.stat().st_size < 1_000_000 and store.load(file).command.startswith("python -m train.")
    outcomes = play(SCENARIO, agents.load(name, SCENARIO), validation_seeds(16))
    assert outcomes.scores.mean() > 1.15 * outcomes.opponent_scores.mean()


def test_idle_stays_where_it_starts():
    batch, bot = envs.batch("agario", seed=500_000), agents.load("idle", SCENARIO)
    bot.start(1)
    start = SCENARIO.units(batch.sight, batch.rows)[["x", "y"]].tolist()
    for _ in range(20):
        batch.step(bot.act(batch.sight, batch.rows))
    assert SCENARIO.units(batch.sight, batch.rows)[["x", "y"]].tolist() == start


@pytest.mark.parametrize("name", ["rule", "planner"])
def test_a_bot_refuses_games_that_it_has_no_memory_for(name):
    bot = agents.load(name, SCENARIO)
    bot.start(1)
    for batch in (envs.batch("agario", games=2, seed=1), envs.batch("agario", seed=1, players=2)):
        with pytest.raises(envs.InputError):
            bot.act(batch.sight, batch.rows)
