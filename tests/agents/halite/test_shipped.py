"""The shipped files are also the stored agents that every later version must open and play alike."""

from pathlib import Path

import pytest

import agents
import envs
from agents import loading, store
from envs.core.seeds import validation_seeds
from eval.games import play

SHIPPED = [
    (scenario, name, source)
    for scenario in ("halite-solo", "halite")
    for name, source in loading.built_in(envs.scenario(scenario)).items()
    if isinstance(source, Path)
]


def outcomes(spec, name, games):
    scenario = envs.scenario(spec)
    return play(scenario, agents.load(name, scenario), validation_seeds(games))


@pytest.mark.parametrize(("scenario", "name", "file"), SHIPPED, ids=lambda value: Path(value).stem)
def test_a_shipped_agent_is_small_and_names_its_command(scenario, name, file):
    stored = store.load(file)
    assert file.stat().st_size < 1_000_000
    assert stored.scenario == scenario
    assert stored.command.startswith("python -m train.")


@pytest.mark.parametrize("name", ["dqn", "ppo", "ppo-grid"])
def test_the_networks_are_far_ahead_of_the_papers_best_bot(name):
    ours, papers = (outcomes("halite-solo", agent, 50).scores.mean() for agent in (name, "genetic"))
    assert ours > 1.1 * papers


@pytest.mark.parametrize("name", ["clone", "ppo", "ppo-scratch"])
def test_the_fleets_beat_the_scripted_one(name):
    assert outcomes("halite", name, 8).won.mean() > 0.5


@pytest.mark.parametrize("name", ["clone-expert", "ppo-expert"])
def test_the_networks_that_learnt_from_the_expert_beat_ppo(name):
    scenario = envs.scenario("halite")
    played = play(scenario, agents.load(name, scenario), validation_seeds(2), opponents="ppo")
    assert played.won.mean() > 0.5
