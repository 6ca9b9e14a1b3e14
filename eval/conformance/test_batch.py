"""The packed batch: rows, rewards, seeds, threads, snapshots and bad input."""

import copy
import pickle
from types import SimpleNamespace

import numpy as np
import pytest

import envs
from agents.loading import built_in
from envs.core import defaults
from envs.core.batch import Batch
from envs.core.match import Match
from envs.core.seeds import FIRST_TRAINING_SEED
from eval.conformance.random_play import (
    assert_same,
    legal,
    lives,
    play_randomly,
    returns,
    split_every_step,
    tables,
)


def start(spec, games=4, **settings):
    return envs.batch(spec, games, seed=11, **({"threads": 1, "autoreset": False} | settings))


def of_game(history, game):
    return [
        [{name: table[name][table["game"] == game] for name in table.keys() - {"game"}} for table in step]
        for step in history
    ]


def test_rows_are_ordered_and_every_one_has_a_legal_action(spec):
    for rows, _, _ in play_randomly(start(spec, autoreset=True), 60):
        keys = list(zip(rows["game"], rows["player"], rows["slot"], strict=True))
        assert keys == sorted(set(keys))
        assert rows["mask"].any(axis=1).all()


def test_every_unit_opens_once_and_closes_once(spec):
    for life in lives(start(spec)).values():
        assert [bool(row.first) for row, _ in life] == [True] + [False] * (len(life) - 1)
        assert [row.terminated + 0 + row.truncated for row, _ in life] == [0] * (len(life) - 1) + [1]


def test_the_turn_limit_truncates_just_where_the_view_hides_the_time(spec):
    for view in envs.scenario(spec).game.views:
        batch = start(spec, view=view)
        engine, truncated = batch.scenario.engine, 0
        while batch.live.any():
            for row in batch.step(legal(batch.rows))[1].info:
                lives_on = engine.unit_id(batch.state, row.game, row.player, row.slot) == row.id
                is_cut = batch.scenario.hides_time and lives_on and engine.is_time_up(batch.state, row.game)
                assert (row.truncated, row.terminated) == (is_cut, not is_cut)
                truncated += row.truncated
        assert not truncated or batch.scenario.hides_time


def test_new_game_marks_the_rows_of_each_players_first_decision(spec):
    batch, has_acted = start(spec, 3, autoreset=True), set()
    for step in range(80):
        players = list(zip(batch.rows.game.tolist(), batch.rows.player.tolist(), strict=True))
        assert batch.rows.new_game.tolist() == [player not in has_acted for player in players]
        hold = np.arange(3) == step % 4
        _, closed, finished = batch.step(legal(batch.rows), hold)
        assert not closed.new_game.any()
        has_acted |= {player for player in players if not hold[player[0]]}
        has_acted = {player for player in has_acted if player[0] not in finished.game}


def test_each_row_has_one_record_of_its_unit(spec):
    batch = start(spec)
    if batch.scenario.game.units is None:
        pytest.skip("the Game has no `units`")
    play_randomly(batch, 6)
    units, some = batch.scenario.units(batch.sight, batch.rows), slice(None, None, -2)
    assert len(units) == len(batch.rows)
    assert_same(batch.scenario.units(batch.sight, batch.rows[some]), units[some])
    assert not any(np.may_share_memory(units, array) for array in batch.state)


def test_a_game_is_the_same_at_any_index_of_any_batch(spec):
    together = play_randomly(start(spec, 5, autoreset=True), 60)
    for game in (0, 3):
        alone = play_randomly(envs.batch(spec, 1, seed=11 + game), 60)
        assert_same(of_game(together, game), of_game(alone, 0))


def test_nothing_of_an_earlier_game_is_left_in_the_state_or_the_view(spec):
    for view in envs.scenario(spec).game.views:
        used = envs.batch(spec, 4, seed=99, view=view)
        play_randomly(used, 9)
        used.reset(11)
        assert_same(play_randomly(used, 30), play_randomly(start(spec, view=view, autoreset=True), 30))


@pytest.mark.parametrize("threads", [2, 3, 16])
def test_any_thread_count_gives_the_same_tables(spec, threads, monkeypatch):
    expected = play_randomly(start(spec, 7, autoreset=True, frames=2), 60)
    split_every_step(monkeypatch)
    assert_same(play_randomly(start(spec, 7, autoreset=True, frames=2, threads=threads), 60), expected)


