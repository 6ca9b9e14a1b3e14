"""The settings of the planner."""

from dataclasses import dataclass
from typing import Annotated

from envs.core.process.threads import MAX_THREADS
from envs.core.settings import between


@dataclass(frozen=True)
class Parameters:
    width: Annotated[int, between(1, 100_000)] = 1000
    """The states that the search keeps for each turn. It simulates up to five actions in each."""
    threads: Annotated[int, between(0, MAX_THREADS)] = 0
    """The games that are planned at once; 0 is one for each core. Plans do not depend on it."""
