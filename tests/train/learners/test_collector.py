from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

import agents
import envs
from agents.networks.sampling import sample_actions
from envs.core.match import Match
from eval.conformance.random_play import legal
from tests.envs import toy
from train.learners.buffer import TERMINATED, WAITING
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
    match, buffer = collector.match, collector.buffer
    expected, observations, waiting, tenants = [], [], {}, {}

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
                observations.append(rows.observation[at].copy())

    note(match.rows, match.seeds)
    for _ in range(250):
        actions, seeds = legal(match.rows), match.seeds
        for link, action in zip(expected[len(expected) - len(actions) :], actions, strict=True):
            link[2] = action
        collector.step(actions)
        note(match.closed, seeds)
        note(match.rows, match.seeds)
        indices = buffer.indices_from(buffer.oldest)
        assert buffer.links[indices].tolist() == list(map(tuple, expected[buffer.oldest :]))
    assert (buffer.observations[indices] == observations[buffer.oldest :]).all()
    assert max(map(len, tenants.values())) > 1
    assert (buffer.oldest > 0, buffer.capacity > capacity) == (capacity < 100_000, capacity == 2)


@pytest.mark.parametrize(
    ("limits", "bootstraps"),
    [("max_episode_steps=5", True), ("turns=5", False), ("turns=5,max_episode_steps=5", False)],
)
def test_only_a_limit_from_outside_bootstraps(limits, bootstraps):
    collector, gamma = started(f"toy:players=1,{limits}", 1, 1000), 0.5
    food, buffer = collector.match.state.food[0, 0], collector.buffer
    for _ in range(5):
        collector.step(np.array([toy.EAT]))
    for_ever, steps_left = food / (1 - gamma), 5 - np.arange(5)
    returns = for_ever * (1 - (not bootstraps) * gamma**steps_left)

    sample = buffer.sample(np.random.default_rng(0), 200, 10, gamma)
    assert set(sample.indices) == set(range(5))
    assert np.allclose(sample.rewards + sample.discounts * for_ever, returns[sample.indices])
    if bootstraps:
        assert (
            buffer.observations[sample.next_indices, toy.TURN] == 5
        ).all()  # not the next game's first row

    values = np.full(buffer.count, for_ever, np.float32)
    advantages = buffer.advantages(0, values, gamma, 1.0)
    known = buffer.links["next"][: buffer.count] != WAITING
    assert np.allclose((advantages + values)[known], returns)


def test_games_start_at_different_turns():
    assert len(set(started("toy", 8, 1000).match.state.games["turn"])) == 8


def test_each_row_draws_its_own_action_by_its_probabilities():
    actions = sample_actions(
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


def test_the_metrics_leave_out_games_that_another_player_began():
    collector = started("halite-solo:turns=60", 16, 1000)
    for _ in range(60):
        collector.step(np.full(16, 4))  # a ship that stays delivers nothing
    assert list(collector.recent) == [(0, 1, 0, 60)]


def test_a_delayed_reward_is_not_counted_again_past_a_truncation():
    collector = started("toy:players=1,max_episode_steps=5,reward=delayed", 1, 1000)
    food = collector.match.state.food[0, 0]
    for _ in range(5):
        collector.step(np.array([toy.EAT]))
    sample = collector.buffer.sample(np.random.default_rng(0), 200, 10, 1.0)
    assert set(sample.rewards) == {5 * food} and not sample.discounts.any()


def reference_gae(trajectory, gamma, gae_lambda):
    """The defining sum over one unit's (value, reward) steps. The last entry only has a value."""
    deltas = [reward + gamma * later - value for (value, reward), (later, _) in pairwise(trajectory)]
    return [
        sum((gamma * gae_lambda) ** ahead * delta for ahead, delta in enumerate(deltas[step:]))
        for step in range(len(deltas))
    ]


@pytest.mark.parametrize("gae_lambda", [0, 0.5, 0.95])
@pytest.mark.parametrize("capacity", [700, 100_000], ids=["wraps", "roomy"])
def test_gae_follows_each_unit_through_births_deaths_and_truncations(gae_lambda, capacity):
    collector, gamma = started("toy:max_episode_steps=17", 4, capacity), 0.9
    match, buffer, rng = collector.match, collector.buffer, np.random.default_rng(0)
    for _ in range(200):
        collector.step(legal(match.rows))
    first, values, units, events = buffer.count - len(match.rows), [], {}, Counter()

    def follow(rows, seeds):
        """Build each unit's trajectory from the tables alone, without the buffer's links."""
        for row, unit in enumerate(zip(seeds[rows.game], rows.id, strict=True)):
            serials, trajectory = units.setdefault(unit, ([], []))
            if trajectory:
                trajectory[-1][1] = rows.reward[row]
            events.update(deaths=int(rows.terminated[row]), truncations=int(rows.truncated[row]))
            events.update(births=int(rows.first[row] and not rows.new_game[row]))
            trajectory.append([0.0 if rows.terminated[row] else rng.normal(), None])
            if not rows.terminated[row]:
                serials.append(len(values))
                values.append(trajectory[-1][0])

    follow(match.rows, match.seeds)
    for _ in range(30):
        seeds = match.seeds
        collector.step(legal(match.rows))
        follow(match.closed, seeds)
        follow(match.rows, match.seeds)
    assert min(events.values()) > 0 and first >= buffer.oldest
    assert (buffer.oldest > 0) == (capacity == 700)

    expected = np.zeros(len(values))
    for serials, trajectory in units.values():
        expected[serials[: len(trajectory) - 1]] = reference_gae(trajectory, gamma, gae_lambda)
    found = buffer.advantages(first, np.float32(values), gamma, gae_lambda)
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)


def test_a_checkpoint_that_holds_the_unused_rows_of_a_grown_ring_is_restored():
    collector = started("toy", 4, 2)
    for _ in range(10):
        collector.step(legal(collector.match.rows))
    buffer, copy = collector.buffer, started("toy", 4, 2).buffer
    buffer.oldest += 3
    copy.restore(buffer.state() | {"links": buffer.links[: buffer.count]})
    kept = buffer.indices_from(buffer.oldest)
    assert (copy.links[kept] == buffer.links[kept]).all()
