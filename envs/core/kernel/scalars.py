"""Arithmetic on single numbers, which NumPy offers to kernels only for arrays."""

from envs.core.kernel import kernel


@kernel
def clamp(value: float, low: float, high: float) -> float:
    """Return the number from `low` to `high` that is nearest to `value`, or `low` if there is none."""
    return max(low, min(high, value))
