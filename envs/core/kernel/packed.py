"""Packs the arrays that Python passes to compiled code again and again into one argument.

Numba takes about 0.1 µs to unbox each array argument. For a single game, that adds up to more than the turn.
"""

from collections.abc import Iterator
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)
from numba.np.arrayobj import populate_array

from envs.core.errors import InputError


class PackedArguments(int):
    """Named arrays, whole numbers and tuples of them, which a kernel reads as attributes.

    Its value as an `int` is the address of a table of each array's data pointer, shape and strides.

    In a kernel, take at most three parts in one assignment. Numba loses track of a longer tuple's items,
    and may then drop writes to them as dead code.
    """

    def __new__(cls, **parts: Any) -> "PackedArguments":
        table = np.fromiter(_words(tuple(parts.values())), np.int64)
        packed = super().__new__(cls, table.ctypes.data)
        vars(packed).update(parts, _parts=parts, _table=table)
        return packed

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the packed arguments have no part {name!r}")

    def __reduce__(self) -> Any:
        raise TypeError("the address of packed arguments would mean nothing to a copy")


def _words(part: Any) -> Iterator[int]:
    if isinstance(part, np.ndarray):
        yield from (part.ctypes.data, *part.shape, *part.strides)
    elif isinstance(part, tuple):
        for inner in part:
            yield from _words(inner)
    elif isinstance(part, int | np.integer):
        yield int(part)
    else:
        raise InputError(f"a state or a canvas must hold arrays, got {type(part).__name__}")


def _word_count(kind: Any) -> int:
    if isinstance(kind, types.Array):
        return 1 + 2 * kind.ndim
    return sum(map(_word_count, kind)) if isinstance(kind, types.BaseTuple) else 1


class _PackedType(types.Type):
    def __init__(self, parts: dict[str, Any]) -> None:
        self.parts = parts
        super().__init__(f"PackedArguments({parts})")

    @property
    def key(self) -> Any:
        return tuple(self.parts.items())


register_model(_PackedType)(models.OpaqueModel)


@typeof_impl.register(PackedArguments)
def _type_of(packed: PackedArguments, context: Any) -> _PackedType:
    return _PackedType({name: numba.typeof(part) for name, part in packed._parts.items()})


@unbox(_PackedType)
def _address(kind: _PackedType, packed: Any, call: Any) -> NativeValue:
    return NativeValue(call.pyapi.long_as_voidptr(packed))


@infer_getattr
class _PartTypes(AttributeTemplate):
    key = _PackedType

    def generic_resolve(self, packed: _PackedType, name: str) -> Any:
        return packed.parts.get(name)


@lower_getattr_generic(_PackedType)
def _read_part(context: Any, builder: Any, packed: _PackedType, address: Any, name: str) -> Any:
    table = builder.bitcast(address, cgutils.intp_t.as_pointer())
    earlier = list(packed.parts.values())[: list(packed.parts).index(name)]
    start = sum(map(_word_count, earlier))
    indices = iter(range(start, start + _word_count(packed.parts[name])))

    def words(number: int) -> list[Any]:
        return [builder.load(cgutils.gep(builder, table, next(indices))) for _ in range(number)]

    def read(kind: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            return context.make_tuple(builder, kind, [read(inner) for inner in kind])
        if not isinstance(kind, types.Array):
            return context.cast(builder, words(1)[0], types.intp, kind)
        array = context.make_array(kind)(context, builder)
        data = builder.inttoptr(words(1)[0], array.data.type)
        size = context.get_abi_sizeof(context.get_data_type(kind.dtype))
        populate_array(array, data, words(kind.ndim), words(kind.ndim), size, meminfo=None)
        return array._getvalue()

    return read(packed.parts[name])
