"""How fast a trained agent plays through `agents.policy`, and how fast models from outside play as agents."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import gymnasium

import agents
import envs
from agents.loading import built_in
from envs.core.agent import Agent
from envs.core.match import Match
from envs.core.scenario import Scenario
from envs.registry import gym_id
from eval.timing.clock import median_seconds
from eval.timing.interfaces import gym_keywords
from eval.timing.recorded import first_seeds

_GAMES, _CALLS = 64, 200

Loop = tuple[Callable[[], object], Callable[[], int]]
"""A function that starts the games, and one that decides and steps once and counts the decisions."""


@dataclass(frozen=True)
class PolicyTiming:
    """The speed of an agent together with its games, over their first calls of `step`."""

    scenario: str
    agent: str
    interface: str
    games: int
    steps_per_second: float


def measure(scenario: Scenario, repeats: int) -> Iterator[PolicyTiming]:
    """Time the scenario's `ppo`, if it has one, in each interface, and the other models in a batch."""
    if "ppo" not in built_in(scenario):
        return
    import torch
    from stable_baselines3 import PPO

    from agents.networks.export import to_onnx

    torch.set_num_threads(1)
    ppo: Any = agents.load("ppo", scenario)
    scenario = scenario.seen_by(ppo.options)

    def timing(name: str, interface: str, games: int, loop: Loop) -> PolicyTiming:
        (reset, step), steps = loop, []
        seconds = median_seconds(lambda: steps.append(sum(step() for _ in range(_CALLS))), repeats, reset)
        return PolicyTiming(scenario.spec, name, interface, games, steps[-1] / seconds)

    yield timing("ppo", "batch", _GAMES, _in_batch(scenario, ppo))
    yield timing("ppo", "make_vec", _GAMES, _in_vector(scenario, ppo))
    yield timing("ppo", "gym", 1, _in_gym(scenario, ppo))
    yield timing("ppo", "parallel", 1, _in_parallel(scenario, ppo))
    first_legal = agents.from_function(lambda _, masks: masks.argmax(1), scenario)
    yield timing("a function", "batch", _GAMES, _in_batch(scenario, first_legal))
    with tempfile.TemporaryDirectory() as folder:
        keywords = gym_keywords(scenario)
        PPO("MlpPolicy", envs.sb3_vec_env(keywords.pop("scenario"), **keywords), seed=0).save(
            f"{folder}/model"
        )
        untrained = agents.load(f"sb3:{folder}/model", scenario)
        yield timing("SB3's untrained PPO", "batch", _GAMES, _in_batch(scenario, untrained))
        if find_spec("onnxruntime") and find_spec("onnxscript"):
            (path := Path(folder, "ppo.onnx")).write_bytes(to_onnx(ppo))
            yield timing("ppo as ONNX", "batch", _GAMES, _in_batch(scenario, agents.load(path, scenario)))


def _in_batch(scenario: Scenario, agent: Agent) -> Loop:
    match = Match(scenario, _GAMES, gym_keywords(scenario).get("opponents"), threads=1)
    agent.start(_GAMES)

    def step() -> int:
        count = len(match.rows)
        match.step(agent.act(match.sight, match.rows) if count else [])
        return count

    return lambda: match.reset(first_seeds(_GAMES)), step


def _in_vector(scenario: Scenario, agent: Agent) -> Loop:
    keywords: Any = gym_keywords(scenario) | {"threads": 1, "autoreset_mode": "SameStep"}
    env: Any = gymnasium.make_vec(gym_id(scenario.name), _GAMES, **keywords)
    return _with_policy(env, agent, first_seeds(_GAMES), lambda: _GAMES)


def _in_gym(scenario: Scenario, agent: Agent) -> Loop:
    env: Any = gymnasium.make(gym_id(scenario.name), **gym_keywords(scenario))
    return _with_policy(env, agent, int(first_seeds(1)[0]), lambda: len(env.unwrapped.batch.rows))


def _in_parallel(scenario: Scenario, agent: Agent) -> Loop:
    keywords = gym_keywords(scenario)
    env = envs.parallel_env(keywords.pop("scenario"), **keywords)
    return _with_policy(env, agent, int(first_seeds(1)[0]), lambda: len(env.deciding) * bool(env.agents))


def _with_policy(env: Any, agent: Agent, seed: Any, deciding: Callable[[], int]) -> Loop:
    policy, latest = agents.policy(agent, env), {}

    def reset() -> None:
        latest["observation"] = env.reset(seed=seed)[0]

    def step() -> int:
        if not deciding():
            reset()
        count = deciding()
        latest["observation"] = env.step(policy.predict(latest["observation"])[0])[0]
        return count

    return reset, step
