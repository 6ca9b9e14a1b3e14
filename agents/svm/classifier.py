"""A fitted RBF support vector classifier: its arrays and its one-against-one vote."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from envs.core.errors import InputError
from envs.core.kernel import Array, Compiled, kernel

_FARTHEST = 40.0
"""Beyond this exponent a kernel value is lost in the rounding of any sum."""


class Classifier:
    """Predicts as scikit-learn's `SVC` does, from plain arrays.

    A feature is either a flag (0 or 1), which is compared 64 at a time, or an amount. Each row is computed
    alone and in a fixed order, so its result does not depend on the batch.

    Args:
        arrays: The arrays that `from_sklearn` makes. They are checked, as they may come from a file.
        is_flag: A bool for each feature.
        labels: The number of possible classes, which run from 0 to `labels - 1`.
    """

    def __init__(self, arrays: Mapping[str, Array], is_flag: Array, labels: int) -> None:
        self.arrays = dict(arrays)
        self._is_flag = is_flag
        flag_bytes, amounts = _flag_bytes(is_flag), int((~is_flag).sum())
        classes = np.size(arrays.get("classes", ()))
        vectors = np.size(arrays.get("weights", ())) // max(classes - 1, 1)
        for name, dtype, shape in (
            ("classes", np.int64, (classes,)),
            ("counts", np.int64, (classes,)),
            ("flags", np.uint8, (vectors, flag_bytes)),
            ("amounts", np.float32, (vectors, amounts)),
            ("weights", np.float64, (classes - 1, vectors)),
            ("intercepts", np.float64, (classes * (classes - 1) // 2,)),
            ("gamma", np.float64, (1,)),
        ):
            array = arrays.get(name)
            if array is None or array.dtype != dtype or array.shape != shape or not np.isfinite(array).all():
                raise InputError(f"the array {name!r} is missing, damaged or made for other features")
        if classes < 2 or len(set(arrays["classes"].tolist()) & set(range(labels))) != classes:
            raise InputError(f"expected two or more different classes from 0 to {labels - 1}")
        if arrays["counts"].min() < 0 or sum(arrays["counts"].tolist()) != vectors:
            raise InputError(f"the classes' counts do not add up to the {vectors} support vectors")
        if arrays["gamma"][0] <= 0:
            raise InputError("gamma must be above 0")
        self.vectors = vectors
        self._flags = np.ascontiguousarray(arrays["flags"].view(np.uint64).T)
        self._amounts = np.ascontiguousarray(arrays["amounts"].T, np.float64)
        self._weights = np.ascontiguousarray(arrays["weights"])
        self._starts = np.append(0, np.cumsum(arrays["counts"]))

    @classmethod
    def from_sklearn(cls, svc: Any, is_flag: Array, labels: int) -> "Classifier":
        """Take over an `SVC` that was fitted to float32 features with a number as its gamma."""
        sign = -1 if len(svc.classes_) == 2 else 1  # scikit-learn turns a binary problem's signs round
        flags, amounts = _split(svc.support_vectors_, is_flag)
        arrays = {
            "classes": svc.classes_.astype(np.int64),
            "counts": svc.n_support_.astype(np.int64),
            "flags": flags,
            "amounts": amounts,
            "weights": np.ascontiguousarray(sign * svc.dual_coef_),
            "intercepts": sign * svc.intercept_,
            "gamma": np.array([svc.gamma], np.float64),
        }
        return cls(arrays, is_flag, labels)

    def margins(self, features: Array) -> Array:
        """Return a margin for each row and pair of classes, which is positive if the first class wins."""
        if features.ndim != 2 or features.shape[1] != len(self._is_flag):
            raise InputError(f"expected rows of {len(self._is_flag)} features, got shape {features.shape}")
        flags, amounts = _split(features, self._is_flag)
        margins = np.tile(self.arrays["intercepts"], (len(features), 1))
        _add_margins(
            (flags.view(np.uint64), amounts),
            (self._flags, self._amounts),
            self._weights,
            self._starts,
            self.arrays["gamma"][0],
            np.empty(self.vectors),
            margins,
        )
        return margins

    def predict(self, features: Array) -> Array:
        """Return for each row the class that wins the most pairs. A tie goes to the first."""
        classes = self.arrays["classes"]
        winners = np.where(self.margins(features) > 0, *np.triu_indices(len(classes), 1))
        votes = (winners[:, :, None] == np.arange(len(classes))).sum(axis=1)
        return classes[votes.argmax(axis=1)]


def _flag_bytes(is_flag: Array) -> int:
    return math.ceil(is_flag.sum() / 64) * 8


def _split(features: Array, is_flag: Array) -> tuple[Array, Array]:
    """The flags as bytes that fill whole words, and the amounts."""
    packed = np.packbits(features[:, is_flag] != 0, axis=1)
    flags = np.zeros((len(features), _flag_bytes(is_flag)), np.uint8)
    flags[:, : packed.shape[1]] = packed
    return flags, np.ascontiguousarray(features[:, ~is_flag], np.float32)


@Compiled
def _add_margins(
    rows: tuple[Array, Array],
    vectors: tuple[Array, Array],
    weights: Array,
    starts: Array,
    gamma: float,
    similarities: Array,
    margins: Array,
) -> None:
    """The layout is LIBSVM's: vectors are sorted by class, with a weight against each other class."""
    for row in range(len(margins)):
        _squared_distances(rows[0][row], rows[1][row], vectors[0], vectors[1], similarities)
        for vector in range(len(similarities)):
            similarities[vector] = _decay(gamma * similarities[vector])
        pair = 0
        for first in range(len(starts) - 1):
            for second in range(first + 1, len(starts) - 1):
                margins[row, pair] += _dot(
                    weights[second - 1], similarities, starts[first], starts[first + 1]
                )
                margins[row, pair] += _dot(weights[first], similarities, starts[second], starts[second + 1])
                pair += 1


