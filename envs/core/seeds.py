"""The seed ranges that keep evaluation, validation and training apart, and the checks on users' seeds."""

import re
import secrets
from typing import Any

import numpy as np

from envs.core.errors import InputError
from envs.core.kernel import Array, Compiled, kernel
from envs.core.rng import below, derive
from envs.core.settings import flat_array

FIRST_VALIDATION_SEED = 500_000
FIRST_TRAINING_SEED = 1_000_000
LAST_SEED = 2**32 - 1
MAX_SEEDS = 1_000_000


@kernel
def training_seed(origin: int, index: int) -> int:
    """Hash two numbers to a seed in the training range."""
    key = derive(derive(np.uint64(0), origin), index)
    return FIRST_TRAINING_SEED + below(key, LAST_SEED + 1 - FIRST_TRAINING_SEED)


@Compiled
def _fill_training_seeds(origin: int, first: int, seeds: Array) -> None:
    for index in range(len(seeds)):
        seeds[index] = training_seed(origin, first + index)


def training_seeds(origin: int | None, count: int, first: int = 0) -> Array:
    """Return seeds from a stream of training seeds.

    Args:
        origin: Which stream, or `None` for a random one.
        count: How many seeds.
        first: How many seeds of the stream to skip.

    Returns:
        The seeds: int64, shape `(count,)`.
    """
    seeds = np.empty(count, np.int64)
    _fill_training_seeds(secrets.randbits(63) if origin is None else int(checked([origin])[0]), first, seeds)
    return seeds


def validation_seeds(count: int) -> Array:
    """Return the first `count` validation seeds."""
    return np.arange(FIRST_VALIDATION_SEED, FIRST_VALIDATION_SEED + count)


def checked(seeds: Any) -> Array:
    """Return a sequence of seeds as an int64 array, or refuse it."""
    array = flat_array("seeds", seeds)
    if array.ndim != 1:
        raise InputError(f"expected a whole number or a list of them as the seed, got {seeds!r}")
    if array.dtype.kind not in "iu" or (array < 0).any() or (array > LAST_SEED).any():
        for seed in seeds:
            if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or not 0 <= seed <= LAST_SEED:
                raise InputError(f"seed {seed} is not a whole number from 0 to {LAST_SEED}")
    return array.astype(np.int64)


def for_games(seed: Any, games: int) -> tuple[Array, Array]:
    """Give each game a seed: its entry in a list, `seed + game` for a number, or a random one for `None`.

    Returns:
        The seeds, and booleans that mark those that were given and not drawn. Both have the shape `(games,)`.
    """
    if seed is None:
        return training_seeds(None, games), np.zeros(games, np.bool_)
    named = np.ones(games, np.bool_)
    if np.isscalar(seed):
        return checked(checked([seed])[0] + np.arange(games)), named
    if isinstance(seed, list | tuple) and any(entry is None for entry in seed):
        named, drawn = np.array([entry is not None for entry in seed]), training_seeds(None, len(seed))
        seed = [drawn[game] if entry is None else entry for game, entry in enumerate(seed)]
    seeds = checked(seed)
    if len(seeds) != games:
        raise InputError(f"expected {games} seeds, one for each game, got {len(seeds)}")
    return seeds, named


def parse(text: str) -> Array:
    """Read seeds and inclusive ranges, such as "1-500" or "3,7,10-20"."""
    spans = []
    for item in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,20})\s*(?:-\s*([0-9]{1,20})\s*)?", item)
        if not match:
            raise InputError(f"cannot read the seeds {text!r}: expected a list such as 1-500 or 3,7,10-20")
        first, last = checked([int(match[1]), int(match[2] or match[1])])
        if first > last:
            raise InputError(f"the seed range {item.strip()} runs backwards")
        spans.append(range(first, last + 1))
    if (count := sum(map(len, spans))) > MAX_SEEDS:
        raise InputError(f"{count:,} seeds are too many: the limit is {MAX_SEEDS:,}")
    seeds = np.concatenate([np.arange(span.start, span.stop) for span in spans])
    values, counts = np.unique(seeds, return_counts=True)
    if (counts > 1).any():
        raise InputError(f"seed {values[counts > 1][0]} is listed twice in {text!r}")
    return seeds
