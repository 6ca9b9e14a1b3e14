"""The base class of scripted bots, whose parameters can be set by name, tuned and stored."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict, astuple, dataclass
from pkgutil import resolve_name
from typing import Any, ClassVar, get_args, get_type_hints

import msgspec
import numpy as np

from agents.loading import built_in
from agents.store import Stored
from envs.core.errors import InputError, unknown
from envs.core.game import Sight
from envs.core.kernel import Array, record
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from envs.core.settings import build

KIND = "bot"
"""The `Stored.kind` of a bot's tuned parameters."""


@dataclass(frozen=True)
class Search:
    """Marks a bot's parameter for `train.ga` to tune, within a range that includes both ends.

    For example: `reach: Annotated[int, between(0, 99), Search(5, 20)] = 10`.
    """

    low: float
    """The least value to try."""
    high: float
    """The greatest value to try."""


class _Tuned(msgspec.Struct):
    bot: str | None
    """Its built-in name, if it has one."""
    parameters: dict[str, Any]


class ScriptedBot(ABC):
    """A bot with tunable parameters. A subclass declares `Parameters` and implements `act`.

    Args:
        scenario: The scenario that the bot will play.
        **settings: Values for fields of `Parameters`. Text is converted to the field's type.
    """

    Parameters: ClassVar[type]
    """A frozen dataclass of floats, integers and booleans, each with a default."""
    MEMORY: ClassVar[Any] = record()
    """The NumPy record type of what the bot remembers for each game and player."""

    parameters: Array
    """Records of shape (games,), for kernels. Each game has its own, so one batch can play many variants."""
    memory: Any
    """`MEMORY` records of shape (games, seats). A bot with more arrays puts a NamedTuple of them here."""

    def __init__(self, scenario: Scenario, /, **settings: Any) -> None:
        self.scenario = scenario
        self.settings: Any = build(self.Parameters, settings)
        """The bot's `Parameters`."""
        self.variants: Sequence[Any] = [self.settings]
        """The `Parameters` that `start` deals out. Each gets an equal share of consecutive games."""

    @property
    def options(self) -> Mapping[str, Any]:
        """The view that the bot needs. It is empty, as a scripted bot reads the sight and no observations."""
        return {}

    def start(self, games: int) -> None:
        """Make `parameters` and an empty `memory` for a batch of so many games."""
        variants = np.array(list(map(astuple, self.variants)), record(**get_type_hints(self.Parameters)))
        self.parameters = variants[np.arange(games) * len(variants) // games]
        self.memory = np.zeros((games, self.scenario.seats), self.MEMORY)

    @abstractmethod
    def act(self, sight: Sight, rows: Rows) -> Array:
        """Choose an action for each unit.

        Args:
            sight: What the players can see, as the game's own NamedTuple of arrays.
            rows: The units that decide in this step.

        Returns:
            int64 action numbers of shape (rows,), or continuous actions of shape (rows, controls).
        """

    @classmethod
    def search_ranges(cls) -> dict[str, Search]:
        """Return the range of each parameter that declares a `Search`."""
        hints = get_type_hints(cls.Parameters, include_extras=True)
        return {
            name: meta for name, hint in hints.items() for meta in get_args(hint) if isinstance(meta, Search)
        }

    @property
    def built_in_name(self) -> str | None:
        """The name under which the scenario lists this class, or `None` for a user's own."""
        source = f"{type(self).__module__}:{type(self).__qualname__}"
        return next((name for name, known in built_in(self.scenario).items() if known == source), None)

    def stored_settings(self, parameters: Any) -> dict[str, Any]:
        """Return the `Stored.settings` for a file of this bot with the given `Parameters`."""
        return msgspec.structs.asdict(_Tuned(self.built_in_name, asdict(parameters)))

    @classmethod
    def from_stored(cls, scenario: Scenario, stored: Stored, /, **settings: Any) -> "ScriptedBot":
        """Make a bot with the parameters in a weights file.

        Called on a subclass, it makes that class. Called on `ScriptedBot`, it makes the built-in bot that the
        file names.

        Args:
            scenario: The scenario that the bot will play.
            stored: The file's content, from `agents.store.load`.
            **settings: Values that replace stored parameters.
        """
        try:
            tuned = msgspec.convert(stored.settings, _Tuned)
        except msgspec.ValidationError as error:
            raise InputError(f"the stored bot is damaged: {error}") from None
        kind = _built_in_bot(scenario, tuned.bot) if cls is ScriptedBot else cls
        return kind(scenario, **(tuned.parameters | settings))


class CompiledBot(ScriptedBot):
    """The base of the built-in bots. Their kernels check no bounds, so each sight is checked first.

    A subclass implements `write_actions`, or else an `act` of its own that calls `check`.
    """

    def act(self, sight: Sight, rows: Rows) -> Array:
        self.check(sight)
        actions = np.empty(len(rows), np.int64)
        self.write_actions(sight, rows, actions)
        return actions

    def check(self, sight: Sight) -> None:
        """Raise `InputError` for games that do not fit the bot's arrays."""
        if not hasattr(self, "parameters"):
            raise InputError("call the bot's start() before act()")
        check_started(len(sight[0]), len(self.parameters))

    def write_actions(self, sight: Sight, rows: Rows, actions: Array) -> None:
        """Write each row's action into `actions`: int64, shape `(rows,)`."""
        raise NotImplementedError

    def can_use_threads(self) -> bool:
        """A user's subclass cannot, since it may keep anything anywhere."""
        return self.built_in_name is not None

    def copy_for_thread(self) -> "CompiledBot":
        shared = self.scenario, self.parameters, self.memory, *self.scratch_by_game()
        return deepcopy(self, {id(part): part for part in shared})

    def scratch_by_game(self) -> Sequence[object]:
        """Return the scratch arrays that have a part for each game, so that threads need no copies."""
        return ()


def check_started(shown: int, started: int) -> None:
    """Refuse a sight of more games than a bot's `start` made room for, since its kernels check no bounds."""
    if shown > started:
        raise InputError(f"the bot was started for {started} games and is shown {shown}: call start({shown})")


def _built_in_bot(scenario: Scenario, name: str | None) -> type[ScriptedBot]:
    if name is None:
        raise InputError("its bot is not built in: load it with from_stored() of the bot's own class")
    sources = {key: source for key, source in built_in(scenario).items() if isinstance(source, str)}
    if name not in sources:
        raise unknown(f"{scenario.name} bot", name, sources)
    kind = resolve_name(sources[name])
    if not (isinstance(kind, type) and issubclass(kind, ScriptedBot)):
        raise InputError(f"{name!r} is no scripted bot")
    return kind
