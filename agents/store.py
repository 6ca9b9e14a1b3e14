"""The file of a trained agent: safetensors arrays under a JSON header. It holds no code."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import safetensors
import safetensors.numpy

from agents.files import write_atomically
from envs.core.decoding import versioned
from envs.core.errors import InputError, naming
from envs.core.kernel import Array

FORMAT = 1
BEST = "best.safetensors"
LAST = "last.safetensors"
MAX_HEADER = 2**20
"""Characters."""

_HEADER = "contestgym"


@dataclass(frozen=True)
class Stored:
    kind: str
    """Which of our classes plays it."""
    scenario: str
    """The scenario's name."""
    settings: dict[str, Any]
    """What that class needs beside the arrays."""
    command: str = ""
    """The command that makes this file again. It is only ever shown."""
    arrays: dict[str, Array] = field(default_factory=dict)


def save(path: Path, stored: Stored) -> None:
    header = {"format": FORMAT} | {name: value for name, value in vars(stored).items() if name != "arrays"}
    write_atomically(
        path, safetensors.numpy.save(stored.arrays, {_HEADER: msgspec.json.encode(header).decode()})
    )


def load(path: Path) -> Stored:
    """Read a weights file, or the best one of a run directory."""
    if path.is_dir():
        if not (path / BEST).is_file():
            raise InputError(f"{path} holds no {BEST}: it is no run directory, or nothing is saved yet")
        path /= BEST
    try:
        with safetensors.safe_open(path, "np") as file:
            header = (file.metadata() or {}).get(_HEADER)
            if header is None:
                raise InputError(f"{path} is not a contestgym agent")
            with naming(path):
                stored = _parse(header)
            stored.arrays.update({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    except (safetensors.SafetensorError, OSError, TypeError) as error:
        raise InputError(f"{path} is damaged or no weights file: {error}") from None
    return stored


def _parse(header: str) -> Stored:
    if len(header) > MAX_HEADER:
        raise InputError(f"its header is too large: the limit is {MAX_HEADER >> 20} MiB")
    return versioned(header, Stored, "an agent's header", FORMAT)
