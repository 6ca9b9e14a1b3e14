"""Whoever runs these tests supplies the fixture `spec`: a scenario with short games."""

import pytest

import envs


@pytest.fixture
def gym_id(spec):
    return envs.registry.gym_id(envs.scenario(spec).name)
