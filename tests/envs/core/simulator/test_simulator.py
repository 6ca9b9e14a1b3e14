import numpy as np
import pytest

import agents
import envs
from envs.core.kernel import Compiled
from envs.core.simulator.kernels import game_copier
from eval.conformance.random_play import legal


def filled(spec, games):
    simulator = envs.simulator(spec, games)
    simulator.determinize(envs.batch(spec, 1, seed=3).sight, 0, 0)
    return simulator


def test_a_rollout_draws_the_legal_actions_equally_often():
    simulator = filled("vindinium", 4000)
    is_legal = simulator.rows.mask[0].copy()
    simulator.rollout(1)
    shares = np.bincount(simulator.state.heroes["last_direction"][:, 0], minlength=5) / 4000
    assert np.allclose(shares, is_legal / is_legal.sum(), atol=0.03) and not shares[~is_legal].any()


def test_copies_of_one_game_roll_out_differently_each_time():
    simulator, ends = filled("vindinium", 5), set()
    for _ in range(2):
        simulator.copy(0, range(1, 5))
        simulator.copy(1, [2, 3])
        simulator.rollout(200)
        ends |= {heroes.tobytes() for heroes in simulator.state.heroes}
    assert len(ends) == 10


def test_games_that_outgrow_their_slots_still_play_all_their_steps():
    small, large = filled("toy", 8), envs.simulator("toy", 8)
    large = type(large)(large.scenario, 8, slots=64)
    large.determinize(small.sight, range(8), 0)
    before = small.slots
    small.rollout(12)
    large.rollout(12)
    assert small.slots > before and large.slots == 64
    assert small.scores.tolist() == large.scores.tolist()
    assert small.state.games.tolist() == large.state.games.tolist()


def test_a_built_in_bot_acts_in_a_simulator():
    simulator = filled("vindinium", 2)
    bot = agents.load("rule", simulator.scenario)
    bot.start(2)
    while len(simulator.rows):
        simulator.step(bot.act(simulator.sight, simulator.rows))
    assert (simulator.state.games["turn"] == 1200).all() and (simulator.scores.sum(axis=1) > 500).all()


def test_a_kernel_copies_and_steps_games_and_python_goes_on_from_there():
    simulator = filled("vindinium", 2)
    engine = simulator.scenario.engine
    copy_game = game_copier(engine)

    @Compiled
    def play_and_copy(state):
        engine.order(state, 0, 0, 0, 4)
        engine.play(state, 0)
        copy_game(state, 1, state, 0)

    assert simulator.rows.player.tolist() == [0, 0]
    play_and_copy(simulator.state)
    assert simulator.rows.player.tolist() == [1, 1]


def test_continuous_actions_steer_as_in_a_batch():
    batch, simulator = envs.batch("agario", seed=3), envs.simulator("agario")
    simulator.load(batch.position())
    controls = np.random.default_rng(0).uniform(-1, 1, (4, batch.actions.controls))
    batch.step(controls)
    simulator.step(controls)
    assert simulator.state.fragments.tolist() == batch.state.fragments.tolist()


def test_empty_games_have_no_rows_and_are_not_played():
    simulator = envs.simulator("vindinium", 3)
    simulator.determinize(envs.batch("vindinium", seed=3).sight, 0, 0, into=1)
    simulator.step(legal(simulator.rows))
    simulator.rollout(5)
    assert simulator.state.games["turn"].tolist() == [0, 6, 0] and simulator.live.tolist() == [
        False,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda simulator, sight: simulator.copy(0), "game 0 is empty"),
        (lambda simulator, sight: simulator.position(1), "game 1 is empty"),
        (lambda simulator, sight: simulator.copy(2), "game=2 is not from 0 to 1"),
        (lambda simulator, sight: simulator.copy(0.5), "whole number"),
        (lambda simulator, sight: simulator.determinize(sight, 1, 0), "game=1 is not from 0 to 0"),
        (lambda simulator, sight: simulator.determinize(sight, 0, 4), "player=4"),
        (lambda simulator, sight: simulator.determinize(sight, 0, [0, 1, 2]), "one for each of 2"),
        (lambda simulator, sight: simulator.determinize(sight, 0, 0, into=-1), "into=-1"),
        (lambda simulator, sight: simulator.determinize(sight, 0, 0, seed=-1), "seed must be"),
        (lambda simulator, sight: simulator.determinize(None, 0, 0), "expected a sight of vindinium"),
        (
            lambda simulator, sight: simulator.determinize(sight._replace(tiles=sight.tiles[:, :9]), 0, 0),
            "tiles",
        ),
        (lambda simulator, sight: simulator.step([0]), r"shape \(0,\)"),
        (lambda simulator, sight: simulator.rollout(-1), "steps=-1"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(envs.InputError, match=cause):
        call(envs.simulator("vindinium", 2), envs.batch("vindinium", seed=3).sight)
