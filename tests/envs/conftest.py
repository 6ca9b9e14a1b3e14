import pytest

from tests.envs import toy


@pytest.fixture(autouse=True)
def toy_game():
    with toy.registered():
        yield
