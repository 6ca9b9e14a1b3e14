import pytest
from tensorboard.summary.writer import event_file_writer

import envs
from tests.envs import toy


@pytest.fixture
def toys(monkeypatch):
    with toy.registered(), monkeypatch.context() as patch:
        patch.setitem(envs.registry.SOURCES, "grazing", "tests.train.runs:GRAZING")
        yield


@pytest.fixture(autouse=True)
def ordered_event_files(monkeypatch):
    """TensorBoard reads a folder by name, which puts file 10 before a file 9 of the same second."""
    monkeypatch.setattr(event_file_writer, "_global_uid", event_file_writer.AtomicCounter(1000))
