"""Writes that a crash or a full disk cannot leave half done."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

DRAFT = ".contestgym-draft"
"""The suffix of a file that is still being written. Only a killed process leaves one."""


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yield the path of a draft, which replaces the file in one step if the block succeeds."""
    draft = path.with_name(f".{path.name}{DRAFT}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace a file in one step: it holds either its old or its new content."""
    with drafting(path := Path(path)) as draft, _naming(path), draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def write_json(path: str | os.PathLike[str], value: Any) -> None:
    """Write a value as indented JSON, atomically. Paths become strings."""
    write_atomically(path, msgspec.json.format(msgspec.json.encode(value, enc_hook=os.fspath)) + b"\n")


def append(path: Path, record: bytes) -> None:
    """Add to a log. A crash can cut only this record short, so the reader must check each one."""
    with _naming(path), path.open("ab") as file:
        file.write(record)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Put the file's name into an `OSError`, since the error of a full disk has none."""
    try:
        yield
    except OSError as error:
        error.filename = os.fspath(path)
        raise
