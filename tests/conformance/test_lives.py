"""No unit or game begins or ends inside a kernel unseen."""

import copy
import itertools
import pickle

import pytest

import envs
from envs.core.game import NO_UNIT
from eval.conformance.random_play import assert_same, legal


def units(table):
    return list(zip(table.game.tolist(), table.player.tolist(), table.id.tolist(), strict=True))


def living(batch):
    """As the engine has them."""
    engine, state = batch.scenario.engine, batch.state
    return {
        (game, player, int(unit))
        for game, player in itertools.product(range(batch.games), range(batch.scenario.seats))
        for slot in range(engine.slots_used(state, game, player))
        if (unit := engine.unit_id(state, game, player, slot)) != NO_UNIT
    }


def test_each_birth_death_and_reset_in_the_engine_raises_one_flag(spec):
    batch, known, resets = envs.batch(spec, 3, seed=11), set(), 0
    for _ in range(80):
        assert batch.rows.first.tolist() == [unit not in known for unit in units(batch.rows)]
        known |= set(units(batch.rows))
        assert known <= living(batch)
        seeds = batch.seeds.copy()
        _, closed, finished = batch.step(legal(batch.rows))
        ended = (batch.seeds != seeds).nonzero()[0].tolist()
        assert finished.game.tolist() == ended
        alive = living(batch)
        gone = {unit for unit in known if unit[0] in ended or unit not in alive}
        assert sorted(units(closed)) == sorted(gone) and (closed.terminated != closed.truncated).all()
        known, resets = known - gone, resets + len(ended)
    assert resets >= 6


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_of_an_aec_game_made_after_rendering_plays_the_same(spec, clone):
    def play(env, steps):
        history = []
        for step in range(steps):
            if not env.agents:
                env.reset()
            history.append((env.agent_selection, *env.last()))
            allowed = history[-1][-1]["action_mask"].nonzero()[0]
            env.step(None if any(history[-1][3:5]) else allowed[step % len(allowed)])
        return history

    env = envs.aec_env(spec, render_mode="rgb_array")
    env.reset(seed=1)
    play(env, 7), env.render()
    assert_same(play(clone(env), 100), play(env, 100))
