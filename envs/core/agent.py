"""The protocols that agents fulfil."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from envs.core.game import Sight, State
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.core.wire import Failure


@runtime_checkable
class Agent(Protocol):
    """Chooses an action for each row of a batch.

    An agent's results do not depend on how games are batched, as long as it indexes its memory by `rows.game`
    and `rows.player`, clears that memory on `rows.new_game`, and takes its random numbers from `rows.dice`.
    `rows.first` marks each new unit, and `Scenario.units` gives the records of the rows' units.

    An agent that remembers anything keeps it all in an attribute `memory`, which is an array, or a dict or
    NamedTuple of arrays. A `Match` then includes it in snapshots.
    """

    @property
    def options(self) -> Mapping[str, Any]:
        """The settings `view` and `frames` that it needs for `rows.observation`, or none if it reads none."""

    def start(self, games: int) -> None:
        """Forget everything, and make room for a batch of this many games."""

    def act(self, sight: Sight, rows: Rows) -> Array:
        """Choose the actions.

        Args:
            sight: What the players may know, as a NamedTuple of read-only arrays whose first axis is the
                game.
            rows: The units that must act. They may belong to several games and players.

        Returns:
            Integers of shape `(rows,)` or, in a game with controls, floats of shape `(rows, controls)`.
        """


@runtime_checkable
class ExternalAgent(Protocol):
    """An `Agent` that relays to other programs, such as contest bots, and acts as their game engine.

    It can play only in the batch that invited it last. See `Batch.invite`.
    """

    games: int
    """The most games that an evaluation should give it at once."""

    def follow(self, state: State, sight: Sight, seeds: Array, ended: Collection[int]) -> None:
        """See a batch after each change. `ended` holds the indices of the games that are over or replaced."""

    def take_faults(self) -> list[Failure]:
        """Return the failures that have happened since the last call."""

    def close(self) -> None:
        """End the programs."""


@runtime_checkable
class ThreadedAgent(Protocol):
    """An `Agent` whose kernels can decide for different games on several threads at once."""

    def can_use_threads(self) -> bool:
        """Return whether `copy_for_thread` may be called. If so, only a first `act` may replace `memory`."""

    def copy_for_thread(self) -> Agent:
        """Return a copy of the started agent that shares its `memory`, and has its own scratch space."""


def batch_limit(agents: Iterable[Agent], games: int) -> int:
    """Return `games`, or a smaller number if an external agent cannot play so many at once."""
    return min([games, *(agent.games for agent in agents if isinstance(agent, ExternalAgent))])


@dataclass(frozen=True, eq=False)
class Explanation:
    """Why a unit chose its action, for the viewer. Every field is optional.

    Coordinates are those of `envs.core.scene`.
    """

    text: str = ""
    """A few words on why it took this action, such as the rule that applied."""
    values: Array | None = None
    """A number for each action, of shape `(actions,)`. NaN marks an action that has none."""
    measure: str = "value"
    """What `values` are, such as "Q-value" or "probability"."""
    fields: Mapping[str, Array] = field(default_factory=dict)
    """Overlays by name, each an array that is indexed by y and x and stretched over the whole board.

    NaN and infinity are transparent. An array object that several units share is stored only once.
    """
    paths: Sequence[Array] = ()
    """Planned routes, each of shape `(points, 2)` with x and y. Two points make a line to a target."""
    notes: Mapping[int, str] = field(default_factory=dict)
    """A few words on single actions, by their numbers. Above all they say why a legal one has no value."""


@runtime_checkable
class Explainer(Protocol):
    """An `Agent` that can also tell the viewer why it chose its actions."""

    def explain(self, sight: Sight, rows: Rows, actions: Array) -> Sequence[Explanation]:
        """Return an explanation for each row of the call to `act` that has just returned these actions.

        It is called after some decisions and not after others, so it must not change `memory` or any later
        decision. It may read what `act` left behind, and the arrays that it returns may be views of that.
        """
