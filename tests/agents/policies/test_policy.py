import copy
from functools import cache, partial

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib.common.maskable import evaluation as maskable
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import agents
import envs
from envs import InputError
from envs.core.seeds import training_seeds
from envs.registry import gym_id
from eval.comparison import compare
from tests.agents.policies.games import SEEDS, SPECS, Recorded, evaluated, network_agent, opponents

SOLO = SPECS["halite-solo"]


def keywords(spec):
    """The last seat, so that a player's index is not always 0."""
    return opponents(spec) | {"seat": envs.scenario(spec).seats - 1}


def make(spec, **settings):
    return gym.make(gym_id(spec.partition(":")[0]), scenario=spec, **keywords(spec), **settings)


def in_gym(spec, agent):
    env = make(spec)
    policy, scores = agents.policy(agent, env), []
    for seed in SEEDS:
        (observation, info), state = env.reset(seed=seed), None
        while "score" not in info:
            action, state = policy.predict(observation, state, action_masks=info["action_mask"])
            observation, _, _, _, info = env.step(action)
        scores.append(info["score"])
    return scores


def in_vector(spec, agent, **mode):
    env = gym.make_vec(gym_id(spec.partition(":")[0]), 2, scenario=spec, **keywords(spec), **mode)
    policy, scores = agents.policy(agent, env), {}
    observations, _ = env.reset(seed=SEEDS)
    while len(scores) < 2:
        observations, _, terminated, truncated, info = env.step(policy.predict(observations)[0])
        for game in np.flatnonzero(terminated | truncated):
            scores.setdefault(game, info.get("final_info", info)["score"][game])
    env.close()
    return [scores[0], scores[1]]


def in_sb3(spec, agent, env=None):
    env, scores = env or envs.sb3_vec_env(spec, 2, seed=0, **keywords(spec)), {}

    def note(names, _):
        if names["done"]:
            scores[names["i"]] = names["info"]["score"]

    maskable.evaluate_policy(agents.policy(agent, env), env, 2, callback=note, warn=False)
    return [scores[0], scores[1]]


def in_dummy_vec_env(spec, agent):
    env = DummyVecEnv([partial(make, spec)] * 2)
    env.seed(SEEDS[0])
    return in_sb3(spec, agent, env)


def in_parallel(spec, agent, **settings):
    env = envs.parallel_env(spec, **keywords(spec), **settings)
    policy, scores = agents.policy(agent, env), []
    for seed in SEEDS:
        observations, _ = env.reset(seed=seed)
        while env.agents:
            actions, _ = policy.predict(dict(reversed(observations.items())))
            observations, *_ = env.step(actions)
        scores.append(env.batch.finished.score[0])
    return scores


def in_aec(spec, agent, **settings):
    env = envs.aec_env(spec, **keywords(spec), **settings)
    policy, scores = agents.policy(agent, env), []
    for seed in SEEDS:
        env.reset(seed=seed)
        for _ in env.agent_iter():
            env.step(policy.predict(env.last()[0])[0])
        scores.append(env.batch.finished.score[0])
    return scores


INTERFACES = {
    "gym": in_gym,
    "vector": in_vector,
    "same-step": partial(in_vector, autoreset_mode="SameStep"),
    "sync": partial(in_vector, vectorization_mode="sync"),
    "sb3": in_sb3,
    "dummy": in_dummy_vec_env,
    "parallel": in_parallel,
    "places": partial(in_parallel, max_units=40, mask_in_observation=True),
    "aec": in_aec,
    "aec-places": partial(in_aec, max_units=16),
}


@cache
def expected(spec, seeds):
    return evaluated(spec, network_agent(spec), seeds)


def check_same_games(spec, play, seeds=SEEDS):
    decisions, scores = expected(spec, tuple(seeds))
    recorded = Recorded(network_agent(spec))
    assert play(spec, recorded) == scores[:, -1].tolist()
    shared = recorded.decisions.keys() & decisions.keys()  # a vector has also begun its next games
    assert len(shared) > 10 and all(recorded.decisions[dice] == decisions[dice] for dice in shared)


