"""Whole boards, states, cells and the teams' rewards."""

import copy

import numpy as np
import pytest

import envs
from eval.conformance.random_play import assert_same, legal, play_randomly

SHAPED = {"shaping": 0.5, "gamma": 0.9, "reward": "interval", "interval": 5, "win_reward": 3.0}


@pytest.fixture
def drawn(spec):
    if envs.scenario(spec).game.boards is None:
        pytest.skip("the Game has no `boards`")
    return spec


def start(spec, games=4, **settings):
    batch = envs.batch(spec, games, seed=11, threads=1, **settings)
    batch.track_teams()
    return batch


def team_history(batch, steps):
    """Return the three columns of `teams` over some steps, each with shape (steps, games, seats)."""
    history = []
    for _ in range(steps):
        batch.step(legal(batch.rows))
        history.append([column.copy() for column in batch.teams])
    return [np.stack(column) for column in zip(*history, strict=True)]


def test_planes_have_the_shapes_of_their_layouts_and_cannot_be_written(drawn):
    batch = envs.batch(drawn, 3, seed=11)
    scenario = batch.scenario
    play_randomly(batch, 5)
    assert batch.boards().shape == (3, scenario.seats, *scenario.board_layout.shape)
    assert batch.states().shape == (3, *scenario.state_layout.shape)
    for planes, layout in (batch.boards(), scenario.board_layout), (batch.states(), scenario.state_layout):
        assert planes.dtype == layout.dtype and not planes.flags.writeable
        assert len(layout.parts) == layout.shape[0]
        assert not np.ptp(planes[..., layout.uniform, :, :], axis=(-2, -1)).any()


def test_planes_that_follow_a_game_are_those_that_are_drawn_anew(drawn):
    batch, anew = (envs.batch(drawn, 3, seed=11) for _ in range(2))
    for step in range(90):
        batch.step(legal(batch.rows), hold=np.arange(3) == step % 7)
        if step % 11:  # sometimes a step goes by unseen
            anew.restore(batch.snapshot())
            assert_same([batch.boards(), batch.states()], [anew.boards(), anew.states()])


def test_planes_keep_nothing_of_another_game_with_the_same_seed(drawn):
    batch, other = (envs.batch(drawn, 3, seed=11) for _ in range(2))
    for _ in range(6):
        other.step(other.rows.mask.argmax(axis=1))
    play_randomly(batch, 6), batch.states()
    batch.reset(11)
    for _ in range(6):
        batch.step(batch.rows.mask.argmax(axis=1))
    assert_same(batch.states(), other.states())


def test_a_match_shows_each_state_from_the_learners_seat(drawn):
    seats = envs.scenario(drawn).seats
    match = envs.batch(
        drawn, 6, seed=11, opponents="random" if seats > 1 else None, seat=np.arange(6) % seats
    )
    for _ in range(40):
        match.step(legal(match.rows))
        for game, seat in enumerate(match.seats):
            assert_same(match.states()[game], match.states(seat)[game])
    assert seats == 1 or not np.array_equal(match.states(0), match.states(1))
    for seat in (-1, seats, 0.5, "own"):
        with pytest.raises(envs.InputError, match="seat"):
            match.states(seat)


def test_each_row_has_a_cell_on_the_board(drawn):
    batch = envs.batch(drawn, 3, seed=11)
    for _ in range(40):
        cells = batch.cells()
        assert cells.shape == (len(batch.rows), 2)
        assert ((cells >= 0) & (cells < batch.boards().shape[-2:])).all()
        batch.step(legal(batch.rows))


def test_tracking_teams_changes_no_table(spec):
    assert_same(
        play_randomly(start(spec, **SHAPED), 60), play_randomly(envs.batch(spec, 4, 11, **SHAPED), 60)
    )


def test_a_teams_episode_ends_with_its_game_and_pays_the_change_of_its_score(spec):
    batch = start(spec, reward="interval", interval=5, reward_scale=0.5)
    engine, ended = batch.scenario.engine, 0

    def scores(game):
        return np.array([engine.score(batch.state, game, seat) for seat in range(batch.scenario.seats)])

    totals = np.array([scores(game) for game in range(4)], float)
    for step in range(120):
        finished = batch.step(legal(batch.rows), hold=np.arange(4) == step % 9)[2]
        reward, terminated, truncated = batch.teams
        totals += 2 * reward
        assert (terminated + 0 + truncated == np.isin(np.arange(4), finished.game)[:, None]).all()
        assert batch.scenario.hides_time or not truncated.any()
        for game, final in zip(finished.game, finished.scores, strict=True):
            assert totals[game].tolist() == final.tolist()
            totals[game], ended = scores(game), ended + 1
    assert ended >= 4


def test_a_step_limit_truncates_a_team_and_pays_what_is_pending(spec):
    at_once = team_history(start(spec, max_episode_steps=3), 3)[0]
    reward, terminated, truncated = team_history(start(spec, max_episode_steps=3, reward="delayed"), 3)
    assert not reward[:2].any() and np.array_equal(reward[2], at_once.sum(axis=0))
    assert truncated[2].any() and (truncated[2] != terminated[2]).all()


def test_a_restored_batch_and_a_copy_pay_the_teams_the_same(spec):
    batch, restored = start(spec, **SHAPED), envs.batch(spec, 4, seed=99, **SHAPED)
    play_randomly(batch, 7)
    restored.restore(batch.snapshot())
    copied = copy.deepcopy(batch)
    assert_same(restored.teams, batch.teams)
    expected = team_history(batch, 50)
    assert_same(team_history(restored, 50), expected)
    assert_same(team_history(copied, 50), expected)


def test_teams_that_are_tracked_from_the_middle_of_a_game_are_paid_the_same(spec):
    batch, untracked, restored = (
        start(spec, **SHAPED),
        envs.batch(spec, 4, 11, **SHAPED),
        start(spec, **SHAPED),
    )
    play_randomly(batch, 7), play_randomly(untracked, 7), play_randomly(restored, 3)
    with pytest.raises(envs.InputError, match="track_teams"):
        _ = untracked.teams
    restored.restore(untracked.snapshot())
    untracked.track_teams()
    expected = team_history(batch, 50)
    assert_same(team_history(untracked, 50), expected)
    assert_same(team_history(restored, 50), expected)
