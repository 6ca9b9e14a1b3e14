"""A determinized game is drawn from one player's knowledge. `determinize` is given no state, only a sight."""

import numpy as np
import pytest

import agents
import envs
from envs.agario.state import lists
from envs.ants import bits
from envs.ants import state as ants
from envs.snake import state as snake
from eval.conformance.random_play import assert_same

SPECS = "ants", "snake", "agario"
SHARED = {"rules", "board", "segments", "seen_viruses"}
"""The arrays of the sights that have no part for each player."""


def under_way(spec, steps=40):
    batch = envs.batch(spec, 2, seed=500_000, threads=1, autoreset=False)
    bot = agents.load("rule", batch.scenario)
    bot.start(2)
    for _ in range(steps):
        batch.step(bot.act(batch.sight, batch.rows))
    return batch


def drawn(batch, sight, player, seed=1):
    simulator = envs.simulator(batch.scenario.spec, 2)
    simulator.determinize(sight, 1, player, seed)
    return simulator


def scrambled(sight, game, player):
    """Return a sight in which all that is not this player's, in this game, is random bytes."""
    noise = np.random.default_rng(0)
    arrays = [
        np.frombuffer(noise.bytes(array.nbytes), array.dtype).reshape(array.shape).copy() for array in sight
    ]
    for name, array, real in zip(sight._fields, arrays, sight, strict=True):
        own = game if name in SHARED else (game, player)
        if name == "segments":  # all snakes share this array
            own = game, own_segments(sight, game, player)
        array[own] = real[own]
    return type(sight)(*arrays)


def own_segments(sight, game, player):
    indices = []
    for slot in snake.listed_slots(sight, game, player):
        indices.append(sight.snakes[game, player, slot].head)
        for _ in range(sight.snakes[game, player, slot].length - 1):
            indices.append(sight.segments[game, indices[-1]].next)
    return indices


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize("player", [0, 1])
def test_changing_all_that_a_player_cannot_know_changes_nothing(spec, player):
    batch = under_way(spec)
    honest, blind = (
        drawn(batch, sight, player) for sight in (batch.sight, scrambled(batch.sight, 1, player))
    )
    for _ in range(2):
        assert_same(tuple(honest.state), tuple(blind.state))
        honest.rollout(20)
        blind.rollout(20)


@pytest.mark.parametrize("spec", SPECS)
def test_each_game_and_each_seed_draws_anew(spec):
    batch = under_way(spec)
    simulators = [drawn(batch, batch.sight, 0, seed) for seed in (1, 2)]
    pictures = set()
    for simulator in simulators:
        assert simulator.live.all()
        simulator.step(np.zeros(len(simulator.rows), np.int64))
        pictures |= {b"".join(array[game].tobytes() for array in simulator.sight) for game in range(2)}
    assert len(pictures) == 4


def test_hidden_ants_and_hills_match_the_players_own_and_lie_out_of_its_sight():
    batch = under_way("ants", 6)
    simulator = drawn(batch, batch.sight, 1)
    state, columns = simulator.state, batch.scenario.config.shape[1]
    visible, explored = bits.unpacked(batch.sight.layers[1, 1], columns)[[ants.VISIBLE, ants.EXPLORED]]
    assert not batch.sight.colonies[1, 1].enemies and batch.sight.colonies[1, 1].hills == 1
    assert state.colonies["ants"].tolist() == [[batch.sight.colonies[1, 1].ants] * 2] * 2
    enemies, hills = state.ants[:, 0, : state.colonies[0, 0].slots], state.hills[state.hills["owner"] == 0]
    assert len(hills) == 2 and not explored[hills["y"], hills["x"]].any()
    assert not visible[enemies["y"], enemies["x"]].any()


def test_other_snakes_are_traced_from_the_marks_and_keep_the_balance():
    batch = under_way("snake", 150)
    simulator = drawn(batch, batch.sight, 0)
    assert batch.state.players[1, 1].alive > 5
    assert simulator.scores[0].tolist() == batch.state.players["score"][1].tolist()
    heads = simulator.state.snakes[0, 1, : simulator.state.players[0, 1].slots]["cell"]
    assert (batch.sight.board[1, heads] == snake.HEAD).all()
    simulator.rollout(50)
    totals = simulator.state.games
    assert (totals["food"] + totals["length"] == batch.scenario.config.balance).all()


def test_every_agario_player_gets_a_fragment_and_food_lies_beyond_the_sight():
    batch = under_way("agario")
    simulator = drawn(batch, batch.sight, 2)
    fragments, _, viruses, food = lists(simulator.state, 0)
    assert sorted(fragments["owner"]) == [0, 1, 2, 3] and len(viruses) == batch.sight.counts[1, 2].viruses
    assert len(food) > 30 > batch.sight.counts[1, 2].food == simulator.sight.counts[0, 2].food
