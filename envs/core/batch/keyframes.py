"""Keeps a replayed game on its recorded course, although machines round sines and cosines differently.

A keyframe holds only the floats of a state, and applying it only nudges them. Counts and indices, which
kernels trust, always come from the rules.
"""

from collections.abc import Mapping

import numpy as np

from envs.core.batch import Batch
from envs.core.batch.snapshot import Snapshot
from envs.core.kernel import Array
from envs.core.stored import stored_arrays

MAX_NUDGE = 1e-6


def take(batch: Batch) -> dict[str, bytes]:
    """Return the floats of a batch's state as little-endian float64, under the keys "array.field"."""
    return {
        key: floats.astype("<f8").tobytes()
        for name, array in stored_arrays(batch.state).items()
        for key, floats in _floats(name, array).items()
    }


def apply(batch: Batch, keyframe: Mapping[str, bytes]) -> None:
    """Give each float of the state its value in the keyframe, if the two are close.

    An array is found by its stored name. A record's fields are matched by position, so their names in the
    keys are only labels.
    """
    if list(take(batch).values()) == list(keyframe.values()):
        return
    snapshot = batch.snapshot()
    arrays = snapshot.arrays
    for name, array in stored_arrays(batch.state).items():
        nudged = arrays[f"state.{name}"] = array.copy()
        fields = [content for key, content in keyframe.items() if key.partition(".")[0] == name]
        for floats, content in zip(_floats(name, nudged).values(), fields, strict=False):
            if len(content) == 8 * floats.size:
                recorded = np.frombuffer(content, "<f8").reshape(floats.shape)
                np.copyto(floats, recorded, where=np.isclose(recorded, floats, rtol=0, atol=MAX_NUDGE))
    batch.restore(Snapshot(snapshot.scenario, arrays))


def _floats(name: str, array: Array) -> dict[str, Array]:
    """Views of an array's floats: the array itself, or those fields of its records that hold floats."""
    found = {name: array} if array.dtype.kind == "f" else {}
    for field in array.dtype.names or ():
        found |= _floats(f"{name}.{field}", array[field])
    return found
