import numpy as np
import pytest
import safetensors.numpy

from agents import store
from envs import InputError

STORED = store.Stored("network", "halite-solo", {"layers": [2]}, "python -m train.x", {"w": np.eye(2)})


def test_a_saved_agent_reads_back_from_its_file_or_its_run_directory(tmp_path):
    store.save(tmp_path / store.BEST, STORED)
    for path in (tmp_path, tmp_path / store.BEST):
        loaded = store.load(path)
        assert vars(loaded) | {"arrays": None} == vars(STORED) | {"arrays": None}
        assert (loaded.arrays["w"] == np.eye(2)).all()
    assert [path.name for path in tmp_path.iterdir()] == [store.BEST]


def test_a_file_cut_anywhere_is_refused_by_name(tmp_path):
    path = tmp_path / "cut.safetensors"
    store.save(path, STORED)
    content = path.read_bytes()
    for length in range(0, len(content), 7):
        path.write_bytes(content[:length])
        with pytest.raises(InputError, match=r"cut\.safetensors is damaged"):
            store.load(path)


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        (None, "not a contestgym agent"),
        ({"contestgym": '{"format": 99}'}, "format 99"),
        ({"contestgym": '{"format": 1}'}, "not an agent's header"),
        ({"contestgym": "["}, "not an agent's header"),
    ],
)
def test_a_foreign_or_newer_file_is_refused_with_the_cause(tmp_path, metadata, cause):
    safetensors.numpy.save_file({"w": np.eye(2)}, tmp_path / "other.safetensors", metadata)
    with pytest.raises(InputError, match=cause):
        store.load(tmp_path / "other.safetensors")


def test_a_folder_without_an_agent_is_refused(tmp_path):
    with pytest.raises(InputError, match="no run directory"):
        store.load(tmp_path)
