"""A trainer's whole state as named arrays, and the checkpoint file that holds it.

`TrainingLoop` in `train/learners/loop.py` chooses the content: the network, the optimiser, the collector with
its games and buffer, the networks of self-play, its own counters, and the trainer's extras, such as a target
network.
"""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import msgspec
import numpy as np
import safetensors
import safetensors.numpy
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from agents.store.atomic import write_atomically
from envs.core.batch.migration import with_new_game
from envs.core.errors import InputError, naming
from envs.core.kernel import Array
from envs.core.settings.decoding import versioned

FORMAT = 1
CHECKPOINT = "checkpoint.safetensors"

State: TypeAlias = dict[str, Array]
"""Arrays by their keys in a checkpoint. Write each key out as a string, so that no renaming changes it."""


class Stateful(Protocol):
    """Something that a checkpoint can hold."""

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


Parts: TypeAlias = Mapping[str, Stateful | Array]
"""The things in a checkpoint, by key. An array is restored in place."""


class _Header(msgspec.Struct):
    format: int
    checksum: int
    shapes: dict[str, tuple[int, ...]]
    dtypes: dict[str, Any]


def state_of(parts: Parts) -> State:
    state: State = {}
    for key, thing in parts.items():
        state |= {key: thing} if isinstance(thing, np.ndarray) else nested(key, thing.state())
    return state


def restore(parts: Parts, state: State) -> None:
    for key, thing in parts.items():
        if isinstance(thing, np.ndarray):
            thing[...] = state[key]
        else:
            thing.restore(part(key, state))


def nested(prefix: str, state: Mapping[str, Array]) -> State:
    """Put `prefix/` before every key."""
    return {f"{prefix}/{name}": array for name, array in state.items()}


def part(prefix: str, state: State) -> State:
    """The inverse of `nested`."""
    return {
        name.removeprefix(f"{prefix}/"): array
        for name, array in state.items()
        if name.startswith(f"{prefix}/")
    }


def save(path: Path, state: State) -> None:
    """Replace the checkpoint in one step. Arrays are stored as bytes, since safetensors has no records."""
    raw = {name: array.ravel().view(np.uint8) for name, array in state.items()}
    shapes = {name: array.shape for name, array in state.items()}
    dtypes = {name: dtype_to_descr(array.dtype) for name, array in state.items()}
    header = msgspec.json.encode(_Header(FORMAT, _checksum(raw), shapes, dtypes))
    write_atomically(path, safetensors.numpy.save(raw, {"contestgym": header.decode()}))


def load(path: Path) -> State:
    """Read a checkpoint, and migrate an older one. A damaged one raises `InputError`."""
    try:
        with safetensors.safe_open(path, "np") as file, naming(path):
            header = versioned((file.metadata() or {}).get("contestgym", ""), _Header, "a checkpoint", FORMAT)
            raw = {name: file.get_tensor(name) for name in header.shapes}
        state = {
            name: array.view(descr_to_dtype(header.dtypes[name])).reshape(header.shapes[name])
            for name, array in raw.items()
        }
    except InputError:
        raise
    except (safetensors.SafetensorError, ValueError, TypeError, KeyError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    if header.checksum != _checksum(raw):
        raise InputError(f"{path} is damaged: its checksum does not match")
    return with_new_game(state)


def _checksum(raw: State) -> int:
    total = 0
    for name in sorted(raw):
        total = zlib.crc32(raw[name].data, total)
    return total
