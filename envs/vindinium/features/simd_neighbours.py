"""Vector for five cells at once: the four next to a hero, by direction, and then its own."""

from collections.abc import Callable
from typing import TypeAlias

from envs.core.kernel import kernel, simd
from envs.core.kernel.simd import Vector

Cross: TypeAlias = tuple[Vector, ...]

_evens, _odds = simd.shuffler(*range(0, 32, 2)), simd.shuffler(*range(1, 32, 2))
_last_four_spread = simd.shuffler(*(12 + lane // 4 for lane in range(16)))


def _by_cell(function: Callable[[Vector, Vector], Vector]) -> Callable[[Cross, Cross], Cross]:
    @kernel
    def apply(one: Cross, other: Cross) -> Cross:
        return (
            function(one[0], other[0]),
            function(one[1], other[1]),
            function(one[2], other[2]),
            function(one[3], other[3]),
            function(one[4], other[4]),
        )

    return apply


maximum, add, _subtract = _by_cell(simd.maximum), _by_cell(simd.add), _by_cell(simd.subtract)


@kernel
def less(cross: Cross, amounts: Vector) -> Cross:
    return _subtract(cross, (amounts, amounts, amounts, amounts, amounts))


@kernel
def largest(first: Cross, second: Cross, third: Cross) -> tuple[Vector, Vector]:
    """With four lanes for each cross: the largest value in each direction, and that of its middle cell."""
    middles = first[4], second[4], third[4], third[4]
    found = _quartered((_quartered(first), _quartered(second), _quartered(third), _quartered(middles)))
    return found, _last_four_spread(found, found)


@kernel
def _quartered(four: tuple[Vector, ...]) -> Vector:
    """Four vectors in one, with the largest of every four lanes."""
    return _halved(_halved(four[0], four[1]), _halved(four[2], four[3]))


@kernel
def _halved(one: Vector, other: Vector) -> Vector:
    return simd.maximum(_evens(one, other), _odds(one, other))
