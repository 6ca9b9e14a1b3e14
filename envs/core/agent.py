"""What it takes to play."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from envs.core.game import Sight, State
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.core.wire import Failure


@runtime_checkable
class Agent(Protocol):
    """Maps a batch of sights to actions.

    Results do not depend on batching as long as an agent keeps its memory by `rows.game` and
    `rows.player`, clears it on `rows.new_game`, and takes its random numbers from `rows.dice`.
    `rows.first` marks each new unit, and `Scenario.units` gives the records of the rows' units.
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


@runtime_checkable
class ExternalAgent(Protocol):
    """An `Agent` that relays to other programs, and so plays the engine's part towards them.

    It plays only in the batch that invited it last.
    """

    games: int
    """The most games that an evaluation should give it at once."""

    def follow(self, state: State, sight: Sight, seeds: Array, ended: Collection[int]) -> None:
        """See a batch after each change. `ended` are the places whose games are over or replaced."""

    def take_faults(self) -> list[Failure]:
        """The faults since the last call."""

    def close(self) -> None:
        """End the programs."""


def batch_limit(agents: Iterable[Agent], games: int) -> int:
    """`games`, or fewer if one of the agents asks for that."""
    return min([games, *(agent.games for agent in agents if isinstance(agent, ExternalAgent))])


@dataclass(frozen=True, eq=False)
class Explanation:
    """Why a unit did what it did. Every part is optional. Places are those of `envs.core.scene`."""

    text: str = ""
    """Such as the rule that fired."""
    values: Array | None = None
    """A number for each action; NaN where it has none."""
    measure: str = "value"
    """What `values` are, such as "Q-value" or "probability"."""
    fields: Mapping[str, Array] = field(default_factory=dict)
    """Overlays by name: numbers by y and x, stretched over the whole board. NaN and infinity stay clear.

    Give the same array object to all the units that share it, and it is stored once.
    """
    paths: Sequence[Array] = ()
    """Planned routes, each an array of (x, y). Two points make a line to a target."""


@runtime_checkable
class Explainer(Protocol):
    """An `Agent` may be one too."""

    def explain(self, sight: Sight, rows: Rows, actions: Array) -> Sequence[Explanation]:
        """Explain each row of the `act` that has just returned these actions for this sight and these rows.

        It is called after some decisions and not after others, so it must not change `memory` or any later
        decision. It may read what `act` left behind, and the arrays that it returns may be views of that.
        """
