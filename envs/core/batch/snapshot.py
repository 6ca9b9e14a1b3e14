"""A frozen copy of a batch, and the checks that it fits the batch that restores it."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.kernel.arrays import copy_into
from envs.core.stored import stored_arrays

_RETIRED = {"canvas.blinds", "canvas.unless"}
"""Checkpoints of version 0.1 hold these arrays, which no view needs any more."""
_SCENARIO = "scenario"


class Snapshot(dict[str, Array]):
    """All that `Batch.restore` needs, as read-only arrays by name. It can be restored any number of times.

    The arrays' names and shapes are private to the batch.
    """

    # Arrays have no truth value to compare dicts by.
    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__  # type: ignore[assignment]

    def __init__(self, scenario: str, arrays: Mapping[str, Array]) -> None:
        super().__init__(arrays)
        for array in self.values():
            array.flags.writeable = False
        self[_SCENARIO] = np.frombuffer(scenario.encode(), np.uint8)

    @property
    def scenario(self) -> str:
        """The spec of the scenario that it was taken from."""
        return parts(self)[0]

    @property
    def arrays(self) -> dict[str, Array]:
        """All arrays but the one that holds `scenario`."""
        return parts(self)[1]

    def __reduce__(self) -> tuple[Any, ...]:
        return Snapshot, parts(self)


def parts(snapshot: Mapping[str, Array]) -> tuple[str, dict[str, Array]]:
    """Split a snapshot, or any mapping with the same items, into the scenario's spec and the arrays."""
    if not isinstance(snapshot, Mapping):
        raise InputError(f"expected what snapshot() returned, got {type(snapshot).__name__}")
    arrays = dict(snapshot)
    if not isinstance(snapshot, Snapshot):
        arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    if _SCENARIO not in arrays:
        raise misfit(_SCENARIO)
    return arrays.pop(_SCENARIO).tobytes().decode(errors="replace"), arrays


def flattened(groups: Mapping[str, Any]) -> dict[str, Array]:
    """Return the arrays of some NamedTuples under the keys "group.array", by their stored names."""
    return {
        f"{name}.{field}": array
        for name, group in groups.items()
        for field, array in stored_arrays(group).items()
    }


def copy_by_name(targets: Mapping[str, Array], sources: Mapping[str, Array]) -> None:
    copy_into(tuple(targets.values()), (sources[name] for name in targets))


def check_names(saved: Mapping[str, Array], names: Set[str]) -> None:
    """Refuse saved arrays that lack one of these names, or have another."""
    if wrong := names - saved.keys() or saved.keys() - names - _RETIRED:
        raise misfit(min(wrong))


def misfit(name: str) -> InputError:
    return InputError(f"the snapshot is damaged, or of another kind of batch or opponent: see its {name!r}")


def same_layout(one: Array, other: Array) -> bool:
    """Whether two arrays have the same dtype. A record's fields go by their position, not by their names."""
    layouts = [
        [*array.dtype.fields.values()] if array.dtype.fields else [array.dtype] for array in (one, other)
    ]
    return layouts[0] == layouts[1]


def check_fit(saved: Mapping[str, Array], targets: Mapping[str, Array]) -> None:
    """Refuse saved arrays that lack one of the targets, or have it in another shape or dtype."""
    for name, target in targets.items():
        if name not in saved or saved[name].shape != target.shape or not same_layout(saved[name], target):
            raise misfit(name)
