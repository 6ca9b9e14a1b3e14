"""The teams' rewards, against the rewards that the other interfaces pay."""

import numpy as np
import pytest

import envs
from envs.core.match.sequential_units import SequentialUnits
from eval.conformance.random_play import legal

SETTINGS = {"shaping": 0.5, "gamma": 0.9, "reward": "interval", "interval": 5, "reward_scale": 0.1}


@pytest.mark.parametrize("limit", [None, 7])
@pytest.mark.parametrize(
    "spec", ["halite-solo:turns=20", "vindinium:turns=80,size=10,rounds=true,bonuses=2,win_reward=9"]
)
def test_a_team_of_one_unit_is_paid_what_that_unit_is_also_when_its_game_restarts(spec, limit):
    batch = envs.batch(spec, 8, seed=1_000_000, max_episode_steps=limit, **SETTINGS)
    batch.track_teams()
    for _ in range(50):
        rows, closed, _ = batch.step(legal(batch.rows))
        paid, cut_off = np.zeros_like(batch.teams.reward), np.zeros_like(batch.teams.truncated)
        paid[rows.game, rows.player] += rows.reward
        paid[closed.game, closed.player] += closed.reward
        cut_off[closed.game, closed.player] = closed.truncated
        assert batch.teams.reward == pytest.approx(paid)
        assert np.array_equal(batch.teams.truncated, cut_off)


def test_a_fleet_is_paid_for_a_turn_what_gymnasium_pays_for_its_decisions():
    scenario = envs.scenario("snake:turns=24,snakes=3,bonuses=1,win_reward=9", **SETTINGS | {"gamma": 1})
    match, units = envs.batch(scenario.spec, seed=1_000_000, seat=1), SequentialUnits(scenario, 1, seat=1)
    match.track_teams(), units.reset(1_000_000)
    for _ in range(24):
        paid = 0.0
        for action in (actions := legal(match.rows)):
            rows, closed, _ = units.step([action])
            paid += (closed if len(closed) else rows).reward.item()
        match.step(actions)
        assert match.teams.reward[0, 1] == pytest.approx(paid)
    assert match.teams.truncated.all()
