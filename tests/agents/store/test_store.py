import hashlib
from dataclasses import replace

import msgspec
import numpy as np
import pytest
import safetensors.numpy

from agents import store
from envs import InputError
from tests import ROOT
from train.runs import checkpoint

STORED = store.Stored("network", "halite-solo", {"layers": [2]}, "python -m train.x", {"w": np.eye(2)})
SHIPPED = sorted(ROOT.glob("agents/*/shipped/*/*.safetensors"))
SAMPLES = ROOT / "tests" / "stored" / "format-1"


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


CUBE = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
LAYOUTS = {
    "channels last": CUBE.transpose(2, 0, 1),
    "columns first": np.asfortranarray(CUBE),
    "every second": CUBE.ravel()[::2],
    "reversed": CUBE[::-1, :, ::-1],
    "broadcast": np.broadcast_to(CUBE[0, 0], (5, 4)),
    "big-endian": CUBE.astype(">f4").T,
    "scalar": np.array(3.5),
    "empty": CUBE[:0],
}


def test_arrays_keep_their_values_however_they_lie_in_memory(tmp_path):
    store.save(tmp_path / store.BEST, replace(STORED, arrays=LAYOUTS))
    checkpoint.save(tmp_path / checkpoint.CHECKPOINT, LAYOUTS)
    for loaded in store.load(tmp_path).arrays, checkpoint.load(tmp_path / checkpoint.CHECKPOINT):
        for name, array in LAYOUTS.items():
            assert np.array_equal(loaded[name], array), name


def test_a_file_with_any_bit_changed_is_refused(tmp_path):
    store.save(path := tmp_path / "changed.safetensors", STORED)
    content = path.read_bytes()
    for index in range(len(content)):
        changed = bytearray(content)
        changed[index] ^= 1 << index % 8
        path.write_bytes(changed)
        with pytest.raises(InputError, match=r"changed\.safetensors"):
            store.load(path)


def with_zeroed_tail(source, folder, count):
    content = source.read_bytes()
    (path := folder / "zeroed.safetensors").write_bytes(content[:-count].ljust(len(content), b"\0"))
    return path


@pytest.mark.parametrize("file", [file for file in SHIPPED if file.stem != "ga"], ids=lambda file: file.stem)
def test_a_shipped_file_with_a_zeroed_tail_is_refused(file, tmp_path):
    with pytest.raises(InputError, match="its checksum does not match"):
        store.load(with_zeroed_tail(file, tmp_path, 100))


@pytest.mark.parametrize(("run", "count"), [("ppo-ants", 64), ("dqn-snake", 900), ("svm-halite-solo", 5000)])
def test_a_file_without_a_checksum_opens_unless_it_ends_in_zeros(run, count, tmp_path):
    assert store.load(SAMPLES / run).arrays
    with pytest.raises(InputError, match="it ends in zeros"):
        store.load(with_zeroed_tail(SAMPLES / run / store.BEST, tmp_path, count))


@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_a_shipped_agent_is_known_by_the_sha256_of_the_file_that_was_first_shipped(file):
    header = {"format": 1} | vars(store.load(file))
    bare = safetensors.numpy.save(header.pop("arrays"), {"contestgym": msgspec.json.encode(header).decode()})
    assert bare != file.read_bytes()
    is_older_than_checksums = file.stem not in ("ppo-grid", "ppo-scratch", "ppo-expert", "clone-expert")
    assert (
        store.sha256(file)
        == hashlib.sha256(bare if is_older_than_checksums else file.read_bytes()).hexdigest()
    )
