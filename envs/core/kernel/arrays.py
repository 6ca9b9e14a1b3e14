"""Fast copies, searches and views of arrays. Each compiled form has a Python twin for use without the JIT."""

from collections.abc import Iterable
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from envs.core.kernel import INLINED, Array

T = TypeVar("T", bound=tuple[Array, ...])

CACHE_LINE = 64
"""The bytes that one `prefetch` brings."""


def copy_items(target: Array, at: int, source: Array, start: int, count: int) -> None:
    """Do `target.flat[at:at + count] = source.flat[start:start + count]` on contiguous arrays of one dtype.

    In a kernel this is one unchecked `memcpy`, which a constant count turns into a few SIMD moves.
    The two ranges may not overlap.
    """
    target.reshape(-1)[at : at + count] = source.reshape(-1)[start : start + count]


@intrinsic
def _memcpy(typing_context: Any, target: Any, at: Any, source: Any, start: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        to = builder.gep(context.make_array(target)(context, builder, args[0]).data, [args[1]])
        of = builder.gep(context.make_array(source)(context, builder, args[2]).data, [args[3]])
        size = context.get_abi_sizeof(context.get_data_type(target.dtype))
        cgutils.raw_memcpy(builder, to, of, args[4], size)
        return context.get_dummy_value()

    if target.dtype != source.dtype or target.layout != "C" or source.layout != "C":
        return None
    return types.none(target, types.intp, source, types.intp, types.intp), generate


@overload(copy_items, jit_options=INLINED, strict=False)
def _compiled_copy_items(target: Any, at: Any, source: Any, start: Any, count: Any) -> Any:
    return lambda target, at, source, start, count: _memcpy(target, at, source, start, count)


def find_byte(array: Array, start: int, end: int, value: int) -> int:
    """Return the first index in `range(start, end)` at which a flat array of bytes holds `value`, or -1.

    In a kernel this is one unchecked `memchr`.
    """
    return array.tobytes().find(value & 0xFF, start, end)


@intrinsic
def _memchr(typing_context: Any, array: Any, start: Any, end: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        kind = ir.FunctionType(data.type, [data.type, cgutils.int32_t, cgutils.intp_t])
        found = builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "memchr"),
            [builder.gep(data, [args[1]]), args[3], builder.sub(args[2], args[1])],
        )
        index = builder.sub(*(builder.ptrtoint(pointer, cgutils.intp_t) for pointer in (found, data)))
        return builder.select(cgutils.is_null(builder, found), cgutils.intp_t(-1), index)

    if array.dtype.bitwidth != 8 or array.layout != "C":
        return None
    return types.intp(array, types.intp, types.intp, types.int32), generate


@overload(find_byte, jit_options=INLINED, strict=False)
def _compiled_find_byte(array: Any, start: Any, end: Any, value: Any) -> Any:
    return lambda array, start, end, value: _memchr(array, start, end, value)


def prefetch(array: Array, at: int) -> None:
    """Hint that `array.flat[at]` will be read soon. Any index is harmless."""


@intrinsic
def _prefetch(typing_context: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        item = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        read_data_to_keep = [cgutils.int32_t(flag) for flag in (0, 3, 1)]
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(item, cgutils.voidptr_t), *read_data_to_keep])
        return context.get_dummy_value()

    return types.none(array, types.intp), generate


@overload(prefetch, jit_options=INLINED, strict=False)
def _compiled_prefetch(array: Any, at: Any) -> Any:
    return lambda array, at: _prefetch(array, at)


def read_only(arrays: T) -> T:
    """Return a NamedTuple of arrays as views that cannot be written to."""
    views = [array.view() for array in arrays]
    for view in views:
        view.flags.writeable = False
    return type(arrays)(*views)


def copy_into(targets: T, sources: Iterable[Array]) -> T:
    """Copy each source into its target, and return the targets. A larger target is filled from index 0."""
    for target, source in zip(targets, sources, strict=True):
        target[tuple(map(slice, source.shape))] = source
    return targets
