"""All that touches Numba: its options, and every use of its private API.

Begin here. A `@kernel` is a plain function that compiled code can call. Python enters compiled code through a
`Compiled` function. `pipeline` compiles both kinds, and `cache` keeps each on disk under a `digest` of all
that can be compiled into it. With `NUMBA_DISABLE_JIT=1` both run as ordinary Python. `arrays`, `bits`,
`indices`, `scalars` and `simd` have fast operations for inner loops.
"""

from collections.abc import Callable
from contextlib import nullcontext
from operator import attrgetter
from pathlib import Path
from types import FunctionType
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np

from envs.core.kernel import packed, pipeline, progress
from envs.core.kernel.cache import DiskCache
from envs.core.kernel.diagnosis import diagnosed
from envs.core.kernel.digest import digest, source_hash
from envs.core.kernel.lazy import lazy_attribute

F = TypeVar("F", bound=Callable[..., Any])

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Record: TypeAlias = Any  # one element of a record array; its fields are attributes

_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": False, "no_cfunc_wrapper": True}
INLINED = {"_nrt": False, "forceinline": True}
"""The options of a `kernel`, and of an overload that kernels call."""
_KERNELS: dict[Callable[..., Any], dict[str, object]] = {}
_COMPILER_HASH = source_hash(packed.__file__)[:4] + source_hash(pipeline.__file__)[:4]  # they shape all code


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
    _KERNELS[function] = _OPTIONS | options
    inner = {"no_cpython_wrapper": True, "pipeline_class": pipeline.KernelCompiler}
    pipeline.register(function, lambda: _dispatcher(function, function.__name__, **options, **inner)[0])
    return function


def compile_kernel(function: Callable[..., Any], *args: Any) -> None:
    """Put a kernel into the cache, for callers that pass it arguments of the same types as these."""
    if function in _KERNELS and not numba.config.DISABLE_JIT:
        kinds = (numba.types.range_state64_type if type(arg) is range else numba.typeof(arg) for arg in args)
        with diagnosed(), pipeline.without_collecting():
            pipeline.compile_for(function, tuple(kinds))


def _dispatcher(source: Any, name: str, **options: Any) -> tuple[Any, list[Any]]:
    """Return a dispatcher that keeps its code on disk, and all the functions that it can reach."""
    code_hash, reached = digest(source, _KERNELS)
    tagged = FunctionType(source.__code__, source.__globals__, None, source.__defaults__, source.__closure__)
    # The name goes into the code's symbols, which must differ wherever the code does.
    tagged.__qualname__ = f"{name}.{code_hash}{_COMPILER_HASH}{pipeline.HASHED}"
    dispatcher = numba.njit(**_OPTIONS, **options)(tagged)
    dispatcher._cache = DiskCache(tagged.__qualname__, Path(source.__code__.co_filename))
    return dispatcher, reached


def record(**fields: Any) -> np.dtype[Any]:
    """Return the dtype of a record whose fields are attributes, both in compiled code and in Python.

    Args:
        **fields: The dtype of each field, in order.
    """
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


class Compiled:
    """A function that Python calls, and that Numba compiles at its first use. It may not allocate.

    Use it as a decorator, or call it on a closure.

    Args:
        function: The function.
        label: If not empty, what to call it in a message on stderr when it has to be compiled.
        variant: A name that tells apart the closures of one function over different modules.
    """

    def __init__(self, function: Callable[..., Any], label: str = "", variant: str = "") -> None:
        self._function: Any = function
        self._label = label
        # A kernel is stored under its plain name, and without machine code.
        self._name = ".".join(filter(None, [function.__name__, variant, "entry" * (function in _KERNELS)]))

    __call__: Any = property(attrgetter("_dispatcher"))  # a method would add a Python frame to every call

    def bind(self, *args: Any) -> Callable[..., Any]:
        """Return a faster callable that skips Numba's look-up of types.

        The caller vouches that all later arguments have the types, ranks and layouts of these.
        """
        if numba.config.DISABLE_JIT:
            return self._dispatcher
        return self._dispatcher.compile(tuple(numba.typeof(arg) for arg in args))

    def bound(self, *args: Any) -> Any:
        """Call the function as `bind` would, for callers who all pass the same types, ranks and layouts."""
        call = self.bind(*args)
        setattr(self, "bound", call)  # noqa: B010 (it takes the place of this method in later calls)
        return call(*args)

    @lazy_attribute
    def _dispatcher(self) -> Any:
        source = self._function
        if numba.config.DISABLE_JIT:
            return np.errstate(over="ignore")(source)  # hashes wrap around on purpose
        dispatcher, reached = _dispatcher(
            source, self._name, _nrt=False, pipeline_class=pipeline.EntryCompiler
        )
        numba_compile = dispatcher.compile

        def compile_for(signature: Any) -> Any:
            reporting = progress.reported(self._label, reached) if self._label else nullcontext()
            with diagnosed(), reporting, pipeline.without_collecting():
                return numba_compile(signature)

        dispatcher.compile = compile_for
        return dispatcher
