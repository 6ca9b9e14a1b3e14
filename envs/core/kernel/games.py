"""Copies one game of a state, whatever arrays the state has."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from envs.core.kernel import INLINED


def copy_game(target: Any, into: int, source: Any, game: int) -> None:
    """Do `target[name][into] = source[name][game]` for each array of two NamedTuples.

    In a kernel this is one unchecked `memcpy` for each array. The arrays must be contiguous, and agree in all
    axes but the first. A game may not be copied onto itself.
    """
    for to, of in zip(target, source, strict=True):
        to[into] = of[game]


@intrinsic
def _copy_each(typing_context: Any, target: Any, into: Any, source: Any, game: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        for index, (to_type, of_type) in enumerate(zip(target, source, strict=True)):
            to = context.make_array(to_type)(context, builder, builder.extract_value(args[0], index))
            of = context.make_array(of_type)(context, builder, builder.extract_value(args[2], index))
            items = cgutils.intp_t(1)
            for length in cgutils.unpack_tuple(builder, of.shape)[1:]:
                items = builder.mul(items, length)
            first_to = builder.gep(to.data, [builder.mul(args[1], items)])
            first_of = builder.gep(of.data, [builder.mul(args[3], items)])
            size = context.get_abi_sizeof(context.get_data_type(to_type.dtype))
            cgutils.raw_memcpy(builder, first_to, first_of, items, size)
        return context.get_dummy_value()

    pairs = zip(target, source, strict=True)
    if not all(to.mutable and to.dtype == of.dtype and to.layout == of.layout == "C" for to, of in pairs):
        return None
    return types.none(target, types.intp, source, types.intp), generate


@overload(copy_game, jit_options=INLINED, strict=False)
def _compiled_copy_game(target: Any, into: Any, source: Any, game: Any) -> Any:
    return lambda target, into, source, game: _copy_each(target, into, source, game)
