"""Arrays that Python hands to compiled code again and again, as one argument.

Numba takes about 0.1 µs to read each array that it is given, which for one game is more than the turn.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, intrinsic, models, overload, register_model, typeof_impl, unbox
from numba.np.arrayobj import populate_array


class Bundle(int):
    """Arrays, whole numbers and tuples of them. Its value is the address of a table that describes them."""

    parts: tuple[Any, ...]
    _table: Any

    def __new__(cls, *parts: Any) -> "Bundle":
        table = np.fromiter(_words(parts), np.int64)
        bundle = super().__new__(cls, table.ctypes.data)
        bundle.parts, bundle._table = parts, table
        return bundle

    def __reduce__(self) -> tuple[Any, ...]:
        return Bundle, self.parts  # an address means nothing to a copy


def unpack(bundle: Bundle) -> tuple[Any, ...]:
    """The parts of a bundle, in a kernel too."""
    return bundle.parts


def _words(part: Any) -> Iterator[int]:
    if isinstance(part, np.ndarray):
        yield from (part.ctypes.data, *part.shape, *part.strides)
    elif isinstance(part, tuple):
        for inner in part:
            yield from _words(inner)
    else:
        yield part


class _BundleType(types.Type):
    def __init__(self, parts: Any) -> None:
        self.parts = parts
        super().__init__(f"Bundle({parts})")

    @property
    def key(self) -> Any:
        return self.parts


register_model(_BundleType)(models.OpaqueModel)


@typeof_impl.register(Bundle)
def _type_of(bundle: Bundle, context: Any) -> _BundleType:
    return _BundleType(numba.typeof(bundle.parts))


@unbox(_BundleType)
def _address(kind: _BundleType, bundle: Any, call: Any) -> NativeValue:
    return NativeValue(call.pyapi.long_as_voidptr(bundle))


@intrinsic
def _read_table(typing_context: Any, bundle: _BundleType) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        table, places = builder.bitcast(args[0], cgutils.intp_t.as_pointer()), count()

        def words(number: int) -> list[Any]:
            return [builder.load(cgutils.gep(builder, table, next(places))) for _ in range(number)]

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

        return read(bundle.parts)

    return bundle.parts(bundle), generate


@overload(unpack, jit_options={"_nrt": False, "forceinline": True}, strict=False)
def _compiled_unpack(bundle: Any) -> Any:
    return lambda bundle: _read_table(bundle)
