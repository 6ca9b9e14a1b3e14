import numpy as np
import pytest

import agents
import envs
from agents.networks.sampling import draw
from envs.core.match import Match
from eval.conformance.random_play import legal
from tests.envs import toy
from train.learners.buffers import TERMINATED, WAITING
from train.learners.collector import Collector

pytestmark = pytest.mark.usefixtures("toys")


def started(spec, games, capacity):
    scenario = envs.scenario(spec)
    collector = Collector(Match(scenario, games, threads=1), capacity, standard_pose=False)
    collector.start(0, agents.load("rule", scenario))
    return collector


@pytest.mark.parametrize("capacity", [2, 500, 100_000], ids=["grows", "wraps", "roomy"])
@pytest.mark.parametrize("spec", ["toy", "toy:in_turn=true", "toy:max_episode_steps=17"])
def test_a_row_leads_only_to_the_same_units_next_row(spec, capacity):
    collector = started(spec, 4, capacity)
    match, experience = collector.match, collector.experience
    expected, codes, waiting, tenants = [], [], {}, {}

    def note(rows, seeds):
        """Follow units by their ids, which are never reused."""
        for at in range(len(rows)):
            unit = seeds[rows.game[at]], rows.id[at]
            tenants.setdefault((unit[0], rows.slot[at]), set()).add(unit)
            if unit in waiting:
                link = expected[waiting.pop(unit)]
                link[:2] = TERMINATED if rows.terminated[at] else len(expected), rows.reward[at]
            if not rows.terminated[at]:
                waiting[unit] = len(expected)
                expected.append([WAITING, 0, 0])
                codes.append(rows.observation[at].copy())

    note(match.rows, match.seeds)
    for _ in range(250):
        actions, seeds = legal(match.rows), match.seeds
        for link, action in zip(expected[len(expected) - len(actions) :], actions, strict=True):
            link[2] = action
        collector.step(actions)
        note(match.closed, seeds)
        note(match.rows, match.seeds)
        places = experience.places(experience.oldest, experience.count)
        assert experience.links[places].tolist() == list(map(tuple, expected[experience.oldest :]))
    assert (experience.codes[places] == codes[experience.oldest :]).all()
    assert max(map(len, tenants.values())) > 1
    assert (experience.oldest > 0, experience.capacity > capacity) == (capacity < 100_000, capacity == 2)


@pytest.mark.parametrize(
    ("limits", "bootstraps"),
    [("max_episode_steps=5", True), ("turns=5", False), ("turns=5,max_episode_steps=5", False)],
)
def test_only_a_limit_from_outside_bootstraps(limits, bootstraps):
    collector, gamma = started(f"toy:players=1,{limits}", 1, 1000), 0.5
    food, experience = collector.match.state.food[0, 0], collector.experience
    for _ in range(5):
        collector.step(np.array([toy.EAT]))
    for_ever, steps_left = food / (1 - gamma), 5 - np.arange(5)
    returns = for_ever * (1 - (not bootstraps) * gamma**steps_left)

    sample = experience.sample(np.random.default_rng(0), 200, 10, gamma)
    assert set(sample.rows) == set(range(5))
    assert np.allclose(sample.total + sample.discount * for_ever, returns[sample.rows])
    if bootstraps:
        assert (experience.codes[sample.ahead, toy.TURN] == 5).all()  # not the next game's first row

    values = np.full(experience.count, for_ever, np.float32)
    advantages, known = experience.advantages(0, values, gamma, 1.0)
    assert np.allclose((advantages + values)[known], returns)


def test_games_start_at_different_turns():
    assert len(set(started("toy", 8, 1000).match.state.games["turn"])) == 8


def test_each_row_draws_its_own_action_by_its_chances():
    actions = draw(
        np.tile(np.float32([0, 0.25, 0, 0.75, 0]), (10_000, 1)), np.random.default_rng(0).random(10_000)
    )
    assert set(actions) == {1, 3}
    assert np.mean(actions == 3) == pytest.approx(0.75, abs=0.02)


def test_the_player_that_staggers_the_games_sees_each_position_once():
    scenario = envs.scenario("halite-solo:turns=21")
    player, seen = agents.load("rule", scenario), []
    act = player.act
    player.act = lambda sight, rows: seen.extend(rows.game.tolist()) or act(sight, rows)
    match = Match(scenario, 4, threads=1)
    Collector(match, 100, standard_pose=False).start(0, player)
    assert match.state.games["turn"].tolist() == [1, 6, 11, 16]
    assert np.bincount(seen).tolist() == [20, 5, 10, 15]  # the first game is played once, to measure it


def test_the_scalars_leave_out_games_that_another_player_began():
    collector = started("halite-solo:turns=60", 16, 1000)
    for _ in range(60):
        collector.step(np.full(16, 4))  # a ship that stays delivers nothing
    assert list(collector.recent) == [(0, 1, 0, 60)]


def test_a_delayed_reward_is_not_counted_again_past_a_truncation():
    collector = started("toy:players=1,max_episode_steps=5,reward=delayed", 1, 1000)
    food = collector.match.state.food[0, 0]
    for _ in range(5):
        collector.step(np.array([toy.EAT]))
    sample = collector.experience.sample(np.random.default_rng(0), 200, 10, 1.0)
    assert set(sample.total) == {5 * food} and not sample.discount.any()
