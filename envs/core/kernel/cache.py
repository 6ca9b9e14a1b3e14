"""Compiled code on disk. A cache may cost time, and never a result or a run.

Each entry is one file, whose name is a hash of all that the machine code depends on. So jobs that fill a
folder at once, other CPUs and other Pythons never get in each other's way. An entry that is damaged or
cannot be written is compiled again.
"""

import hashlib
import os
import pickle
import stat
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.misc.appdirs import user_cache_dir

UNUSED_SECONDS = 30 * 24 * 3600
"""An entry that nobody has loaded for this long is deleted."""

_CODE_OPTIONS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")
_may_compile = ContextVar("may_compile", default=True)


class NotCompiled(Exception):
    """Code was needed within `only_cached` that is not on disk."""


@contextmanager
def only_cached() -> Iterator[None]:
    """Within the block, whatever would have to compile raises `NotCompiled`."""
    token = _may_compile.set(False)
    try:
        yield
    finally:
        _may_compile.reset(token)


class DiskCache(NullCache):
    """Takes the place of a dispatcher's own cache.

    Args:
        name: The function's name, with a digest of its code.
        source: The file that defines the function.
    """

    def __init__(self, name: str, source: Path) -> None:
        self._name, self._source = name, source

    def load_overload(self, signature: Any, context: Any) -> Any:
        name = self._file_name(signature, context.codegen())
        for folder in _folders(self._source):
            with suppress(Exception):  # unpickling may raise anything
                return _load(folder / name, signature, context)
        if not _may_compile.get():
            raise NotCompiled(self._name)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that hold in this process only
            return
        name = self._file_name(signature, compiled.codegen)
        for folder in _folders(self._source):
            with suppress(Exception):
                _save(folder / name, dumps((signature, compiled._reduce())))
                _delete_unused(folder)
                return

    def _file_name(self, signature: Any, codegen: Any) -> str:
        versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__
        options = [getattr(numba.config, name) for name in _CODE_OPTIONS]
        key = _described(tuple(signature)), codegen.magic_tuple(), versions, options
        return f"{self._name}.{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.nbc"


def _described(kind: Any) -> Any:
    """A Numba type in full. Its own name leaves out the fields of a NamedTuple."""
    if isinstance(kind, numba.types.Type):
        return type(kind).__name__, _described(kind.key)
    if isinstance(kind, tuple):
        return [_described(part) for part in kind]
    if isinstance(kind, type):
        return kind.__module__, kind.__qualname__, getattr(kind, "_fields", None)
    return kind


def _checksum(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()


def _load(path: Path, signature: Any, context: Any) -> Any:
    stored = path.read_bytes()
    checksum, content = stored[:32], stored[32:]
    if checksum != _checksum(path, content):
        raise ValueError(f"{path} is damaged")
    _add_symbols(context)
    stored_signature, code = pickle.loads(content)
    if tuple(stored_signature) != tuple(signature):
        raise ValueError(f"{path} is for other types")
    with suppress(OSError):
        os.utime(path)
    return CompileResult._rebuild(context, *code)


def _add_symbols(context: Any) -> None:
    """Define the symbols that stored code may use, as a context's `refresh` would.

    That method also imports all of Numba's library, which takes 0.2 s and which only compiling needs.
    """
    rtsys.initialize(context)
    import_module("numba.cpython.hashing")


def _save(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{uuid.uuid4().hex}.nbc")
    try:
        partial.write_bytes(_checksum(path, content) + content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@cache
def _delete_unused(folder: Path) -> None:
    """A process does this once for each folder."""
    for path in folder.glob("*.nbc"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - UNUSED_SECONDS:
                path.unlink()


def _folders(source: Path) -> Iterator[Path]:
    """Where to look for a function's code. It is written to the first of them that takes it."""
    if not source.is_file():  # typed into a prompt
        return
    if numba.config.CACHE_DIR:
        yield Path(numba.config.CACHE_DIR, "contestgym")
        return
    yield source.parent / "__pycache__"
    if (own := Path(user_cache_dir("contestgym", False))).is_absolute():  # else the user has no home
        yield own
    with suppress(OSError):
        yield _private_folder()


def _private_folder() -> Path:
    """Loading compiled code runs it, so nobody else may be able to write there."""
    if not hasattr(os, "getuid"):  # on Windows each user has a temporary folder
        return Path(tempfile.gettempdir(), "contestgym")
    folder = Path(tempfile.gettempdir(), f"contestgym-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private")
    return folder