def test_automatic_seeds_are_distinct_training_seeds(spec):
    seeds = np.concatenate(
        [finished["seed"] for *_, finished in play_randomly(start(spec, autoreset=True), 100)]
    )
    automatic = seeds[~np.isin(seeds, range(11, 15))]
    assert len(seeds) - len(automatic) == 4 and len(set(automatic)) == len(automatic) >= 8
    assert automatic.min() >= FIRST_TRAINING_SEED


def test_a_masked_action_does_what_a_legal_one_does_and_legal_ones_differ(spec):
    batch, distinct, legal_count = start(spec, 3), 0, 0
    for _ in range(16):
        before, masks, usual = batch.snapshot(), batch.rows.mask.copy(), legal(batch.rows)
        games, chosen = np.unique(batch.rows.game[::-1], return_index=True)
        chosen, outcomes = len(usual) - 1 - chosen, []
        corners = [tuple(map(slice, array.shape)) for array in batch.state]  # a step may add slots
        for action in range(masks.shape[1]):
            actions = usual.copy()
            actions[chosen] = action
            batch.step(actions)
            state = [array[corner] for array, corner in zip(batch.state, corners, strict=True)]
            outcomes.append([str([array[game].tolist() for array in state]) for game in games])
            batch.restore(before)
        for mask, outcome in zip(masks[chosen], zip(*outcomes, strict=True), strict=True):
            allowed = {outcome[action] for action in np.flatnonzero(mask)}
            assert set(outcome) == allowed
            distinct, legal_count = distinct + len(allowed), legal_count + mask.sum()
        batch.step(usual)
    assert distinct > 0.9 * legal_count or batch.scenario.engine.mask is defaults.mask


@pytest.mark.parametrize("settings", [{"reward": "interval", "interval": 5}, {"reward": "delayed"}])
def test_reward_schedules_pay_every_unit_the_same_total(spec, settings):
    immediate = returns(start(spec, 16))
    assert any(immediate.values())
    assert returns(start(spec, 16, **settings)) == immediate


def test_the_delayed_schedule_pays_only_at_a_units_end(spec):
    for life in lives(start(spec, reward="delayed")).values():
        assert not any(row.reward for row, _ in life[:-1])


def test_shaping_changes_a_return_by_a_constant_of_the_first_row_alone(spec):
    plain, shaped = returns(start(spec), 0.9), returns(start(spec, shaping=0.5, gamma=0.9), 0.9)
    undiscounted, telescoped = returns(start(spec)), returns(start(spec, shaping=0.5, gamma=1.0))
    for unit in plain:
        assert shaped[unit] - plain[unit] == pytest.approx(telescoped[unit] - undiscounted[unit], abs=1e-6)


def test_a_step_limit_truncates_with_the_observation_that_would_have_come(spec):
    cut, whole = lives(start(spec, max_episode_steps=6)), lives(start(spec))
    moves_in_turn = len(set(start(spec).rows.player)) < envs.scenario(spec).seats
    assert any(life[-1][0].truncated for life in cut.values())
    for unit, life in cut.items():
        (last, observation), (uncut, expected) = life[-1], whole[unit][len(life) - 1]
        assert last.truncated != last.terminated
        assert uncut.terminated or not last.terminated
        if not moves_in_turn:
            assert np.array_equal(observation, expected) and last.reward == uncut.reward


def test_stacked_frames_follow_each_unit(spec):
    for view in envs.scenario(spec).game.views:
        single, stacked = lives(start(spec, 2, view=view)), lives(start(spec, 2, view=view, frames=3))
        for unit, life in single.items():
            frames = [life[0][1]] * 2 + [observation for _, observation in life]
            for step, (_, stack) in enumerate(stacked[unit]):
                assert np.array_equal(stack, np.concatenate(frames[step : step + 3]))


def test_a_held_game_keeps_its_rows_pays_nothing_and_goes_on_unchanged(spec):
    settings = {"autoreset": True, "frames": 2, "shaping": 1.0}
    expected = of_game(play_randomly(start(spec, 3, **settings), 30), 1)
    batch = start(spec, 3, **settings)
    history = [tables(batch)]
    for _ in range(30):
        batch.step(legal(batch.rows), hold=[False, True, False])
        (rows, closed, finished), (before, _, _) = of_game([tables(batch), history[-1]], 1)
        assert_same(rows, before | {"reward": np.zeros_like(before["reward"])})
        assert not len(closed["id"]) and not len(finished["seed"])
        batch.step(legal(batch.rows))
        history.append(tables(batch))
    assert_same(of_game(history, 1), expected)


