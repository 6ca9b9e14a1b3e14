import pytest

import agents
import envs
from eval.games import play


@pytest.mark.parametrize(
    ("name", "size"), [("halite-solo", 16), ("halite", 16), ("snake", 24), ("agario", 500)]
)
def test_size_sets_both_sides_and_may_not_contradict_one(name, size):
    scenario = envs.scenario(name, size=size)
    assert (scenario.config.width, scenario.config.height) == (size, size)
    assert envs.scenario(scenario.spec) == scenario
    for width in (size + 2, envs.scenario(name).config.width):
        with pytest.raises(envs.InputError, match="contradicts"):
            envs.scenario(name, size=size, width=width)


@pytest.mark.parametrize(
    "spec", ["halite-solo:size=16", "halite:size=10,turns=60", "halite:size=16,players=4"]
)
def test_the_rule_plays_a_small_map(spec):
    scenario = envs.scenario(spec)
    assert play(scenario, agents.load("rule", scenario), range(500_000, 500_002)).scores.min() > 0
