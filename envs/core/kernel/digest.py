"""A hash of all the code and constants that can be compiled into a function.

It reads the code objects in memory, not their files: a file may be edited while a job runs, and a
notebook's cell has none.
"""

import hashlib
import inspect
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.extending import is_jitted


def digest(function: Any, kernels: Mapping[Any, Any]) -> tuple[str, list[Any]]:
    """Hash a function and every kernel that it can reach, and list them. `kernels` has each one's options."""
    reached = [function]

    def described(value: Any) -> Any:
        if is_jitted(value) or (inspect.isfunction(value) and value in kernels):
            if value not in reached:
                reached.append(value)
            return reached.index(value), getattr(value, "targetoptions", None) or kernels.get(value)
        if isinstance(value, tuple):
            return getattr(value, "_fields", None), [described(part) for part in value]
        return _constant(value)

    whole = hashlib.sha256(repr(kernels.get(function)).encode())
    for current in reached:
        current = getattr(current, "py_func", current)
        named = [(name, described(value)) for name, value in _references(current)]
        whole.update(repr((_code(current), described(current.__defaults__), named)).encode())
    return whole.hexdigest()[:16], reached


@cache
def source_hash(filename: str) -> str:
    return hashlib.sha256(Path(filename).read_bytes()).hexdigest()


def _code(function: Any) -> Any:
    """What a function or a code object does, without its docstring and line numbers."""
    code = getattr(function, "__code__", function)
    constants = [None if value is function.__doc__ else _constant(value) for value in code.co_consts]
    return code.co_name, code.co_code, code.co_argcount, code.co_names, constants


def _constant(value: Any) -> Any:
    if isinstance(value, CodeType):
        return _code(value)
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if isinstance(value, int | float | complex | str | bytes | tuple | np.generic | np.dtype | Enum | None):
        return value
    if isinstance(value, type) and issubclass(value, Enum):
        return list(value)
    if isinstance(value, type) and issubclass(value, tuple):
        return value.__name__, getattr(value, "_fields", None), getattr(value, "_field_defaults", None)
    name = getattr(value, "__name__", None)
    with suppress(TypeError, OSError):  # built-ins have no source
        return name, source_hash(inspect.getfile(inspect.unwrap(value)))  # an overload or an intrinsic
    return name


def _references(function: Any) -> Iterator[tuple[str, Any]]:
    """Yield the globals, closure variables and module attributes that a function names."""
    names = sorted(set(_names(function.__code__)))
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    waiting = [*zip(function.__code__.co_freevars, cells, strict=True)]
    waiting += [(name, function.__globals__[name]) for name in names if name in function.__globals__]
    modules = {np, numba}
    for name, value in waiting:
        if not isinstance(value, ModuleType):
            yield name, value
            continue
        yield name, value.__name__
        if value not in modules:
            modules.add(value)
            waiting += [(f"{name}.{key}", vars(value)[key]) for key in names if key in vars(value)]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
