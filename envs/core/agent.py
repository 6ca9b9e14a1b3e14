"""What it takes to play."""

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

from envs.core.game import Sight
from envs.core.kernel import Array
from envs.core.tables import Rows


@runtime_checkable
class Agent(Protocol):
    """Maps a batch of sights to actions.

    Results do not depend on batching as long as an agent keeps its memory by `rows.game`, clears it
    on `rows.first`, and takes its random numbers from `rows.dice`.
    An agent that remembers keeps it all in `memory`, an array or a dict or NamedTuple of arrays,
    so that a `Match` can put it in snapshots.
    """

    @property
    def options(self) -> Mapping[str, Any]:
        """The `view` and `frames` that it needs in `rows.observation`; empty if it reads none."""

    def start(self, games: int) -> None:
        """Forget everything, and make room for a batch of this many games."""

    def act(self, sight: Sight, rows: Rows) -> Array:
        """Return one action for each row."""
