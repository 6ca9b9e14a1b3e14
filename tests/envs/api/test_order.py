"""The order of agents in PettingZoo's lists and dicts."""

import pytest
from pettingzoo.utils import aec_to_parallel

import envs
from eval.conformance.random_play import assert_same, legal


def actions_of(env):
    return dict(zip(env.deciding, legal(env.batch.rows), strict=True))


def test_vindiniums_heroes_keep_their_places_whoever_moves():
    env = envs.parallel_env("vindinium:turns=8", rounds=False)
    steps = [env.reset(seed=1)]
    while env.agents:
        steps.append(env.step(actions_of(env)))
    assert len(steps) > 8
    assert all(list(by_name) == env.possible_agents for step in steps for by_name in step)


@pytest.mark.parametrize("spec", ["halite:turns=60", "vindinium:turns=8"])
def test_aec_rewards_are_in_the_order_of_the_agents(spec):
    env = envs.aec_env(spec)
    env.reset(seed=1)
    for step, _ in enumerate(env.agent_iter()):
        assert list(env.rewards) == env.agents
        *_, terminated, truncated, info = env.last()
        allowed = info["action_mask"].nonzero()[0]
        env.step(None if terminated or truncated else allowed[step % len(allowed)])


def test_pettingzoo_converts_halites_aec_game_while_ships_come_and_go():
    direct, converted = envs.parallel_env("halite:turns=60"), aec_to_parallel(envs.aec_env("halite:turns=60"))
    direct.reset(seed=1), converted.reset(seed=1)
    names = set()
    while direct.agents:
        actions = actions_of(direct)
        names |= actions.keys()
        direct.step(actions), converted.step(actions)
        assert set(converted.agents) == set(direct.agents)
    assert len(names) > 4
    assert_same(converted.unwrapped.state(), direct.state())
