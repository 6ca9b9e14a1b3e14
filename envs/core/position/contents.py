"""Checks for the entries of a user's own position. Kernels trust a state, so a game checks every number."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from envs.core.errors import InputError
from envs.core.kernel import Array

Bounds = tuple[float, float]


def numbers(name: str, value: Any, shape: tuple[int, ...], low: int, high: int) -> Array:
    """Return whole numbers of this shape as int64. A single number stands for all of them."""
    array = _floats(name, value)
    if array.shape not in (shape, ()):
        raise InputError(f"{name} must have the shape {shape}, got {array.shape}")
    return np.broadcast_to(_within(name, array, low, high, True), shape).astype(np.int64)


def number(name: str, value: Any, low: int, high: int) -> int:
    """Return one whole number."""
    return int(numbers(name, value, (), low, high))


def table(
    name: str, rows: Any, columns: Mapping[str, Bounds], most: int, optional: int = 0, dtype: Any = np.int64
) -> Array:
    """Return a list of rows as an array of shape (rows, columns).

    Args:
        name: What to call the list in an error.
        rows: The user's list.
        columns: The bounds of each column. It takes fractions only if they are floats.
        most: The greatest number of rows.
        optional: How many of the last columns a row may leave out. They are then 0.
        dtype: That of the result.
    """
    listed = sequence(name, rows, most)
    array = np.zeros((len(listed), len(columns)))
    for index, row in enumerate(listed):
        values = _floats(name, row)
        if values.ndim != 1 or not len(columns) - optional <= len(values) <= len(columns):
            raise InputError(f"each entry of {name} must be ({', '.join(columns)}), got {row!r}")
        array[index, : len(values)] = values
    for values, (column, (low, high)) in zip(array.T, columns.items(), strict=True):
        _within(f"each {column} in {name}", values, low, high, isinstance(high, int))
    return array.astype(dtype)


def sequence(name: str, value: Any, most: int) -> Sequence[Any]:
    """Return a list, a tuple or an array with at most `most` entries."""
    if not isinstance(value, list | tuple) and not np.ndim(value):
        raise InputError(f"{name} must be a list, got {type(value).__name__}")
    if len(value) > most:
        raise InputError(f"{name} may have {most:,} entries, got {len(value):,}")
    return value


def text(name: str, value: Any, most: int) -> str:
    """Return a text of at most `most` characters, which may be given as a list of its lines."""
    if isinstance(value, list | tuple) and all(isinstance(line, str) for line in value):
        value = "\n".join(value)
    if not isinstance(value, str):
        raise InputError(f"{name} must be a text or a list of lines, got {type(value).__name__}")
    if len(value) > most:
        raise InputError(f"{name} may have {most:,} characters, got {len(value):,}")
    return value.removeprefix("\ufeff")


def check_apart(name: str, places: Array) -> None:
    """Refuse two equal rows of x and y."""
    cells, counts = np.unique(places, axis=0, return_counts=True)
    for x, y in cells[counts > 1].tolist():
        raise InputError(f"two {name} are on the cell ({x}, {y})")


def _floats(name: str, value: Any) -> Array:
    try:
        array = np.asarray(value)
    except ValueError:
        raise InputError(f"the rows of {name} differ in length") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold numbers, got {value!r}")
    return array.astype(np.float64)


def _within(name: str, values: Array, low: float, high: float, whole: bool) -> Array:
    fits = (values >= low) & (values <= high) & ((values == np.floor(values)) | (not whole))
    if not fits.all():
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name} must be {kind} from {low:,} to {high:,}, got {values[~fits].flat[0]:g}")
    return values
