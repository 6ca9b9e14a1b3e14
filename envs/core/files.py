"""Users' text files, such as maps."""

import gzip
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeAlias

from envs.core.errors import InputError

Reader: TypeAlias = Callable[[Path, str, int], str]

_reader: ContextVar[Reader | None] = ContextVar("reader", default=None)


def read_text(path: Path, kind: str, limit: int) -> str:
    """Read UTF-8 with or without a BOM, gzipped if the name ends in .gz. Lines end in a plain newline."""
    text = (_reader.get() or from_disk)(path, kind, limit)
    if len(text) > limit:
        raise InputError(f"{path}: the {kind} is too large: the limit is {limit:,} characters")
    return text


@contextmanager
def read_by(reader: Reader) -> Iterator[None]:
    """Within the block, `read_text` asks `reader` and not the disk."""
    token = _reader.set(reader)
    try:
        yield
    finally:
        _reader.reset(token)


def from_disk(path: Path, kind: str, limit: int) -> str:
    """At most one character more than `limit`."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    expanded = os.path.expanduser(path)  # noqa: PTH111 (the method raises for an unknown user)
    try:
        with opener(expanded, "rt", encoding="utf-8-sig") as file:
            return file.read(limit + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: the {kind} is damaged: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: cannot read the {kind}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: the {kind} is not UTF-8 text") from None
