import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """A mutant that is taken for a file's name finds none."""
    monkeypatch.chdir(tmp_path)
