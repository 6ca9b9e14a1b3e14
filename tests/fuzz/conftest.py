import pytest

from tests.fuzz import mutation

LEAST_ACCEPTED = 0.01


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """A mutant that is taken for a file's name finds none."""
    monkeypatch.chdir(tmp_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A parser that refused everything would otherwise pass every "played or refused" test."""
    mutation.outcomes.clear()
    yield
    accepted, tried = sum(mutation.outcomes), len(mutation.outcomes)
    print(f"{accepted} of {tried} mutants were accepted")
    assert accepted >= LEAST_ACCEPTED * tried
