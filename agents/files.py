"""Writes that a crash or a full disk cannot leave half done."""

import os
from pathlib import Path
from typing import Any

import msgspec


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file in one step: it holds either its old or its new content."""
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    """Write indented JSON. Paths become text."""
    write_atomically(path, msgspec.json.format(msgspec.json.encode(value, enc_hook=os.fspath)) + b"\n")