@kernel
def _squared_distances(
    flags: Array, amounts: Array, all_flags: Array, all_amounts: Array, out: Array
) -> None:
    out[:] = 0
    for word in range(len(flags)):
        own_bits, bits = flags[word], all_flags[word]
        for vector in range(len(out)):
            out[vector] += _count_bits(own_bits ^ bits[vector])
    for column in range(len(amounts)):
        own, theirs = np.float64(amounts[column]), all_amounts[column]
        for vector in range(len(out)):
            gap = own - theirs[vector]
            out[vector] += gap * gap


@kernel
def _count_bits(bits: Any) -> Any:
    """LLVM knows this idiom, and uses the processor's own instruction."""
    bits -= (bits >> np.uint64(1)) & np.uint64(0x5555555555555555)
    bits = (bits & np.uint64(0x3333333333333333)) + ((bits >> np.uint64(2)) & np.uint64(0x3333333333333333))
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (bits * np.uint64(0x0101010101010101)) >> np.uint64(56)


@kernel
def _decay(exponent: float) -> float:
    """exp(-exponent) to within 1e-11, as the 64th power of a short series. Unlike `exp`, it vectorises."""
    x = min(exponent, _FARTHEST) * (-1 / 64)
    square = x * x
    tail = 1 / 24 + x * (1 / 120) + square * (1 / 720)
    value = (1 + x + square * (1 / 2 + x * (1 / 6))) + square * square * tail
    for _ in range(6):
        value *= value
    return value


@kernel
def _dot(first: Array, second: Array, start: int, end: int) -> float:
    """Four sums at once, so that no addition waits for the one before."""
    left, right = first[start:end], second[start:end]
    a = b = c = d = 0.0
    for block in range(len(left) // 4):
        a += left[4 * block] * right[4 * block]
        b += left[4 * block + 1] * right[4 * block + 1]
        c += left[4 * block + 2] * right[4 * block + 2]
        d += left[4 * block + 3] * right[4 * block + 3]
    for index in range(len(left) // 4 * 4, len(left)):
        a += left[index] * right[index]
    return (a + b) + (c + d)
