"""Users' files, such as maps and replays: plain or compressed, and never read past a limit."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import zstandard

from envs.core.errors import InputError, naming
from envs.core.settings.decoding import versioned

MAX_VALUES = 5_000_000
"""The most values in a JSON file. A value of two bytes can take a hundred once it is parsed."""
MAX_LINES = 10_000_000
MAX_LINE = 2**20
"""The most characters in a line."""
MAX_STORED = 2**28
"""The most bytes in a JSON file that we stored ourselves."""

_PIECE = 2**20
_ZSTD_PIECE = 256  # zstd expands at most 32,768 times, so this overshoots a limit by 8 MiB at most

Reader: TypeAlias = Callable[[Path, str, int], str]

_reader: ContextVar[Reader | None] = ContextVar("reader", default=None)


def read_bytes(path: Path, kind: str, limit: int) -> bytes:
    """Return a file's content, unpacked if it is gzip or zstd. Errors call the file `kind`.

    A file that has more than `limit` bytes, packed or unpacked, is refused.
    """
    with naming(path):
        try:
            # Unlike the method, this function does not raise for an unknown user.
            with open(os.path.expanduser(path), "rb") as file:  # noqa: PTH111, PTH123
                _check_size(os.fstat(file.fileno()).st_size, kind, limit)
                content = _joined(_within(_pieces(file), kind, limit))
            for header, unpack in _COMPRESSIONS.items():
                if content.startswith(header):
                    for _ in _within(unpack(content), kind, limit):  # a bomb is refused before it is held
                        pass
                    content = _joined(unpack(content))
        except (gzip.BadGzipFile, zlib.error, zstandard.ZstdError) as error:
            raise InputError(f"the {kind} is damaged: {error}") from None
        except EOFError:
            raise InputError(f"the {kind} is truncated or damaged: its compressed data ends early") from None
        except OSError as error:
            raise InputError(f"cannot read the {kind}: {error.strerror}") from None
        except InputError:
            raise
        except ValueError:
            raise InputError(f"cannot read the {kind}: no file can have that name") from None
    return content


def read_json(path: Path, kind: str, limit: int) -> bytes:
    """Return the text of a JSON file, for msgspec to decode."""
    content = read_bytes(path, kind, limit)
    if content.count(b",") > MAX_VALUES:
        raise InputError(f"{path}: the {kind} is too large: the limit is {MAX_VALUES:,} values")
    return content.removeprefix(codecs.BOM_UTF8)


def read_stored(path: Path, kind: Any, what: str, known: int) -> Any:
    """Read a JSON file that we stored, as the type `kind`. Its format number must be `known`."""
    content = read_json(path, "file", MAX_STORED)
    with naming(path):
        return versioned(content, kind, what, known)


def read_text(path: Path, kind: str, limit: int) -> str:
    """Read UTF-8 with or without a BOM. Lines end in a plain newline."""
    text = (_reader.get() or from_disk)(path, kind, limit)
    with naming(path):
        _check_size(len(text), kind, limit)
        if text.count("\n") > MAX_LINES:
            raise InputError(f"the {kind} is too large: the limit is {MAX_LINES:,} lines")
    return text


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line that is not empty, with its number from 1."""
    number, last = 1, 0
    for line in re.finditer(".+", text):
        number += text.count("\n", last, line.start())
        last = line.end()
        if last - line.start() > MAX_LINE:
            raise InputError(f"line {number} is too long: the limit is {MAX_LINE:,} characters")
        yield number, line[0]


@contextmanager
def read_by(reader: Reader) -> Iterator[None]:
    """Within the block, `read_text` asks `reader` and not the disk."""
    token = _reader.set(reader)
    try:
        yield
    finally:
        _reader.reset(token)


def from_disk(path: Path, kind: str, limit: int) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path, kind, limit)), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise InputError(f"{path}: the {kind} is not UTF-8 text") from None


def _check_size(size: int, kind: str, limit: int) -> None:
    if size > limit:
        most = f"{limit:,} bytes" if limit % 2**20 else f"{limit >> 20} MiB"
        raise InputError(f"the {kind} is too large: the limit is {most}")


def _within(pieces: Iterable[bytes], kind: str, limit: int) -> Iterator[bytes]:
    size = 0
    for piece in pieces:
        _check_size(size := size + len(piece), kind, limit)
        yield piece


def _joined(pieces: Iterable[bytes]) -> bytes:
    """Unlike `bytes.join`, it never holds the content twice."""
    whole = io.BytesIO()
    whole.writelines(pieces)
    return whole.getvalue()


def _pieces(file: io.BufferedIOBase) -> Iterator[bytes]:
    return iter(partial(file.read, _PIECE), b"")


def _gzip_pieces(packed: bytes) -> Iterator[bytes]:
    return _pieces(gzip.GzipFile(fileobj=io.BytesIO(packed)))


def _zstd_pieces(packed: bytes) -> Iterator[bytes]:
    """The library's own reader takes a truncated frame for a whole one."""
    decompressor, at = zstandard.ZstdDecompressor(), 0
    while at < len(packed):
        frame = decompressor.decompressobj()
        while not frame.eof:
            if not (piece := packed[at : at + _ZSTD_PIECE]):
                raise EOFError
            yield frame.decompress(piece)
            at += len(piece) - len(frame.unused_data)


_COMPRESSIONS = {b"\x1f\x8b": _gzip_pieces, zstandard.FRAME_HEADER: _zstd_pieces}
