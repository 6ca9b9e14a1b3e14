"""An agent's `memory` as named arrays, for snapshots."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from envs.core.agent import Agent
from envs.core.batch.snapshot import misfit, same_layout
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.stored import stored_arrays


def memory_of(agent: Agent) -> dict[str, Array]:
    """Return the arrays of an agent's `memory` by their stored names. An agent may have none."""
    memory: Any = getattr(agent, "memory", {})
    if isinstance(memory, np.ndarray):
        return {"memory": memory} if memory.itemsize else {}
    parts = stored_arrays(memory) if hasattr(memory, "_asdict") else memory
    if not isinstance(parts, Mapping) or not all(isinstance(part, np.ndarray) for part in parts.values()):
        raise InputError(
            "a snapshot needs an agent's `memory` to be an array, or a dict or NamedTuple of them"
        )
    return {f"memory.{name}": array for name, array in parts.items()}


def memory_restorer(agent: Any, arrays: Mapping[str, Array]) -> Callable[[], None]:
    """Check a copy of what `memory_of` returned, and return a function that goes back to it."""
    now = memory_of(agent)
    for name, array in now.items():
        if arrays[name].ndim != array.ndim or not same_layout(arrays[name], array):
            raise misfit(name)

    def restore() -> None:
        # An agent's memory may grow, so it is replaced and not filled.
        copies = {name.removeprefix("memory."): arrays[name].astype(now[name].dtype) for name in now}
        if "memory" in now:
            agent.memory = copies["memory"]
        elif now:
            kind = type(agent.memory)
            agent.memory = kind(*copies.values()) if issubclass(kind, tuple) else kind(**copies)

    return restore
