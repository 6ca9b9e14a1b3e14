"""SIMD operations on vectors of sixteen bytes, for the views' inner loops. A lane is one byte of a vector.

In a kernel each function is a few SIMD instructions, which Numba does not find by itself in loops
this short. Without the JIT they are the NumPy below. Like `copy_items`, loads and stores are unchecked.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeAlias, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel import models, register_default
from numba.extending import lower_builtin, type_callable

from envs.core.kernel import Array

F = TypeVar("F", bound=Callable[..., Any])

COUNT = 16
Vector: TypeAlias = Any

_BYTE = ir.IntType(8)
_LLVM_VECTOR = ir.VectorType(_BYTE, COUNT)


class _VectorType(types.Type):
    pass


@register_default(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _LLVM_VECTOR)


_VECTOR = _VectorType("Vector")


def _lowered(result: Any, generate: Callable[..., Any]) -> Callable[[F], F]:
    """Compile a function as `generate(builder, *values)`: an array is its data pointer, a number 64 bits."""

    def register(function: F) -> F:
        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            values = []
            for kind, value in zip(signature.args, args, strict=True):
                if isinstance(kind, types.Array):
                    if kind.dtype != types.uint8 or kind.layout != "C":
                        raise TypeError(f"{function.__name__} needs a contiguous array of bytes")
                    value = context.make_array(kind)(context, builder, value).data
                elif kind != _VECTOR:
                    value = context.cast(builder, value, kind, types.int64)
                values.append(value)
            made = generate(builder, *values)
            return context.get_dummy_value() if result is types.none else made

        type_callable(function)(lambda context: wraps(function)(lambda *args: result))
        lower_builtin(function, types.VarArg(types.Any))(lower)
        return function

    return register


def _pointer(builder: Any, data: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(data, [at]), _LLVM_VECTOR.as_pointer())


def _instruction(name: str) -> Callable[..., Any]:
    def generate(builder: Any, one: Any, other: Any) -> Any:
        kind = ir.FunctionType(_LLVM_VECTOR, [_LLVM_VECTOR, _LLVM_VECTOR])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [one, other])

    return generate


def _largest(builder: Any, vector: Any) -> Any:
    kind = ir.FunctionType(_BYTE, [_LLVM_VECTOR])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.vector.reduce.umax.v16i8")
    return builder.zext(builder.call(function, [vector]), ir.IntType(64))


def _total(builder: Any, vector: Any) -> Any:
    wide = ir.VectorType(ir.IntType(16), COUNT)
    kind = ir.FunctionType(wide.element, [wide])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.vector.reduce.add.v16i16")
    return builder.zext(builder.call(function, [builder.zext(vector, wide)]), ir.IntType(64))


def _full(builder: Any, value: Any) -> Any:
    lane = ir.IntType(32)
    first = builder.insert_element(ir.Constant(_LLVM_VECTOR, None), builder.trunc(value, _BYTE), lane(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(lane, COUNT), None))


def _flagged(builder: Any, vector: Any, flags: Any) -> Any:
    nothing, spread = ir.Constant(_LLVM_VECTOR, None), _full(builder, flags)
    return builder.sext(builder.icmp_unsigned("!=", builder.and_(vector, spread), nothing), _LLVM_VECTOR)


def _choose(builder: Any, bits: Any, if_set: Any, if_clear: Any) -> Any:
    pair = builder.bitcast(builder.trunc(bits, ir.IntType(COUNT)), ir.VectorType(_BYTE, 2))
    order = ir.Constant(ir.VectorType(ir.IntType(32), COUNT), [lane // 8 for lane in range(COUNT)])
    own_bit = ir.Constant(_LLVM_VECTOR, [1 << lane % 8 for lane in range(COUNT)])
    spread = builder.and_(builder.shuffle_vector(pair, pair, order), own_bit)
    return builder.select(builder.icmp_unsigned("==", spread, own_bit), if_set, if_clear)


@_lowered(_VECTOR, lambda builder: ir.Constant(_LLVM_VECTOR, None))
def zeros() -> Vector:
    return np.zeros(COUNT, np.uint8)


@_lowered(_VECTOR, _full)
def full(value: int) -> Vector:
    return np.full(COUNT, value, np.uint8)


@_lowered(_VECTOR, lambda builder, data, at: builder.load(_pointer(builder, data, at), align=1))
def load(array: Array, at: int) -> Vector:
    """Read `array.flat[at:at + 16]`."""
    return array.reshape(-1)[at : at + COUNT].reshape(COUNT).copy()


@_lowered(types.none, lambda builder, data, at, vector: builder.store(vector, _pointer(builder, data, at), 1))
def store(array: Array, at: int, vector: Vector) -> None:
    """Write `array.flat[at:at + 16]`."""
    array.reshape(-1)[at : at + COUNT] = vector


@_lowered(_VECTOR, _instruction("llvm.uadd.sat.v16i8"))
def add(one: Vector, other: Vector) -> Vector:
    """The sums, or 255 where they are larger."""
    return one + np.minimum(other, 255 - one)


@_lowered(_VECTOR, _instruction("llvm.usub.sat.v16i8"))
def subtract(one: Vector, other: Vector) -> Vector:
    """The differences, or 0 where they are negative."""
    return one - np.minimum(one, other)


@_lowered(_VECTOR, _instruction("llvm.umax.v16i8"))
def maximum(one: Vector, other: Vector) -> Vector:
    return np.maximum(one, other)


@_lowered(
    _VECTOR, lambda builder, one, other: builder.sext(builder.icmp_unsigned("==", one, other), _LLVM_VECTOR)
)
def equal(one: Vector, other: Vector) -> Vector:
    """255 where they are equal, and 0 elsewhere."""
    return np.where(one == other, 255, 0).astype(np.uint8)


@_lowered(types.int64, _largest)
def largest(vector: Vector) -> int:
    return int(vector.max())


@_lowered(types.int64, _total)
def total(vector: Vector) -> int:
    return int(vector.sum())


@_lowered(types.int64, lambda builder, *args: builder.zext(builder.extract_element(*args), ir.IntType(64)))
def get(vector: Vector, lane: int) -> int:
    return int(vector[lane])


def shuffler(*order: int) -> Callable[[Vector, Vector], Vector]:
    """Make a function that picks sixteen lanes of two vectors. Those of the second count from 16."""
    mask = ir.Constant(ir.VectorType(ir.IntType(32), COUNT), list(order))

    @_lowered(_VECTOR, lambda builder, one, other: builder.shuffle_vector(one, other, mask))
    def shuffle(one: Vector, other: Vector) -> Vector:
        return np.concatenate([one, other])[list(order)]

    return shuffle


@_lowered(_VECTOR, _flagged)
def flagged(vector: Vector, flags: int) -> Vector:
    """255 where a lane has any of these bits, and 0 elsewhere."""
    return np.where(vector & flags, 255, 0).astype(np.uint8)


@_lowered(_VECTOR, _choose)
def choose(bits: int, if_set: Vector, if_clear: Vector) -> Vector:
    """Pick lane i by bit i."""
    return np.where((int(bits) & 0xFFFF) >> np.arange(COUNT) & 1, if_set, if_clear)
