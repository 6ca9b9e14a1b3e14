"""Every registered scenario runs these tests, in short games. So does a toy that uses the whole contract."""

import pytest

import envs
from eval.conformance.conftest import gym_id  # noqa: F401
from tests.envs import toy

CROWDED = {"ants": ",rows=18,cols=18,hills=2,food_visible=8"}
"""Settings for games in which nobody would score so soon."""

SPECS = [f"{name}:turns=24{CROWDED.get(name, '')}" for name in envs.registry.names()]
SPECS += ["toy:turns=12", "toy:turns=24,players=3,in_turn=true"]


@pytest.fixture(autouse=True)
def toy_game():
    with toy.registered():
        yield


@pytest.fixture(params=SPECS)
def spec(request):
    return request.param
