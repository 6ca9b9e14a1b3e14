"""Lets a thread wait for another without the GIL. Waking a thread that sleeps takes ten times as long."""

from typing import Any

from numba import types
from numba.extending import intrinsic, overload

from envs.core.kernel import INLINED, Array, Compiled


def _read(counter: Array) -> int:
    """Read `counter[0]`. In a kernel the compiler may not assume that it is the same as before."""
    return counter[0]


@intrinsic
def _atomic_load(typing_context: Any, counter: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(
            context.make_array(counter)(context, builder, args[0]).data, "monotonic", 8
        )

    return types.int64(counter), generate


@overload(_read, jit_options=INLINED, strict=False)
def _compiled_read(counter: Any) -> Any:
    return lambda counter: _atomic_load(counter)


@Compiled
def signal_and_poll(own: Array, count: int, other: Array, wanted: int, polls: int) -> None:
    """Set one int64 counter, and then read another until it has reached `wanted`, at most `polls` times."""
    own[0] = count
    for _ in range(polls):
        if _read(other) >= wanted:
            break
