import pytest

import envs
from tests.envs import toy


@pytest.fixture
def toys(monkeypatch):
    with toy.registered(), monkeypatch.context() as patch:
        patch.setitem(envs.registry.SOURCES, "grazing", "tests.train.runs:GRAZING")
        yield