@pytest.mark.parametrize("interface", INTERFACES)
@pytest.mark.parametrize("game", SPECS)
def test_a_policy_plays_the_games_of_an_evaluation(game, interface):
    seeds = training_seeds(0, 2).tolist() if interface == "sb3" else SEEDS
    check_same_games(SPECS[game], INTERFACES[interface], seeds)


@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_a_policy_plays_halite_in_other_processes():
    make(SPECS["halite"]).reset()  # compile before forking
    check_same_games(SPECS["halite"], partial(in_vector, vectorization_mode="async"))


def test_the_shipped_ppo_of_halite_scores_as_compare_reports():
    spec = "halite:turns=60,size=32"
    (entry,) = compare(envs.scenario(spec), ["ppo"], SEEDS, opponents=["random"]).entries
    assert in_gym(spec, "ppo") == entry.scores[0, :, -1].tolist() and entry.scores.min() > 0


def test_sb3_evaluates_a_policy_of_a_single_environment():
    env = make(SOLO)
    assert evaluate_policy(agents.policy("ppo", env), env, 2, warn=False)[1] >= 0


def test_masks_narrow_the_choice():
    env = make(SOLO)
    policy, (observation, _) = agents.policy("ppo", env), env.reset(seed=SEEDS[0])
    assert [policy.predict(observation, action_masks=mask)[0] for mask in np.eye(5, dtype=bool)] == [
        *range(5)
    ]


def test_the_state_takes_a_recurrent_policy_back():
    env = make(SOLO)
    policy, (observation, _) = agents.policy(network_agent(SOLO), env), env.reset(seed=SEEDS[0])
    action, state = policy.predict(observation)
    observation = env.step(action)[0]
    once, twice, again = (policy.predict(observation, given)[1][0] for given in (state, None, state))
    assert np.array_equal(once, again) and not np.array_equal(once, twice)


def test_stored_observations_of_any_number_are_decided_with_their_masks():
    env, agent = make(SOLO), network_agent(SOLO, temperature=None)
    policy, (observation, info) = agents.policy(copy.deepcopy(agent), env), env.reset(seed=SEEDS[0])
    steps = []
    while "score" not in info:
        steps.append((observation, info["action_mask"], policy.predict(observation)[0]))
        observation, _, _, _, info = env.step(steps[-1][2])
    state = None
    for observation, mask, action in steps:
        actions, state = policy.predict([observation] * 3, state, np.zeros(3, bool), action_masks=[mask] * 3)
        assert actions.tolist() == [action] * 3
    assert len({action for _, _, action in steps}) > 1


def test_the_observations_of_another_environment_are_refused():
    env, other = make(SOLO), make(SOLO)
    policy, observation = agents.policy("ppo", env), other.reset(seed=SEEDS[0])[0]
    for _ in range(2):  # before its own reset, and after it
        with pytest.raises(InputError, match="not the observations that the policy's environment"):
            policy.predict(observation)
        env.reset(seed=SEEDS[1])


def test_normalised_observations_are_refused():
    env = VecNormalize(envs.sb3_vec_env(SOLO, 2))
    with pytest.raises(InputError, match="no wrapper may normalise"):
        maskable.evaluate_policy(agents.policy("ppo", env), env, 2)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("ppo-grid", {}, "ppo-grid reads view=grid, and the environment has view=compact"),
        ("ppo", {"frames": 2}, "ppo reads frames=1, and the environment has frames=2"),
        ("rule", {}, "rule reads the game itself"),
    ],
)
def test_an_agent_of_another_view_is_refused(name, settings, message):
    with pytest.raises(InputError, match=message):
        agents.policy(name, make(SOLO, **settings))


def test_another_librarys_environment_is_refused():
    for env in gym.make("CartPole-v1"), gym.make_vec("CartPole-v1", 2, "sync"), "halite":
        with pytest.raises(InputError, match="expected an environment of contestgym"):
            agents.policy("ppo", env)
