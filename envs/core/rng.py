"""Stateless random numbers: each is a hash of what it belongs to, so batching cannot change it."""

from typing import Any, TypeAlias

import numpy as np

from envs.core.kernel import Array, kernel

Key: TypeAlias = Any  # 64 random bits, as np.uint64

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


@kernel
def derive(key: Key, index: int) -> Key:
    """Return a new key: output number `index` of the SplitMix64 stream that starts at `key`."""
    bits = np.uint64(key) + (np.uint64(index) + np.uint64(1)) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return bits ^ (bits >> np.uint64(31))


@kernel
def below(key: Key, count: int) -> int:
    """Map a key to a uniform whole number in `range(count)`, for counts up to 2**32."""
    return int(np.int64(((key >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32)))


@kernel
def fraction(key: Key) -> float:
    """Map a key to a uniform float that is at least 0 and less than 1."""
    return float(key >> np.uint64(11)) / 2.0**53


@kernel
def legal_choice(mask: Array, key: Key) -> int:
    """Map a key to one of the actions that a mask allows, uniformly, or to 0 if it allows none."""
    count = 0
    for index in range(len(mask)):
        count += mask[index]
    skipped, action, count = below(key, count), 0, 0
    for index in range(len(mask)):  # without a branch, because the CPU cannot predict a random choice
        count += mask[index]
        action += count <= skipped
    return action if count else 0
