"""A turn limit truncates where observations do not show it, and pays as any other end of a game does."""

import gymnasium as gym
import numpy as np
import pytest

import agents
import envs
from envs.core.match import Match
from envs.snake import engine as snake
from eval.conformance.random_play import lives
from tests.envs import toy
from train.learners.buffer import TERMINATED
from train.learners.collector import Collector

HIDDEN = ["snake:turns=9", "halite-solo:turns=9,view=planes", "ants:turns=9,view=planes"]


def last_step(env, seed=1):
    env.reset(seed=seed)
    while not any((step := env.step(4))[2:4]):
        pass
    return step


def test_these_views_hide_the_time():
    hidden = {
        (name, view)
        for name in envs.registry.names()
        for view in envs.scenario(name).game.views
        if envs.scenario(name, view=view).hides_time and envs.scenario(name).source.startswith("envs.")
    }
    assert hidden >= {("snake", view) for view in envs.scenario("snake").game.views}
    assert {pair for pair in hidden if pair[0] != "snake"} - {("halite-solo", "cross")} == {
        ("halite-solo", "planes"),
        ("ants", "planes"),
    }


@pytest.mark.parametrize("spec", HIDDEN)
def test_gymnasium_truncates_at_a_hidden_limit_and_gives_the_result(spec):
    name, _, _ = spec.partition(":")
    *_, terminated, truncated, info = last_step(gym.make(envs.registry.gym_id(name), scenario=spec))
    assert (terminated, truncated) == (False, True)
    assert {"score", "rank"} <= info.keys()


def test_a_limit_that_the_view_shows_terminates():
    assert last_step(gym.make("contestgym/HaliteSolo-v0", turns=9))[2:4] == (True, False)


def test_pettingzoo_truncates_the_snakes_that_live_to_the_limit():
    env = envs.parallel_env("snake", turns=5)
    env.reset(seed=1)
    while env.agents:
        _, _, terminations, truncations, _ = env.step(dict.fromkeys(env.agents, 0))
    assert not any(terminations.values()) and list(truncations.values()) == [True, True]


@pytest.mark.parametrize("reward", ["immediate", "interval", "delayed"])
def test_a_hidden_limit_pays_what_a_shown_one_does(reward, monkeypatch):
    def ends():
        settings = {"turns": 31, "reward": reward, "win_reward": 10, "shaping": 1, "bonuses": 1}
        return [
            life[-1][0]
            for life in lives(envs.batch("snake", 8, seed=1, autoreset=False, **settings)).values()
        ]

    hidden = ends()
    monkeypatch.setattr(snake, "HIDES_TIME", False)
    shown = ends()
    assert [row.reward for row in hidden] == [row.reward for row in shown]
    assert max(row.reward for row in hidden if row.truncated) > 5
    assert any(row.terminated for row in hidden) and all(row.terminated for row in shown)


def test_a_player_that_died_before_the_limit_terminates():
    env = gym.make(
        "contestgym/Snake-v0", mortal=True, balance=0, start_length=2, turns=15, opponents="random"
    )
    assert last_step(env)[2:4] == (True, False)  # it splits, and both halves starve by tick 10
    assert env.unwrapped.batch.finished.turns.tolist() == [15]


def test_a_truncated_player_is_shown_a_snake_that_lives():
    env = gym.make("contestgym/Snake-v0", players=1, balance=0, start_length=2, turns=2)
    assert last_step(env)[2:4] == (False, True)  # the half that decides last starves in the last tick
    batch = env.unwrapped.batch
    assert snake.unit_id(batch.state, 0, 0, batch.closed.slot[0]) == batch.closed.id[0]


def test_learners_look_past_snakes_limit():
    collector = Collector(match := Match(envs.scenario("snake:turns=5,players=1"), 1), 1000, False)
    collector.start(0, agents.load("random", match.scenario))
    for _ in range(5):
        collector.step(np.zeros(len(collector.waiting.masks), np.int64))
    assert match.closed.truncated.tolist() == [True]
    buffer = collector.buffer
    assert buffer.links["next"][:5].tolist() == [1, 2, 3, 4, 5] and TERMINATED not in buffer.links["next"]
    assert np.array_equal(buffer.observations[5], match.closed.observation[0])
    assert (buffer.sample(np.random.default_rng(0), 50, 3, 0.9).discounts > 0).all()


def test_a_view_that_hides_the_time_needs_an_engine_that_tells_when_it_is_up(monkeypatch):
    monkeypatch.setattr(toy, "HIDES_TIME", True, raising=False)
    with pytest.raises(envs.InputError, match="is_time_up"):
        envs.scenario("toy")
