"""Eight bytes at a time, for kernels.

A word is an np.uint64 whose lowest byte is the first in memory.
"""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types

from envs.core.kernel import Array, instruction

Word: TypeAlias = Any

ALL = ~np.uint64(0)

_WORD, _LANES = ir.IntType(64), ir.VectorType(ir.IntType(8), 8)


def _pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), _LANES.as_pointer())


def _load(typing_context: Any, codes: Any, at: Any, keep: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = builder.load(_pointer(context, builder, signature, args), align=1, typ=_LANES)
        return builder.bitcast(builder.and_(lanes, builder.bitcast(args[2], _LANES)), _WORD)

    return types.uint64(codes, types.intp, types.uint64), generate


def _store(typing_context: Any, codes: Any, at: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(builder.bitcast(args[2], _LANES), _pointer(context, builder, signature, args), align=1)
        return context.get_dummy_value()

    return types.none(codes, types.intp, types.uint64), generate


def _larger(typing_context: Any, one: Any, other: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first, second = (builder.bitcast(word, _LANES) for word in args)
        return builder.bitcast(
            builder.select(builder.icmp_unsigned(">", first, second), first, second), _WORD
        )

    return types.uint64(types.uint64, types.uint64), generate


def _reverse(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes, order = (
            builder.bitcast(args[0], _LANES),
            ir.VectorType(ir.IntType(32), 8)(list(range(7, -1, -1))),
        )
        return builder.bitcast(builder.shuffle_vector(lanes, lanes, order), _WORD)

    return types.uint64(types.uint64), generate


@instruction(_load)
def load(codes: Array, at: int, keep: Word) -> Word:
    """Read `codes.flat[at:at + 8]` of a contiguous uint8 array, unchecked, and keep the given bits."""
    return codes.reshape(-1)[at : at + 8].view(np.uint64)[0] & keep


@instruction(_store)
def store(codes: Array, at: int, word: Word) -> None:
    codes.reshape(-1)[at : at + 8].view(np.uint64)[0] = word


@instruction(_larger)
def larger(one: Word, other: Word) -> Word:
    """The larger of each pair of bytes."""
    return np.array([one, other], np.uint64).view(np.uint8).reshape(2, 8).max(0).view(np.uint64)[0]


@instruction(_reverse)
def reverse(word: Word) -> Word:
    return word.byteswap()
