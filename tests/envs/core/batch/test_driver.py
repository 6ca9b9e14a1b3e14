import numpy as np
import pytest

import envs
from eval.conformance.random_play import assert_same, legal, lives, play_randomly, returns, tables
from tests.envs import toy
from tests.envs.toy import DIE, EAT, LEFT, RIGHT, SPLIT


def colony(steps, **settings):
    batch = envs.batch("toy", seed=1, **({"players": 1, "autoreset": False} | settings))
    for actions in steps:
        batch.step(actions)
    return batch


THREE_GRUBS = [[SPLIT], [EAT, SPLIT]]


def test_survivors_keep_their_own_actions_when_a_middle_unit_dies_and_its_slot_is_reused():
    batch = colony([*THREE_GRUBS, [LEFT, DIE, RIGHT]])
    assert batch.closed.id.tolist() == [1] and batch.closed.terminated.all()
    assert batch.closed.reward.tolist() == [batch.state.food[0, 0]]
    rows = batch.step([LEFT, SPLIT])[0]
    assert (rows.slot.tolist(), rows.id.tolist()) == ([0, 1, 2], [0, 3, 2])
    assert rows.first.tolist() == [False, True, False]
    rows = batch.step([LEFT, RIGHT, EAT])[0]
    assert rows.observation[:, toy.PLACE].tolist() == [5, 2, 1]
    assert rows.reward.tolist() == [0, 0, batch.state.food[0, 1]]


def test_slots_grow_so_that_no_birth_is_dropped():
    batch = colony([])
    for count in (1, 2, 4, 8):
        batch.step([EAT] * count)
        assert len(batch.step([SPLIT] * count)[0]) == 2 * count


def test_growth_leaves_the_last_tables_and_the_other_games_alone():
    history = play_randomly(envs.batch("toy", 8, seed=1, frames=2), 40)
    roomy = envs.batch("toy", 8, frames=2)
    play_randomly(roomy, 40)
    roomy.reset(1)
    assert_same(play_randomly(roomy, 40), history)


def test_a_unit_born_in_the_last_turn_is_never_reported():
    assert colony([[SPLIT]], turns=1).closed.id.tolist() == [0]


def test_death_in_the_last_step_terminates_and_the_rest_are_truncated():
    closed = colony([*THREE_GRUBS, [LEFT, DIE, RIGHT]], max_episode_steps=3).closed
    assert (closed.terminated.tolist(), closed.truncated.tolist()) == ([0, 1, 0], [1, 0, 1])


def test_a_turn_limit_terminates_even_at_the_step_limit():
    closed = colony([[EAT]], turns=1, max_episode_steps=1).closed
    assert closed.terminated.all() and not closed.truncated.any()


def test_shaping_drops_the_potential_at_death_and_keeps_it_at_truncation():
    died = colony([[LEFT]], turns=1, shaping=1, gamma=0.5)
    cut = colony([[LEFT]], max_episode_steps=1, shaping=1, gamma=0.5)
    assert (died.closed.reward.item(), cut.closed.reward.item()) == (-2, 0.5 * 2 - 2)


def test_players_in_turn_get_their_reward_with_their_next_row():
    batch = colony([], players=3, in_turn=True)
    for turn in range(7):
        assert batch.rows.player.tolist() == [turn % 3]
        assert batch.rows.reward.item() == (batch.state.food[0, turn % 3] if turn >= 3 else 0)
        batch.step([EAT])


@pytest.mark.parametrize("spec", ["toy", "toy:players=3,in_turn=true", "halite-solo"])
def test_a_players_units_earn_its_score(spec):
    batch = envs.batch(spec, 8, seed=1, autoreset=False, reward="interval", reward_scale=0.5)
    totals = np.zeros((8, batch.scenario.seats))
    for (game, player, _), total in returns(batch).items():
        totals[game, player] += 2 * total
    for (game, player), total in np.ndenumerate(totals):
        assert total == batch.scenario.engine.score(batch.state, game, player)
    assert totals.any()


def test_the_interval_schedule_pays_every_k_steps():
    batch = colony([], reward="interval", interval=3)
    paid = [batch.step([EAT])[0].reward.item() / batch.state.food[0, 0] for _ in range(7)]
    assert paid == [0, 0, 3, 0, 0, 3, 0]


def test_the_view_is_refreshed_once_a_turn():
    for life in lives(envs.batch("toy", 4, seed=1, autoreset=False)).values():
        assert all(observation[toy.REFRESHES] == observation[toy.TURN] for _, observation in life)


def test_dice_differ_between_units_and_steps():
    dice = np.concatenate([rows["dice"] for rows, _, _ in play_randomly(envs.batch("toy", 8, seed=1), 60)])
    assert len(set(dice)) == len(dice)


def test_a_partial_reset_leaves_the_other_games_waiting():
    batch = envs.batch("toy", 3, seed=1)
    before = play_randomly(batch, 5)[-1][0]
    rows = batch.reset([7, 7, 7], which=[False, True, False])[0]
    assert batch.seeds.tolist() == [1, 7, 3]
    assert_same(rows.observation[rows.game != 1], before["observation"][before["game"] != 1])
    assert_same(rows.dice[rows.game == 1], envs.batch("toy", seed=7).rows.dice)


def test_without_autoreset_a_finished_batch_has_empty_tables():
    batch = colony([[EAT]], turns=1)
    assert len(batch.finished) == 1 and not batch.live.any()
    batch.step(legal(batch.rows))
    assert not any(len(table["game"]) for table in tables(batch))
