"""Weights files. Each holds a trained agent as safetensors arrays under a JSON header, and no code."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import safetensors
import safetensors.numpy

from agents.store.atomic import write_atomically
from envs.core.errors import InputError, naming
from envs.core.kernel import Array
from envs.core.settings.decoding import decoded, versioned

FORMAT = 1
ONNX_FORMAT = "1"
"""The version in the metadata of a file of `eval.export`."""
BEST = "best.safetensors"
"""In a run directory, the agent that did best in validation."""
LAST = "last.safetensors"
"""In a run directory, the latest agent."""
MAX_HEADER = 2**20
"""The most characters in a header."""

_HEADER, _CHECKSUM = "contestgym", "checksum"
_FIRST_SHA256 = Path(__file__).with_name("first_sha256.json")
"""Maps each shipped file's SHA-256 to the one that it had without a checksum, which stored results hold."""
_ZERO_RUN = 16


@dataclass(frozen=True)
class Stored:
    """The content of a weights file."""

    kind: str
    """Which class plays it: `"bot"`, `"network"` or `"svm"`."""
    scenario: str
    """The scenario's name."""
    settings: dict[str, Any]
    """What that class needs beside the arrays, as JSON values."""
    command: str = ""
    """The command that makes this file again. It is shown, and never run."""
    arrays: dict[str, Array] = field(default_factory=dict)
    """The weights, by name."""


def save(path: str | os.PathLike[str], stored: Stored) -> None:
    """Write `stored` to `path` with a checksum. A crash leaves either the old file or the new one."""
    header = {"format": FORMAT} | {name: value for name, value in vars(stored).items() if name != "arrays"}
    arrays = {name: _as_on_disk(array) for name, array in stored.arrays.items()}
    header[_CHECKSUM] = _checksum(msgspec.json.decode(msgspec.json.encode(header)), arrays)
    write_atomically(path, safetensors.numpy.save(arrays, {_HEADER: msgspec.json.encode(header).decode()}))


def load(path: str | os.PathLike[str]) -> Stored:
    """Read a weights file.

    Args:
        path: The file, or a run directory, which stands for its `best.safetensors`.

    Raises:
        InputError: The file is missing, damaged, or of a newer format.
    """
    path = _weights_file(path)
    try:
        with safetensors.safe_open(path, "np") as file:
            text = (file.metadata() or {}).get(_HEADER)
            if text is None:
                raise InputError(f"{path} is not a contestgym agent")
            with naming(path):
                stored, header = _parse(text)
            stored.arrays.update({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
        if header.keys() <= {"format", *vars(stored)}:  # a file without a checksum
            if _ends_in_zeros(stored):
                raise InputError(f"{path} is damaged: it ends in zeros, as a broken copy does")
        elif header.pop(_CHECKSUM, None) != _checksum(header, stored.arrays):
            raise InputError(f"{path} is damaged: its checksum does not match")
    except (safetensors.SafetensorError, OSError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is damaged or no weights file: {error}") from None
    return stored


def sha256(path: str | os.PathLike[str]) -> str:
    """Return the hash by which leagues, journals and summaries identify a weights file."""
    own = hashlib.sha256(_weights_file(path).read_bytes()).hexdigest()
    return json.loads(_FIRST_SHA256.read_bytes()).get(own, own)


def _weights_file(path: str | os.PathLike[str]) -> Path:
    if not (path := Path(path)).is_dir():
        return path
    if not (path / BEST).is_file():
        raise InputError(f"{path} holds no {BEST}: it is no run directory, or nothing is saved yet")
    return path / BEST


def _parse(text: str) -> tuple[Stored, dict[str, Any]]:
    if len(text) > MAX_HEADER:
        raise InputError(f"its header is too large: the limit is {MAX_HEADER >> 20} MiB")
    what = "an agent's header"
    return versioned(text, Stored, what, FORMAT), decoded(text, dict[str, Any], what)


def _as_on_disk(array: Array) -> Array:
    """Make an array little-endian and contiguous, since safetensors copies memory and ignores strides."""
    return np.asarray(array, array.dtype.newbyteorder("<"), order="C")


def _checksum(header: Mapping[str, Any], arrays: Mapping[str, Array]) -> str:
    plain = {name: _as_on_disk(arrays[name]) for name in sorted(arrays)}
    layout = {name: (array.dtype.name, array.shape) for name, array in plain.items()}
    digest = hashlib.sha256(json.dumps([header, layout], sort_keys=True).encode())
    for array in plain.values():
        digest.update(array.tobytes())
    return digest.hexdigest()


def _ends_in_zeros(stored: Stored) -> bool:
    """Whether a file without a checksum has zeros where no trainer leaves any.

    Our layers start from random weights, and a user's own may be zero. An SVM's flags come last in its file.
    """
    arrays, design = stored.arrays, stored.settings.get("design")
    if stored.kind == "svm":
        return "flags" in arrays and not arrays["flags"].any()
    if "head.weight" not in arrays or not isinstance(design, dict):
        return False
    last = arrays[max(arrays) if design.get("body") in ("cnn", "paper") else "head.weight"]
    return last.size >= _ZERO_RUN and not last.ravel()[-_ZERO_RUN:].any()
