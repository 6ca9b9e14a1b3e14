"""The simulator and positions: they play the batch's games, and need nothing but what they are given."""

import pickle

import pytest

import envs
from envs.core.observer import Observer
from eval.conformance.random_play import assert_same, legal, play_randomly, tables

GAMES = 3


def under_way(spec, steps=5):
    batch = envs.batch(spec, GAMES, seed=11, threads=1, autoreset=False)
    play_randomly(batch, steps)
    return batch


def decisions(rows):
    return [
        rows.game.tolist(),
        rows.player.tolist(),
        rows.slot.tolist(),
        rows.id.tolist(),
        rows.mask.tolist(),
    ]


def pictures(scenario, state):
    return [scenario.game.describe(state, game) for game in range(len(state[0]))]


def simulator_of(batch):
    simulator = envs.simulator(batch.scenario.spec, batch.games)
    for game in range(batch.games):
        simulator.load(batch.position(game), into=game)
    return simulator


def test_a_simulator_plays_the_batchs_games(spec):
    batch = under_way(spec)
    simulator = simulator_of(batch)
    while batch.live.any():
        assert decisions(simulator.rows) == decisions(batch.rows)
        simulator.step(actions := legal(batch.rows))
        finished = batch.step(actions)[2]
        assert_same(simulator.live, batch.live)
        assert simulator.scores[finished.game].tolist() == finished.scores.tolist()
        assert simulator.ranks[finished.game].tolist() == finished.ranks.tolist()
    assert pictures(batch.scenario, simulator.state) == pictures(batch.scenario, batch.state)


def test_copies_are_made_all_at_once_and_play_on_like_their_originals(spec):
    batch = under_way(spec)
    simulator, parents = simulator_of(batch), [1, 0, 0]
    simulator.copy(parents)
    batch.reset(position=[batch.position(game) if batch.live[game] else None for game in parents])
    while batch.live.any():
        assert pictures(batch.scenario, simulator.state) == pictures(batch.scenario, batch.state)
        simulator.step(actions := legal(batch.rows))
        batch.step(actions)


def test_rollouts_end_their_games_and_depend_only_on_their_own_seeds(spec):
    batch = under_way(spec, 1)
    player, many, one = batch.rows.player[0], envs.simulator(spec, GAMES), envs.simulator(spec, 1)
    many.determinize(batch.sight, 0, player, [5, 6, 7])
    one.determinize(batch.sight, 0, player, [7])
    one.rollout(2)
    one = pickle.loads(pickle.dumps(one))
    for simulator in many, one:
        simulator.rollout()
        assert not simulator.live.any() and not len(simulator.rows)
    assert pictures(batch.scenario, many.state)[2:] == pictures(batch.scenario, one.state)


def test_a_player_sees_in_a_determinized_game_what_it_sees_in_the_real_one(spec):
    batch, simulator = under_way(spec), envs.simulator(spec, GAMES)
    for player in range(batch.scenario.seats):
        simulator.determinize(batch.sight, range(GAMES), player)
        real, drawn = (
            Observer(batch.scenario, GAMES).rows(s, [player]) for s in (batch.state, simulator.state)
        )
        assert decisions(real) == decisions(drawn)
        assert_same(real.observation, drawn.observation)


def test_a_batch_starts_from_a_position_with_observations_that_match_it(spec):
    batch, later = under_way(spec), envs.batch(spec, GAMES, seed=50, threads=1, autoreset=False)
    later.reset(position=[batch.position(game) for game in range(GAMES)])
    assert_same(later.rows.observation, Observer(batch.scenario, GAMES).rows(batch.state).observation)
    assert later.rows.first.all() and not later.rows.reward.any()
    while batch.live.any():
        assert decisions(later.rows) == decisions(batch.rows)
        later.step(actions := legal(batch.rows))
        batch.step(actions)
        assert_same(later.rows.reward[~batch.rows.first], batch.rows.reward[~batch.rows.first])
    assert pictures(batch.scenario, later.state) == pictures(batch.scenario, batch.state)


def test_a_positions_contents_come_back_as_they_were_given_and_change_no_later_game(spec):
    if envs.scenario(spec).game.contents is None:
        pytest.skip("the game has no `contents`")
    contents, batch = under_way(spec).position(1).contents, envs.batch(spec, GAMES, seed=50, threads=1)
    opening = tables(batch)
    batch.reset(position=contents)
    assert_same(batch.position(2).contents, contents)
    play_randomly(batch, 40)
    batch.reset(50)
    assert_same(tables(batch), opening)
    assert_same(play_randomly(batch, 10), play_randomly(envs.batch(spec, GAMES, seed=50, threads=1), 10))