def test_a_snapshot_replays_in_the_same_batch_and_in_a_new_one(spec):
    settings = {"autoreset": True, "frames": 2, "shaping": 1.0, "reward": "interval", "interval": 5}
    batch = start(spec, **settings)
    play_randomly(batch, 3)
    snapshot = pickle.loads(pickle.dumps(batch.snapshot()))
    expected = play_randomly(batch, 50)
    for restored in (batch, batch, envs.batch(spec, 4, seed=99, **settings)):
        restored.restore(snapshot)
        assert_same(play_randomly(restored, 50), expected)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copy_plays_the_same_and_leaves_the_original_alone(spec, clone):
    batch = start(spec, autoreset=True)
    play_randomly(batch, 9)
    assert_same(play_randomly(clone(batch), 100), play_randomly(batch, 100))


def test_bad_input_is_refused_before_anything_changes(spec):
    batch = start(spec)
    play_randomly(batch, 3)
    before, good = batch.snapshot(), legal(batch.rows)
    count = len(batch.scenario.game.actions)

    def assert_refused(call, *arguments, **keywords):
        with pytest.raises(envs.InputError):
            call(*arguments, **keywords)
        assert_same(dict(batch.snapshot().arrays), dict(before.arrays))

    one_is_bad = [[*good[:-1], last] for last in (count, -1, 2**70, [0])]
    mistyped = [np.full(len(good), 2**63, np.uint64), good.astype(float), good.astype(bool), "north", None]
    for actions in (*one_is_bad, *mistyped, good[:-1], good[:, None]):
        assert_refused(batch.step, actions)
    for hold in ([True], [0, 1, 0, 1], [[True], True], True):
        assert_refused(batch.step, good, hold)
    for seed in (-1, 2**32 - 2, 1.5, "1", True, [1, 2], [1, 2, 3, "4"], [1, 2, 3, [4]], {}, 2**70):
        assert_refused(batch.reset, seed)
    assert_refused(batch.reset, 1, which=[True])
    incomplete = type(before)(before.scenario, {"sizes": before.arrays["sizes"]})
    for snapshot in (start(spec, 3).snapshot(), start(spec, frames=2).snapshot(), incomplete, None):
        assert_refused(batch.restore, snapshot)


@pytest.mark.parametrize(
    "settings",
    [
        {"view": "x-ray"},
        {"reward": "soon"},
        {"frames": 0},
        {"frames": 1.5},
        {"shaping": float("nan")},
        {"gamma": 2},
        {"turns": "many"},
        {"colour": "red"},
        {"games": 0},
        {"games": 10**9},
        {"threads": 0},
    ],
)
def test_a_bad_setting_is_named(spec, settings):
    with pytest.raises(envs.InputError, match=next(iter(settings))):
        envs.batch(spec, **settings)


def test_a_match_against_each_built_in_bot_repeats_from_a_snapshot_and_from_its_seed(spec, monkeypatch):
    split_every_step(monkeypatch)
    scenario = envs.scenario(spec)
    bots = [name for name, source in built_in(scenario).items() if isinstance(source, str)]
    for name in bots if scenario.seats > 1 else [None]:
        first, second = (Match(scenario, 3, name, threads=threads) for threads in (1, 3))
        first.reset(1), second.reset(1)
        assert_same(play_randomly(first, 10), play_randomly(second, 10))
        snapshot = first.snapshot()
        expected = play_randomly(first, 30)
        play_randomly(second, 7), second.restore(snapshot)
        assert_same(play_randomly(second, 30), expected)


def test_a_seat_sees_the_same_in_a_match_as_in_a_batch_of_all_seats(spec):
    """A match calls a view's `refresh_for` for the learner alone."""
    for view in envs.scenario(spec).game.views:
        scenario = envs.scenario(spec, view=view)
        if scenario.seats == 1 or not hasattr(scenario.view, "refresh_for"):
            continue
        opponent = SimpleNamespace(options={}, start=lambda games: None, act=lambda sight, rows: legal(rows))
        whole, match = Batch(scenario, 2, threads=1), Match(scenario, 2, opponent, seat=[0, 1], threads=1)
        whole.reset(1), match.reset(1)
        for _ in range(60):
            own = whole.rows[whole.rows.player == whole.rows.game]
            assert_same(match.rows.observation, own.observation)
            whole.step(legal(whole.rows)), match.step(legal(match.rows))
