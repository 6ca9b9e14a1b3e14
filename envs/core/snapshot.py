"""A frozen copy of a batch."""

from collections.abc import Mapping
from dataclasses import dataclass

from envs.core.kernel import Array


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
