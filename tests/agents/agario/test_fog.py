"""Nothing that a player may not know changes its views or its bots' moves."""

from dataclasses import replace

import numpy as np
import pytest

import agents
import envs
from envs.agario.position import Position
from envs.agario.state import State
from tests.envs.agario.worlds import CONSTANTS, Watcher, shown

SCENARIO = envs.scenario("agario", **CONSTANTS | {"food_mass": 12}, width=600, height=600, turns=300)


def disguised(state, rng):
    """The position with other unseen things, other scores, and other motion and timers for enemies."""
    position, counts = Position.of(state), state.counts[0, 0]
    enemies = state.enemies[0, 0, : counts.enemies][["owner", "number"]].tolist()
    food = state.seen_food[0, 0, : counts.food].tolist()
    ejections = state.seen_ejections["id"][0, 0, : counts.ejections].tolist()
    fragments = [
        row if row[0] == 1 else [*row[:6], *rng.uniform(0, 3, 2), rng.integers(2), rng.integers(250)]
        for row in position.fragments
        if row[0] == 1 or (row[0] - 1, row[1]) in enemies or rng.integers(2)
    ]
    return replace(
        position,
        fragments=fragments,
        food=[row for row in position.food if tuple(row[1:]) in food or rng.integers(2)],
        ejections=[[*row[:4], *rng.uniform(0, 3, 2)] for row in position.ejections if row[0] in ejections],
        viruses=[[*row[:4], *rng.uniform(0, 3, 3)] for row in position.viruses],
        scores=rng.integers(500, size=4).tolist(),
    ).state(SCENARIO.config)


@pytest.fixture(scope="module")
def twins():
    """Player 0's life in a crowded game: each state, and one that looks the same to it."""
    batch = envs.batch(SCENARIO.spec, seed=500_000, autoreset=False)
    bot, rng, pairs = agents.load("rule:split_above=120", SCENARIO), np.random.default_rng(0), []
    bot.start(1)
    while 0 in batch.rows.player:
        pairs.append((State(*(array.copy() for array in batch.state)), disguised(batch.state, rng)))
        batch.step(bot.act(batch.sight, batch.rows))
    assert sum(state.counts[0, 0].enemies > 1 for state, _ in pairs) > 10
    return pairs


@pytest.mark.parametrize("view", SCENARIO.game.views)
def test_views(twins, view):
    one, other = (Watcher(SCENARIO.game.views[view], SCENARIO.config) for _ in range(2))
    for state, twin in twins:
        assert np.array_equal(one(state), other(twin))


@pytest.mark.parametrize("name", ["rule", "ga", "planner"])
def test_bots(twins, name):
    one, other = (agents.load(name, SCENARIO) for _ in range(2))
    one.start(1), other.start(1)
    for state, twin in twins:
        assert np.array_equal(one.act(*shown(state)), other.act(*shown(twin)))
