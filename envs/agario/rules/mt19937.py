"""The original's RNG: C++'s `std::mt19937_64`, seeded through `std::seed_seq` from the bytes of a text."""

import numpy as np

from envs.core.kernel import Array, Record, allocating_kernel, rare_kernel

_WORDS, _SHIFT = 312, 156
_HALVES = 2 * _WORDS
_NEAR, _FAR = 306, 317  # the two offsets of `seed_seq` for this length
_HALF = 0xFFFFFFFF


@allocating_kernel
def seed_from_text(words: Array, progress: Record, text: Array) -> None:
    """Fill `words`, of shape (312,) and dtype uint64, from the bytes in `text`."""
    halves = np.empty(_HALVES, np.int64)
    halves[:] = 0x8B8B8B8B
    first_pass = max(len(text) + 1, _HALVES)
    for step in range(first_pass + _HALVES):
        at, near, far = step % _HALVES, (step + _NEAR) % _HALVES, (step + _FAR) % _HALVES
        before = halves[(step + _HALVES - 1) % _HALVES]
        if step < first_pass:
            mixed = halves[at] ^ halves[near] ^ before
            first = 1664525 * (mixed ^ (mixed >> 27)) & _HALF
            extra = len(text) if step == 0 else np.int64(text[step - 1]) if step <= len(text) else 0
            halves[at] = (first + at + extra) & _HALF
            halves[near] = (halves[near] + first) & _HALF
            halves[far] = (halves[far] + halves[at]) & _HALF
        else:
            mixed = (halves[at] + halves[near] + before) & _HALF
            first = 1566083941 * (mixed ^ (mixed >> 27)) & _HALF
            halves[at] = (first - at) & _HALF
            halves[near] ^= first
            halves[far] ^= halves[at]
    for index in range(_WORDS):
        words[index] = np.uint64(halves[2 * index]) | np.uint64(halves[2 * index + 1]) << np.uint64(32)
    progress.rng_index = 0


@allocating_kernel
def seed_from_number(words: Array, progress: Record, seed: int) -> None:
    """Seed with the number's decimal digits."""
    digits, start, rest = np.empty(20, np.uint8), 20, seed
    while rest or start == 20:
        start -= 1
        digits[start], rest = 48 + rest % 10, rest // 10
    seed_from_text(words, progress, digits[start:])


@rare_kernel
def draw(words: Array, progress: Record, count: int) -> int:
    """Return the next output modulo `count`."""
    at, low = progress.rng_index, np.uint64(0x7FFFFFFF)
    progress.rng_index = (at + 1) % _WORDS
    joined = (words[at] & ~low) | (words[progress.rng_index] & low)
    twist = (joined >> np.uint64(1)) ^ (joined & np.uint64(1)) * np.uint64(0xB5026F5AA96619E9)
    word = words[at] = words[(at + _SHIFT) % _WORDS] ^ twist
    word ^= (word >> np.uint64(29)) & np.uint64(0x5555555555555555)
    word ^= (word << np.uint64(17)) & np.uint64(0x71D67FFFEDA60000)
    word ^= (word << np.uint64(37)) & np.uint64(0xFFF7EEE000000000)
    return int(np.int64((word ^ (word >> np.uint64(43))) % np.uint64(count)))
