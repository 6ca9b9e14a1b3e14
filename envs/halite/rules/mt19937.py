"""The Mersenne Twister as the official engine draws from it (C++'s `std::mt19937`)."""

import numpy as np

from envs.core.kernel import Array, allocating_kernel

_WORDS, _SHIFT = 624, 397


@allocating_kernel
def outputs(seed: int, count: int) -> Array:
    """Return the first `count` 32-bit outputs for a seed."""
    # One long array instead of a ring, so that the loops below become vector code.
    words = np.empty(_WORDS + count, np.uint32)
    word = np.uint32(seed)
    for index in range(min(_WORDS, _SHIFT + count)):
        words[index] = word
        word = np.uint32(np.uint32(1812433253) * (word ^ (word >> np.uint32(30))) + np.uint32(index + 1))
    for index in range(count):
        joined = (words[index] & np.uint32(0x80000000)) | (words[index + 1] & np.uint32(0x7FFFFFFF))
        twist = (joined >> np.uint32(1)) ^ ((joined & np.uint32(1)) * np.uint32(0x9908B0DF))
        words[index + _WORDS] = words[index + _SHIFT] ^ twist
    drawn = np.empty(count, np.uint32)
    for index in range(count):
        word = words[index + _WORDS]
        word = np.uint32(word ^ (word >> np.uint32(11)))
        word = np.uint32(word ^ ((word << np.uint32(7)) & np.uint32(0x9D2C5680)))
        word = np.uint32(word ^ ((word << np.uint32(15)) & np.uint32(0xEFC60000)))
        drawn[index] = word ^ (word >> np.uint32(18))
    return drawn
