"""Functions, SB3's files and ONNX files as agents."""

import pickle
import sys
from dataclasses import replace

import numpy as np
import pytest
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO, SAC
from stable_baselines3.common.vec_env import VecNormalize

import agents
import envs
from agents import loading, store
from agents.extractor import PlanesExtractor
from envs import InputError
from envs.core.seeds import training_seeds
from eval import export
from eval.cli.command import CommandLine
from eval.compare import CompareConfig
from eval.comparison import compare
from tests.agents.policies.games import SEEDS, SPECS, evaluated, network_agent, opponents

SOLO = SPECS["halite-solo"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def by_checksum(observations, masks):
    """A legal action that depends on every bit of the observation."""
    sums = observations.reshape(len(masks), -1).view(np.uint8).sum(1, dtype=np.int64)
    return ((np.arange(masks.shape[1]) + sums[:, None]) % masks.shape[1] * masks + masks).argmax(1)


def in_own_loop(spec, decide):
    """The actions and the score of one game in SB3's environment, from seat 0."""
    env = envs.sb3_vec_env(spec, seed=0, seat=0, **opponents(spec))
    observations, actions, done = env.reset(), [], [False]
    while not done[0]:
        actions += decide(observations, env.action_masks()).tolist()
        observations, _, done, (info,) = env.step(np.array(actions[-1:]))
    return actions, info["score"]


def in_harness(spec, agent):
    decisions, scores = evaluated(spec, agent, training_seeds(0, 1))
    return [action for _, action in decisions.values()], scores[0, 0]


@pytest.mark.parametrize("spec", [SOLO, f"{SOLO},dtype=native,frames=2"])
def test_a_function_sees_what_it_sees_in_its_own_loop(spec):
    scenario = envs.scenario(spec)
    for agent in (
        agents.from_function(by_checksum, scenario),
        agents.load(f"{__name__}:by_checksum", scenario),
    ):
        assert in_harness(spec, agent) == in_own_loop(spec, by_checksum)


PLANES = {"features_extractor_class": PlanesExtractor}


@pytest.mark.parametrize(
    ("algorithm", "policy", "spec", "settings"),
    [
        (DQN, "MlpPolicy", f"{SOLO},frames=2", {"buffer_size": 10}),
        (PPO, "CnnPolicy", f"{SOLO},view=planes", {"policy_kwargs": PLANES, "n_steps": 64}),
        (MaskablePPO, "MlpPolicy", SPECS["snake"], {}),
        (RecurrentPPO, "MlpLstmPolicy", SPECS["snake"], {"policy_kwargs": {"lstm_hidden_size": 8}}),
        (SAC, "MlpPolicy", f"{SPECS['agario']},continuous=true", {"buffer_size": 10}),
    ],
    ids=["dqn-halite", "ppo-halite", "maskable-snake", "recurrent-snake", "sac-agario"],
)
def test_a_saved_sb3_model_plays_as_in_sb3_and_finds_its_view(algorithm, policy, spec, settings):
    model = algorithm(policy, envs.sb3_vec_env(spec), seed=0, **settings)
    model.save("model")
    state = None

    def decide(observations, masks):
        nonlocal state
        masks = {"action_masks": masks} if algorithm is MaskablePPO else {}
        actions, state = model.predict(observations, state, deterministic=True, **masks)
        return actions

    own, score = in_own_loop(spec, decide)
    plain = spec.partition(",")[0]
    agent = pickle.loads(pickle.dumps(agents.load("sb3:model", envs.scenario(plain))))
    played, reported = in_harness(plain, agent)
    np.testing.assert_allclose(played[: len(own)], own, atol=1e-4)
    assert reported == score


def test_an_sb3_model_loads_only_by_its_prefix_and_never_by_a_file_alone(tmp_path):
    scenario = envs.scenario(SOLO)
    for seed in 0, 1:
        PPO("MlpPolicy", envs.sb3_vec_env(SOLO), seed=seed).save(f"model{seed}")
    (entry,) = compare(scenario, ["mine=sb3:model*.zip"], SEEDS).entries
    assert [origin.sha256 for origin in entry.origins] == [store.sha256(f"model{n}.zip") for n in (0, 1)]
    with pytest.raises(InputError, match=r"name it sb3:model0\.zip"):
        agents.load("model0.zip", scenario)
    for name in "sb3:model0.zip", "sb3:./model0.zip", "mine=sb3:./model0.zip":
        assert loading.needs_consent(name.removeprefix("mine="), scenario)
        (tmp_path / "compare.toml").write_text(f'agents = ["{name}"]')
        with pytest.raises(InputError, match="add --trust"):
            CommandLine(CompareConfig, "eval.compare", None, ["--config", "compare.toml"]).parse()


def test_an_sb3_model_that_cannot_play_is_refused(tmp_path):
    PPO("MlpPolicy", envs.sb3_vec_env(SOLO)).save("solo")
    DQN("MlpPolicy", VecNormalize(envs.sb3_vec_env(SOLO, 2)), buffer_size=99).learn(16).save("normalised")
    (tmp_path / "text.zip").write_text("no model")
    for name, spec, message in [
        ("solo", "snake", "no view of snake gives its observations"),
        ("solo", f"{SOLO},view=grid", "no view of"),
        ("normalised", SOLO, "no wrapper may normalise"),
        ("text", SOLO, "no model that Stable-Baselines3 can load"),
        ("missing", SOLO, "'missing' is no file"),
    ]:
        with pytest.raises(InputError, match=message):
            agents.load(f"sb3:{name}", envs.scenario(spec))


@pytest.mark.parametrize(
    ("spec", "body", "temperature"),
    [(SPECS["halite"], "gru", 0.5), (f"{SOLO},view=grid", "centred", None)],
    ids=["halite-gru", "halite-solo-centred"],
)
def test_onnx_runtime_plays_the_same_games(spec, body, temperature, tmp_path):
    pytest.importorskip("onnxruntime")
    agent, scenario = network_agent(spec, body, temperature), envs.scenario(spec)
    settings, arrays = agent.to_stored(0)
    store.save("mine", store.Stored("network", scenario.name, settings, "", arrays))
    export.main(config := export.ExportConfig("mine", tmp_path / "mine.onnx", scenario.name))
    exported = pickle.loads(pickle.dumps(agents.load("mine.onnx", scenario)))
    assert evaluated(spec, exported)[0] == evaluated(spec, agent)[0]
    assert sys.prefix.encode() not in config.out.read_bytes()
    with pytest.raises(InputError, match="was made for the scenario"):
        agents.load("mine.onnx", envs.scenario("snake"))
    with pytest.raises(InputError, match="must be a new file"):
        export.main(config)
    with pytest.raises(InputError, match="rule is no network"):
        export.main(replace(config, agent="rule", out=tmp_path / "rule.onnx"))
    config.out.write_text("no model")
    with pytest.raises(InputError, match="ONNX Runtime cannot run it"):
        agents.load("mine.onnx", scenario)
