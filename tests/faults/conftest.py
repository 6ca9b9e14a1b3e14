import time
from typing import NamedTuple

import pytest

from agents.halite.paper import STUDY
from tests.faults import commands
from tests.train.studies.test_paper import TINY


class Unbroken(NamedTuple):
    status: int
    results: dict
    seconds: float


@pytest.fixture(autouse=True)
def tiny_paper(monkeypatch, one_torch_thread):
    monkeypatch.setitem(STUDY, "quick", TINY)


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    """Run a command once in this process, which also loads all that its forks need."""
    known = {}

    def run(module):
        if module not in known:
            cwd, started = tmp_path_factory.mktemp(module), time.monotonic()
            status = commands.run(module, commands.start_words(module), cwd)
            known[module] = Unbroken(status, commands.results(cwd / commands.OUT), time.monotonic() - started)
            assert known[module].results
        return known[module]

    return run
