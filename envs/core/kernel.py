"""Every Numba option of the project.

A `@kernel` is a plain function that compiled code can call. Python enters compiled code through a
`Compiled` function, which is cached on disk under a digest of all that can be compiled into it.
With `NUMBA_DISABLE_JIT=1` both run as ordinary Python.
"""

import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from llvmlite.binding.newpassmanagers import FunctionPassManager, ModulePassManager, NewPassManager
from numba.core import event
from numba.extending import register_jitable

from envs.core import bundle
from envs.core.cache import enable_caching
from envs.core.diagnosis import diagnosed

F = TypeVar("F", bound=Callable[..., Any])

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Record: TypeAlias = Any  # one element of a record array; its fields are attributes

_OPTIONS = {"nogil": True, "error_model": "numpy"}
INLINED = {"_nrt": False, "forceinline": True}
"""The options of a `kernel`, and of an overload that kernels call."""
_KERNELS: set[Callable[..., Any]] = set()

# In llvmlite 0.50 an empty method of their first base class hides this one, so every kernel that is
# compiled would leak its optimisation passes: half a megabyte.
FunctionPassManager._dispose = ModulePassManager._dispose = NewPassManager._dispose


def kernel(function: F) -> F:
    """Make a function callable from compiled code. It is inlined and may not allocate.

    Without reference counting (`_nrt=False`) a state tuple costs nothing to pass around.
    """
    return _register(function, **INLINED)


def rare_kernel(function: F) -> F:
    """Like `kernel`, for work that most steps skip: not inlined, so that it does not slow the rest."""
    return _register(function, _nrt=False, forceinline=False)


def allocating_kernel(function: F) -> F:
    """Like `kernel`, for rare and long work such as map generation: not inlined, and free to allocate."""
    return _register(function, _nrt=True, forceinline=False)


def _register(function: F, **options: bool) -> F:
    _KERNELS.add(function)
    return register_jitable(**_OPTIONS, **options)(function)


def record(**fields: Any) -> np.dtype[Any]:
    """Declare a record whose fields are attributes both in compiled code and in Python."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


class Compiled:
    """A function that Python calls and Numba compiles at its first use. It may not allocate.

    `label` names a long compilation on stderr. `variant` tells apart closures over different modules.
    """

    def __init__(self, function: Callable[..., Any], label: str = "", variant: str = "") -> None:
        self._function: Any = function
        self._label = label
        self._name = ".".join(filter(None, [function.__name__, variant]))

    def __call__(self, *args: Any) -> Any:
        return self._dispatcher(*args)

    def bind(self, *args: Any) -> Callable[..., Any]:
        """Return a faster callable that skips Numba's look-up of types.

        The caller vouches that all later arguments have the types, ranks and layouts of these.
        """
        if numba.config.DISABLE_JIT:
            return self._dispatcher
        with event.install_listener("numba:compile", _Announcer(self._dispatcher, self._label)):
            return self._dispatcher.compile(tuple(numba.typeof(arg) for arg in args))

    @cached_property
    def _dispatcher(self) -> Any:
        source = self._function
        if numba.config.DISABLE_JIT:
            return np.errstate(over="ignore")(source)  # hashes wrap around on purpose
        # Numba's own cache misses edits to callees in other files, so their digest goes into the name.
        tag = digest(source)
        tagged = FunctionType(source.__code__, source.__globals__, source.__name__, None, source.__closure__)
        tagged.__qualname__ = f"{self._name}.{tag}"
        dispatcher = numba.njit(**_OPTIONS, _nrt=False)(tagged)
        dispatcher.compile = diagnosed()(dispatcher.compile)
        with suppress(RuntimeError, OSError):  # nowhere to write: compile in every process
            enable_caching(dispatcher)
            stem = f"{Path(source.__code__.co_filename).stem}.{self._name}"
            for file in Path(dispatcher.stats.cache_path).glob(f"{stem}.{'?' * len(tag)}-*.nb[ic]"):
                if tag not in file.name:
                    file.unlink(missing_ok=True)
        return dispatcher


class _Announcer(event.Listener):
    def __init__(self, dispatcher: Any, label: str) -> None:
        self._dispatcher, self._label = dispatcher, label

    def on_start(self, started: Any) -> None:
        if self._label and started.data["dispatcher"] is self._dispatcher:
            print(f"Compiling {self._label}; later runs load it from disk.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


def digest(function: Callable[..., Any]) -> str:
    """Hash the source files and constants of a function and of every kernel that it can reach."""
    parts = {_source_hash(__file__), _source_hash(bundle.__file__)}  # both shape all compiled code
    seen, waiting = {function}, [function]
    while waiting:
        current = waiting.pop()
        parts.add(_source_hash(current.__code__.co_filename))
        for name, value in _references(current):
            if isinstance(value, FunctionType) and value in _KERNELS:
                if value not in seen:
                    seen.add(value)
                    waiting.append(value)
            elif (text := _fingerprint(value)) is not None:
                parts.add(f"{current.__module__}.{name}={text}")
    return hashlib.sha256("\n".join(sorted(parts)).encode()).hexdigest()[:16]


def _references(function: Any) -> Iterator[tuple[str, Any]]:
    """Yield the globals, closure variables and module attributes that a function names."""
    names = set(_names(function.__code__))
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    waiting = [*zip(function.__code__.co_freevars, cells, strict=True)]
    waiting += [(name, function.__globals__[name]) for name in names & function.__globals__.keys()]
    modules = {np, numba}
    for name, value in waiting:
        if not isinstance(value, ModuleType):
            yield name, value
        elif value not in modules:
            modules.add(value)
            waiting += [(f"{value.__name__}.{key}", vars(value)[key]) for key in names & vars(value).keys()]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _fingerprint(value: Any) -> str | None:
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.shape}{value.tobytes().hex()}"
    if isinstance(value, int | float | str | tuple | np.generic | np.dtype):
        return repr(value)
    with suppress(TypeError, OSError):  # built-ins have no source
        return _source_hash(inspect.getfile(inspect.unwrap(value)))
    return None


@cache
def _source_hash(filename: str) -> str:
    path = Path(filename)
    # Code typed into a prompt has no file, and Numba does not cache it either.
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else filename
