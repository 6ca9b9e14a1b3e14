"""Keep a replayed game on its recorded course where machines round sines and cosines differently.

A keyframe holds only the floats of a state, and only nudges them. Counts and indices, which kernels trust,
always come from the rules.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from envs.core.batch import Batch
from envs.core.batch.snapshot import Snapshot
from envs.core.kernel import Array
from envs.core.stored import stored_arrays

MAX_NUDGE = 1e-6


def take(batch: Batch) -> dict[str, bytes]:
    """The floats of a batch's state by name, as little-endian float64."""
    return {name: array.astype("<f8").tobytes() for name, array in _floats(stored_arrays(batch.state))}


def apply(batch: Batch, keyframe: Mapping[str, bytes]) -> None:
    """Give each float of the state its value in the keyframe, if that is near."""
    if take(batch) == keyframe:
        return
    snapshot = batch.snapshot()
    state = {name: array.copy() for name, array in stored_arrays(batch.state).items()}
    for name, array in _floats(state):
        if len(keyframe.get(name, b"")) == 8 * array.size:
            recorded = np.frombuffer(keyframe[name], "<f8").reshape(array.shape)
            np.copyto(array, recorded, where=np.isclose(recorded, array, rtol=0, atol=MAX_NUDGE))
    changed = {f"state.{name}": array for name, array in state.items()}
    batch.restore(Snapshot(snapshot.scenario, dict(snapshot.arrays) | changed))


def _floats(arrays: Mapping[str, Array]) -> Iterator[tuple[str, Array]]:
    for name, array in arrays.items():
        if array.dtype.names:
            yield from _floats({f"{name}.{field}": array[field] for field in array.dtype.names})
        elif array.dtype.kind == "f":
            yield name, array
