"""A frozen copy of a batch."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any

from envs.core.errors import InputError
from envs.core.kernel import Array

_RETIRED = ("canvas.blinds", "canvas.unless")
"""Checkpoints of version 0.1 hold these, which the views of `halite-solo` and Vindinium now do without."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All that `Batch.restore` needs. It can be restored any number of times, and pickled."""

    scenario: str
    """The spec of the scenario that it was taken from."""
    arrays: Mapping[str, Array]
    """Read-only copies. Their names and layout are private to the batch."""

    def __post_init__(self) -> None:
        for array in self.arrays.values():
            array.flags.writeable = False


def flattened(groups: Mapping[str, Any]) -> dict[str, Array]:
    """The arrays of some NamedTuples, under the names "group.field"."""
    return {
        f"{name}.{field}": array for name, group in groups.items() for field, array in group._asdict().items()
    }


def left_over(saved: Mapping[str, Array], known: Container[str]) -> dict[str, Array]:
    """The saved arrays under other names."""
    return {name: saved[name] for name in saved if name not in known and name not in _RETIRED}


def misfit(name: str) -> InputError:
    return InputError(f"the snapshot is damaged, or of another kind of batch or opponent: see its {name!r}")


def check_fit(saved: Mapping[str, Array], targets: Mapping[str, Array]) -> None:
    """Refuse saved arrays that lack one of the targets, or have it in another shape or dtype."""
    for name, target in targets.items():
        if name not in saved or (saved[name].shape, saved[name].dtype) != (target.shape, target.dtype):
            raise misfit(name)
