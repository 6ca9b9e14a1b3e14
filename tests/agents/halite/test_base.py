import pytest

import agents
import envs


@pytest.mark.parametrize("name", ["rule", "ga", "svm", "planner"])
@pytest.mark.parametrize(
    ("spec", "games", "cause"),
    [
        ("halite-solo", 3, r"started for 2 games and is shown 3: call start\(3\)"),
        ("halite-solo:width=64", 2, "made for halite-solo and is shown 64x32"),
        ("halite", 2, "shown 32x32 with 2 players"),
    ],
)
def test_a_bot_refuses_games_that_it_has_no_room_for(name, spec, games, cause):
    bot, batch = agents.load(name, envs.scenario("halite-solo")), envs.batch(spec, games, 1)
    bot.start(2)
    with pytest.raises(envs.InputError, match=cause):
        bot.act(batch.sight, batch.rows)


def test_the_svm_asks_to_be_started():
    batch = envs.batch("halite-solo", seed=1)
    with pytest.raises(envs.InputError, match=r"call start\(1\)"):
        agents.load("svm", batch.scenario).act(batch.sight, batch.rows)


def test_the_planner_refuses_a_longer_game():
    bot, batch = agents.load("planner", envs.scenario("halite-solo:turns=20")), envs.batch(seed=1)
    bot.start(1)
    with pytest.raises(envs.InputError, match="turns=20 and is shown 300 turns"):
        bot.act(batch.sight, batch.rows)


def test_a_fleet_made_for_another_size_is_refused_as_an_opponent():
    fleet = agents.load("rule", envs.scenario("halite"))
    with pytest.raises(envs.InputError, match="made for halite and is shown 64x64"):
        envs.batch("halite", size=64, opponents=fleet)
