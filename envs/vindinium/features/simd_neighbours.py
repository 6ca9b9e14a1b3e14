"""SIMD operations on five vectors at once: those of a hero's four neighbours, and then of its own cell."""

from collections.abc import Callable
from typing import TypeAlias

from envs.core.kernel import kernel, simd
from envs.core.kernel.simd import Vector

Neighbours: TypeAlias = tuple[Vector, ...]

_evens, _odds = simd.shuffler(*range(0, 32, 2)), simd.shuffler(*range(1, 32, 2))
_last_four_spread = simd.shuffler(*(12 + index // 4 for index in range(16)))


def _by_cell(function: Callable[[Vector, Vector], Vector]) -> Callable[[Neighbours, Neighbours], Neighbours]:
    @kernel
    def apply(one: Neighbours, other: Neighbours) -> Neighbours:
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
def less(neighbours: Neighbours, amounts: Vector) -> Neighbours:
    """Subtract the same amounts from all five vectors, stopping at 0."""
    return _subtract(neighbours, (amounts, amounts, amounts, amounts, amounts))


@kernel
def largest(first: Neighbours, second: Neighbours, third: Neighbours) -> tuple[Vector, Vector]:
    """Reduce three sets of vectors to their largest elements.

    Returns:
        Two vectors, in which elements `4 * i` to `4 * i + 3` belong to argument `i`. The first has the
        largest value in each direction, and the second has the largest value of the middle cell four times.
    """
    middles = first[4], second[4], third[4], third[4]
    found = _quartered((_quartered(first), _quartered(second), _quartered(third), _quartered(middles)))
    return found, _last_four_spread(found, found)


@kernel
def _quartered(four: tuple[Vector, ...]) -> Vector:
    """Pack four vectors into one, keeping the largest of every four elements."""
    return _halved(_halved(four[0], four[1]), _halved(four[2], four[3]))


@kernel
def _halved(one: Vector, other: Vector) -> Vector:
    return simd.maximum(_evens(one, other), _odds(one, other))
